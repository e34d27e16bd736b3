"""`meshtag build`."""

from pathlib import Path
from typing import Any

import click

from meshtag.cli import options
from meshtag.cli.download import download_options, download_request
from meshtag.progress import Progress, counted


@click.command("build")
@click.option(
    "-o",
    "--output",
    required=True,
    type=options.PATH,
    metavar="DIR",
    help="For MeSH, the corpus and the model.",
)
@download_options
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="An option of the stack, such as memory_gb=4.",
)
@click.option("--no-disk-check", is_flag=True, help="Start even if the disk seems too small.")
@options.jobs
def command(output: Path, settings: tuple[str, ...], no_disk_check: bool, jobs: int, **limits: Any) -> None:
    """Download MeSH and recent MEDLINE, and train a model on them.

    The model is DIR/model. After an interruption, the same command resumes.
    """
    from meshtag.nlm.build import MODEL, build_model

    progress = Progress(visible=True)
    manifest = build_model(
        download_request(**limits),
        output,
        settings=options.named_values(settings),
        check_disk=not no_disk_check,
        jobs=jobs,
        progress=progress,
    )
    progress.note(
        f"{output / MODEL}: stack trained on {counted(manifest.trained_on.records, 'record')} and MeSH "
        f"{manifest.mesh_year}, courtesy of the U.S. National Library of Medicine; validation micro-F "
        f"{manifest.validation['micro_f1']:.3f}"
    )
