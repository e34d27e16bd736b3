"""`meshtag corpus download`."""

from pathlib import Path
from typing import Any

import click

from meshtag.cli import options
from meshtag.cli.selection import selection_options
from meshtag.errors import UsageError
from meshtag.progress import Progress

_COUNT = click.IntRange(min=1)


@click.command("download")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="FILE", help="A .jsonl or .jsonl.gz."
)
@click.option("--newest", type=_COUNT, metavar="N", help="The N records with the highest PMIDs.")
@click.option("--all", "everything", is_flag=True, help="Read all of PubMed.")
@selection_options
@click.option(
    "--valid", type=options.PATH, metavar="FILE", help="Set some records aside here, for validation."
)
@click.option(
    "--valid-size",
    type=_COUNT,
    default=2000,
    show_default=True,
    metavar="N",
    help="How many; at most a fifth.",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For other validation records."
)
@click.option("--no-updates", is_flag=True, help="Read the yearly baseline alone.")
@options.jobs
def command(
    output: Path,
    newest: int | None,
    everything: bool,
    valid: Path | None,
    valid_size: int,
    seed: int,
    no_updates: bool,
    jobs: int,
    **conditions: Any,
) -> None:
    """Fetch indexed citations from NLM's files of PubMed. After an interruption, the same command resumes."""
    from meshtag.corpus.filters import Selection
    from meshtag.nlm.corpus import DownloadRequest, download_corpus

    selection = Selection(**conditions)
    if not (newest or selection.years or everything):
        raise UsageError("say how much to fetch: --newest N, --years RANGE or --all")
    if newest and everything:
        raise UsageError("give --newest or --all, not both")
    if valid and valid.resolve() == output.resolve():
        raise UsageError("--valid and -o name the same file")
    order = DownloadRequest(
        selection=selection,
        newest=newest,
        every_file=everything,
        updates=not no_updates,
        valid_size=valid_size,
        seed=seed,
    )
    progress = Progress(visible=True)
    counts = download_corpus(order, output, valid, jobs=jobs, progress=progress)
    for path, count in zip((output, valid), counts, strict=True):
        if path:
            progress.note(f"{path}: {count:,} records, courtesy of the U.S. National Library of Medicine")
