"""Train, score and time meshtag beside PECOS, Omikuji and Annif, and print docs/benchmarks.md's tables."""

import compileall
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import platformdirs

from benchmarks.peers import stages
from benchmarks.peers.accuracy import Figures, accuracy
from benchmarks.peers.data import VALIDATION, Data
from benchmarks.peers.systems import REPOSITORY, Meshtag, Peer, System, announce
from benchmarks.peers.tables import PEERS, Results, markdown

DOCS = REPOSITORY / "docs/benchmarks.md"
TABLES = re.compile(r"(?<=<!-- peers -->\n).*(?=<!-- /peers -->)", re.DOTALL)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
# Memory comes first, so that the timed runs find each model's files in the system's cache.
COSTS = {
    "memory": stages.memory,
    "cold": stages.cold,
    "speed": stages.speed,
    "processes": stages.processes,
    "modes": stages.modes,
}
STAGES = ["accuracy", *COSTS]
SYSTEMS = ["meshtag", *PEERS]
COUNT = click.IntRange(min=100)


def accuracies(systems: list[System], jobs: int) -> dict[str, Figures]:
    text_only = [Meshtag(s.data, s.model, text_only=True) for s in systems if isinstance(s, Meshtag)]
    systems = [*text_only, *systems]
    # Files are made one at a time. Scoring them takes one core each.
    predictions = {system: system.predictions() for system in systems}
    systems[0].data.joined(VALIDATION)
    with ThreadPoolExecutor(jobs) as pool:
        figures = pool.map(lambda system: accuracy(system.data, predictions[system]), systems)
        return dict(zip((system.name for system in systems), figures, strict=True))


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", "folder", type=FOLDER, default=".", help="Holds corpus/ and mesh/.")
@click.option("--only", multiple=True, type=click.Choice(STAGES), help="Run this stage; repeatable.")
@click.option("--system", multiple=True, type=click.Choice(SYSTEMS), help="Run this system; repeatable.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=platformdirs.user_cache_path("meshtag") / "benchmarks",
    help="Keeps the peers, their models and predictions, and the latest figures.",
)
@click.option("--model", type=FOLDER, help="A meshtag model in place of the bundled one.")
@click.option("--jobs", type=click.IntRange(min=1), default=2, help="Cores for each system.")
@click.option("--repeats", type=click.IntRange(min=1), default=5, help="The most cold starts for a system.")
@click.option("--records", type=COUNT, help="Time this many records, not all of unlabelled.")
@click.option("--slow-records", type=COUNT, help="Time Omikuji and Annif on this many, and project.")
@click.option(
    "--memory-records",
    type=COUNT,
    default=stages.Settings.memory_records,
    help="Take meshtag's memory on this many, and on ten times as many.",
)
@click.option("--write", is_flag=True, help="Also put the tables in docs/benchmarks.md.")
def main(
    folder: Path,
    only: tuple[str, ...],
    system: tuple[str, ...],
    cache: Path,
    model: Path | None,
    write: bool,
    **sizes: int,
) -> None:
    data, settings = Data(folder, cache), stages.Settings(**sizes)
    if missing := data.missing():
        raise click.BadParameter(f"{folder} lacks {', '.join(missing)}", param_hint="--data")
    cache.mkdir(parents=True, exist_ok=True)
    saved = cache / "figures.json"
    results: Results = json.loads(saved.read_text()) if saved.exists() else {}
    systems: list[System] = [
        Meshtag(data, model) if name == "meshtag" else Peer(name, data, settings.jobs)
        for name in system or SYSTEMS
    ]
    compileall.compile_dir(REPOSITORY / "src", quiet=1)  # as pip has done for the peers
    start = time.perf_counter()

    def keep(stage: str, figures: dict[str, Figures]) -> None:
        results.setdefault(stage, {}).update(figures)
        saved.write_text(json.dumps(results))
        announce(f"{time.perf_counter() - start:4.0f} s  {stage}: {', '.join(figures)}")

    if not only or "accuracy" in only:
        keep("accuracy", accuracies(systems, settings.jobs))
    for measured in systems:
        for stage, cost in COSTS.items():
            if (not only or stage in only) and (figures := cost(measured, settings)):
                keep(stage, {measured.name: figures})
    tables = markdown(results)
    print(tables)
    if write:
        page = DOCS.read_text(encoding="utf-8")
        DOCS.write_text(TABLES.sub(lambda _: f"\n{tables}\n\n", page), encoding="utf-8")


if __name__ == "__main__":
    main()
