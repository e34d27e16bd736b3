"""`meshtag index`."""

import sys
from pathlib import Path
from typing import Any

import click

from meshtag.cli import options, pubmed
from meshtag.cli.engine import engine_options, uses_ray
from meshtag.cli.index_each import index_each
from meshtag.cli.index_input import DASH, Tally, file_citations, started, typed_citation, warn
from meshtag.cli.index_output import (
    chosen_format,
    destination,
    format_for_catalogue,
    long_format,
    protect_inputs,
    with_progress,
    write_query,
)
from meshtag.cli.reading import reading_options
from meshtag.cli.throughput import tune_process
from meshtag.errors import UsageError
from meshtag.formats import OUTPUTS, write
from meshtag.progress import Progress

_EXPLAINING = ("table", "jsonl", "html")


@click.command("index")
@click.argument("files", metavar="[FILE... | -]", nargs=-1, type=options.PATH, callback=options.expanded)
@click.option("--text", metavar="TEXT", help="Index this text instead of files.")
@click.option("--title", metavar="TEXT", help="Index this title instead of files.")
@click.option("--abstract", metavar="TEXT", help="Index this abstract instead of files.")
@pubmed.pmid
@pubmed.search
@click.option("-o", "--output", type=options.PATH, default=DASH, help="Write to this file.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(OUTPUTS), case_sensitive=False),
    metavar="F",
    help=f"One of {', '.join(OUTPUTS)}.  [default: by the ending of -o, else table]",
)
@click.option("--long", is_flag=True, help="In a table, a row for each record and heading.")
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
@click.option("--mesh-filter", is_flag=True, help="Drop ancestors and untrained headings, as in Bhat 2019.")
@click.option("--no-check-tags", is_flag=True, help="Leave out Humans, Animals, sex, age and Pregnancy.")
@click.option("--each", is_flag=True, help="A file of results for each FILE, in the folder -o; resumes.")
@engine_options
@options.jobs
@reading_options
def command(
    files: tuple[Path, ...],
    text: str | None,
    title: str | None,
    abstract: str | None,
    pmids: tuple[str, ...],
    search: str | None,
    output: Path,
    format_name: str | None,
    long: bool,
    limit: int | None,
    threshold: float | None,
    explain: bool,
    query: bool,
    model: Path | None,
    profile: str,
    mesh: Path | None,
    mesh_filter: bool,
    no_check_tags: bool,
    each: bool,
    engine: str,
    address: str | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Suggest MeSH headings for citations.

    FILE is an export from a database, a reference manager or a catalogue; a table; a PDF, Word or plain text
    file; or a folder of these. With no FILE, or -, standard input is read.
    """
    from_pubmed = bool(pmids) or search is not None
    from_files = bool(files) and not pmids  # in `--pmid 1 2 3`, all but the first arrive as files
    typed, tally = typed_citation(text, title, abstract), Tally()
    if from_files + from_pubmed + (typed is not None) > 1:
        raise UsageError("give either files, or --text, --title or --abstract, or --pmid or --search")
    if (on_ray := uses_ray(engine, address)) or each:
        if query or from_pubmed:
            raise UsageError("--each and --engine ray take no --query, --pmid or --search")
        indexing = {"limit": limit, "threshold": threshold, "explain": explain, "mesh_filter": mesh_filter}
        indexing |= {"check_tags": False} if no_check_tags else {}
        settings = {
            "format": long_format(format_name) if long else format_name or "jsonl",
            "long": long,
            "profile": profile,
            "reading": reading,
            "indexing": indexing,
        }
        index_each(
            files,
            output,
            model=model,
            mesh=mesh,
            on_ray=on_ray,
            address=address,
            jobs=jobs,
            settings=settings,
        )
        return
    if query and (format_name or long):
        raise UsageError("--query prints a search string, so it takes no --format or --long")
    is_by_ending = format_name is None and not long
    format_name = None if query else chosen_format(format_name, output, long)
    if explain and format_name not in _EXPLAINING:
        warn(f"--explain shows only in {', '.join(_EXPLAINING)}")
    if typed is None and not (files or from_pubmed):
        if sys.stdin.isatty():
            raise UsageError('nothing to index: give a file, or --text "..."')
        files = (DASH,)
    protect_inputs(output, [model, mesh, *files, *map(Path, pmids)])
    if from_pubmed:
        citations = started(pubmed.fetched([*pmids, *map(str, files)], search))
    else:
        citations = started(file_citations(files, reading, tally)) if typed is None else iter([typed])
    if format_name and is_by_ending:
        format_name, citations = format_for_catalogue(format_name, citations)

    tune_process()
    from meshtag.indexer.forking import ForkingIndexer
    from meshtag.models.base import Capability

    indexer = ForkingIndexer.load(model, mesh=mesh, profile=profile, progress=Progress(visible=True))
    if explain and Capability.EXPLAIN not in indexer.stored.model.capabilities:
        warn("this model gives no evidence, so --explain shows none")
    with destination(output) as stream:
        results = indexer.index(
            citations,
            limit=limit,
            threshold=threshold,
            explain=explain and format_name in _EXPLAINING,
            mesh_filter=mesh_filter,
            check_tags=not no_check_tags,
            jobs=jobs if typed is None else 1,
        )
        counted = with_progress(tally.count(results), output)
        if format_name is None:
            write_query(counted, indexer.vocabulary, stream)
        else:
            write(
                counted,
                stream,
                format_name,
                vocabulary=indexer.vocabulary,
                long=long,
                warn=None if typed else warn,
                on_error=tally.refuse,
            )
    if typed is None:
        click.echo(f"meshtag: {tally}", err=True)
    if tally.skipped:
        sys.exit(1)
