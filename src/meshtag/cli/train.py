"""`meshtag train`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from meshtag.cli import options
from meshtag.cli.engine import engine_options, uses_ray
from meshtag.cli.reading import reading_options
from meshtag.errors import InputError, UsageError
from meshtag.progress import Progress, counted


@click.command("train")
@click.argument("method")
@click.argument(
    "files", metavar="TRAIN...", nargs=-1, required=True, type=options.PATH, callback=options.expanded
)
@click.option(
    "--valid",
    required=True,
    multiple=True,
    type=options.PATH,
    callback=options.expanded,
    metavar="FILE",
    help="Indexed records to tune on.",
)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="DIR", help="The model's folder.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="An option of the method.")
@click.option(
    "--unlabelled",
    multiple=True,
    type=options.PATH,
    callback=options.expanded,
    metavar="FILE",
    help="Abstracts on every topic.",
)
@click.option(
    "--headings-only",
    multiple=True,
    type=options.PATH,
    callback=options.expanded,
    metavar="FILE",
    help="PMIDs with the UIs of their headings.",
)
@options.mesh
@engine_options
@options.jobs
@reading_options
def command(
    method: str,
    files: tuple[Path, ...],
    valid: tuple[Path, ...],
    output: Path,
    settings: tuple[str, ...],
    unlabelled: tuple[Path, ...],
    headings_only: tuple[Path, ...],
    mesh: Path | None,
    engine: str,
    address: str | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Train a model on indexed citations.

    METHOD is stack (the most accurate), or one of the others in docs/training.md.
    """
    from meshtag.corpus.heading_sets import HeadingSets
    from meshtag.corpus.labelled import Files
    from meshtag.mesh import load_vocabulary
    from meshtag.scale.cluster import cluster, map_shards
    from meshtag.training import train

    values = options.named_values(settings)
    for path in (*files, *valid, *unlabelled, *headings_only):
        if path.resolve().is_relative_to(output.resolve()):
            raise UsageError(f"-o {output} would replace the input {path}")
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(path, "training reads its input several times, so it must be a file, not a pipe")
    progress, on_ray = Progress(visible=True), uses_ray(engine, address)
    with cluster(address, jobs) if on_ray else nullcontext():
        stored = train(
            method,
            Files(files, **reading),
            Files(valid, **reading),
            load_vocabulary(mesh, progress=progress),
            output,
            settings=values,
            unlabelled=Files(unlabelled, **reading),
            heading_sets=HeadingSets(headings_only),
            jobs=jobs,
            progress=progress,
            map_shards=map_shards if on_ray else None,
        )
    manifest = stored.manifest
    progress.note(
        f"{output}: {method} trained on {counted(manifest.trained_on.records, 'record')}; validation "
        f"micro-F {manifest.validation['micro_f1']:.3f} at threshold {manifest.threshold:.3f}"
    )
