"""`meshtag index`."""

import sys
from pathlib import Path
from typing import Any

import click

from meshtag.cli import options
from meshtag.cli.index_input import DASH, Tally, file_citations, started, typed_citation
from meshtag.cli.index_output import chosen_format, destination, protect_inputs, with_progress, write_query
from meshtag.cli.reading import reading_options
from meshtag.errors import UsageError
from meshtag.formats import OUTPUTS, write

_EXPLAINING = ("table", "jsonl", "html")


@click.command("index")
@click.argument("files", metavar="[FILE... | -]", nargs=-1, type=options.PATH)
@click.option("--text", metavar="TEXT", help="Index this text instead of files.")
@click.option("--title", metavar="TEXT", help="Index this title instead of files.")
@click.option("--abstract", metavar="TEXT", help="Index this abstract instead of files.")
@click.option("-o", "--output", type=options.PATH, default=DASH, help="Write to this file.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(OUTPUTS), case_sensitive=False),
    metavar="F",
    help=f"One of {', '.join(OUTPUTS)}.  [default: by the ending of -o, else table]",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="At most N headings a record.")
@options.threshold
@click.option("--explain", is_flag=True, help="Give the evidence for each heading (table, jsonl, html).")
@click.option("--query", is_flag=True, help="Print a PubMed search for papers like these instead.")
@options.model
@click.option(
    "--profile",
    type=click.Choice(["default", "accurate"]),
    default="default",
    help="accurate adds a sentence encoder: slower, and downloaded on first use.",
)
@options.mesh
@click.option("--mesh-filter", is_flag=True, help="Prune headings by the MeSH tree, as in Bhat 2019.")
@options.jobs
@reading_options
def command(
    files: tuple[Path, ...],
    text: str | None,
    title: str | None,
    abstract: str | None,
    output: Path,
    format_name: str | None,
    limit: int | None,
    threshold: float | None,
    explain: bool,
    query: bool,
    model: Path | None,
    profile: str,
    mesh: Path | None,
    mesh_filter: bool,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Suggest MeSH headings for citations.

    FILE is an export from PubMed, another database or a reference manager, a table, a plain text, or a
    folder of these. With no FILE, or -, standard input is read.
    """
    if query and format_name:
        raise UsageError("--query prints a search string, so it takes no --format")
    format_name = None if query else chosen_format(format_name, output)
    if explain and format_name not in _EXPLAINING:
        click.echo(f"meshtag: warning: --explain shows only in {', '.join(_EXPLAINING)}", err=True)
    typed, tally = typed_citation(text, title, abstract), Tally()
    if typed is not None and files:
        raise UsageError("give either files, or --text, --title or --abstract")
    if typed is None and not files:
        if sys.stdin is None or sys.stdin.isatty():
            raise UsageError('nothing to index: give a file, or --text "..."')
        files = (DASH,)
    protect_inputs(output, [*files, model, mesh])
    citations = started(file_citations(files, reading, tally)) if typed is None else [typed]

    from meshtag.indexer import Indexer

    with destination(output) as stream:
        indexer = Indexer.load(model, mesh=mesh, profile=profile)
        results = indexer.index(
            citations,
            limit=limit,
            threshold=threshold,
            explain=query or (explain and format_name in _EXPLAINING),
            mesh_filter=mesh_filter,
            jobs=jobs if typed is None else 1,
        )
        counted = with_progress(tally.count(results), output)
        if format_name is None:
            write_query(counted, indexer.vocabulary, stream)
        else:
            write(counted, stream, format_name)
    if typed is None:
        click.echo(f"meshtag: {tally}", err=True)
    if tally.skipped:
        sys.exit(1)
