"""Train, score and time meshtag beside Omikuji and Annif, and print the tables of docs/benchmarks.md."""

import json
import re
from pathlib import Path

import click
import platformdirs

from benchmarks.peers.data import Data
from benchmarks.peers.stages import STAGES, Settings
from benchmarks.peers.systems import REPOSITORY, Meshtag, Peer, announce
from benchmarks.peers.tables import LABELS, Results, markdown

DOCS = REPOSITORY / "docs/benchmarks.md"
TABLES = re.compile(r"(?<=<!-- peers -->\n).*(?=<!-- /peers -->)", re.DOTALL)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--only", multiple=True, type=click.Choice(list(STAGES)), help="Run this stage; repeatable.")
@click.option("--system", multiple=True, type=click.Choice(list(LABELS)), help="Run this system; repeatable.")
@click.option("--shared", type=FOLDER, default=REPOSITORY.parent / "shared", help="Holds corpus/ and mesh/.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=platformdirs.user_cache_path("meshtag") / "benchmarks",
    help="Keeps the peers, their models and the latest figures.",
)
@click.option("--model", type=FOLDER, help="A meshtag model in place of the bundled one.")
@click.option("--jobs", type=click.IntRange(min=1), default=2, help="Cores for each system.")
@click.option("--repeats", type=click.IntRange(min=1), default=3, help="Cold starts to take the median of.")
@click.option(
    "--records", type=click.IntRange(min=100), help="Time this many records, not all of unlabelled."
)
@click.option(
    "--peer-records", type=click.IntRange(min=100), help="Time the peers on this many, and project."
)
@click.option("--quick", is_flag=True, help="Train the peers with the two economies that the docs describe.")
@click.option("--write", is_flag=True, help="Also put the tables in docs/benchmarks.md.")
def main(
    only: tuple[str, ...],
    system: tuple[str, ...],
    shared: Path,
    cache: Path,
    model: Path | None,
    jobs: int,
    repeats: int,
    records: int | None,
    peer_records: int | None,
    quick: bool,
    write: bool,
) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    data, settings = Data(shared, cache), Settings(jobs, repeats, records, peer_records)
    saved = cache / "results.json"
    results: Results = json.loads(saved.read_text()) if saved.exists() else {}
    for stage in only or STAGES:
        for name in system or LABELS:
            announce(f"{stage}: {name}")
            measured = Meshtag(data, model) if name == "meshtag" else Peer(name, data, jobs, quick)
            results.setdefault(stage, {})[name] = STAGES[stage](measured, settings)
            saved.write_text(json.dumps(results, indent=1))
    tables = markdown(results)
    print(tables)
    if write:
        DOCS.write_text(TABLES.sub(lambda _: f"\n{tables}\n\n", DOCS.read_text()))


if __name__ == "__main__":
    main()
