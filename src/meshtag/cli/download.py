"""`meshtag corpus download`, and the options that say what to fetch from PubMed."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meshtag.cli import options
from meshtag.cli.selection import selection_options
from meshtag.errors import UsageError
from meshtag.progress import Progress

if TYPE_CHECKING:
    from meshtag.nlm.corpus import DownloadRequest

_COUNT = click.IntRange(min=1)
_newest = click.option("--newest", type=_COUNT, metavar="N", help="The N records with the highest PMIDs.")
_all = click.option("--all", "everything", is_flag=True, help="Read all of PubMed.")
_valid_size = click.option(
    "--valid-size",
    type=_COUNT,
    default=2000,
    show_default=True,
    metavar="N",
    help="Records for validation; at most a fifth.",
)
_seed = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For other validation records."
)
_no_updates = click.option("--no-updates", is_flag=True, help="Read the yearly baseline alone.")


def download_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the arguments of `download_request`."""
    return _newest(_all(selection_options(_valid_size(_seed(_no_updates(command))))))


def download_request(
    newest: int | None, everything: bool, valid_size: int, seed: int, no_updates: bool, **conditions: Any
) -> "DownloadRequest":
    from meshtag.corpus.filters import Selection
    from meshtag.nlm.corpus import DownloadRequest

    selection = Selection(**conditions)
    if not (newest or selection.years or everything):
        raise UsageError("say how much to fetch: --newest N, --years RANGE or --all")
    if newest and everything:
        raise UsageError("give --newest or --all, not both")
    return DownloadRequest(
        selection=selection,
        newest=newest,
        every_file=everything,
        updates=not no_updates,
        valid_size=valid_size,
        seed=seed,
    )


@click.command("download")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="FILE", help="A .jsonl or .jsonl.gz."
)
@click.option(
    "--valid", type=options.PATH, metavar="FILE", help="Set some records aside here, for validation."
)
@download_options
@options.jobs
def command(output: Path, valid: Path | None, jobs: int, **limits: Any) -> None:
    """Fetch indexed citations from NLM's files of PubMed. After an interruption, the same command resumes."""
    from meshtag.nlm.corpus import download_corpus

    request = download_request(**limits)
    if valid and valid.resolve() == output.resolve():
        raise UsageError("--valid and -o name the same file")
    progress = Progress(visible=True)
    counts = download_corpus(request, output, valid, jobs=jobs, progress=progress)
    for path, count in zip((output, valid), counts, strict=True):
        if path:
            progress.note(f"{path}: {count:,} records, courtesy of the U.S. National Library of Medicine")
