"""`meshtag search`."""

import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meshtag.cli import options, pubmed
from meshtag.cli.index_input import DASH, Tally, file_citations, warn
from meshtag.cli.index_output import destination, protect_inputs
from meshtag.cli.reading import reading_options
from meshtag.errors import InputError, MeshtagError, UsageError
from meshtag.progress import Progress

if TYPE_CHECKING:
    from meshtag.search.reading import Strategy

_FORMATS = ["table", "lines", "query", "json", "html", "xlsx"]
_ENDINGS = {".json": "json", ".html": "html", ".htm": "html", ".xlsx": "xlsx", ".txt": "lines"}


@click.command("search")
@click.argument("files", metavar="SEEDS...", nargs=-1, type=options.PATH, callback=options.expanded)
@pubmed.pmid
@click.option(
    "--syntax",
    type=click.Choice(["pubmed", "ovid", "cochrane", "ebsco"], case_sensitive=False),
    help="The database to write for.  [default: pubmed; with --check, by content]",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="html and xlsx add a grid of headings by seed.  [default: by the ending of -o, else table]",
)
@click.option("-o", "--output", type=options.PATH, default=DASH, help="Write to this file.")
@click.option(
    "--concept", "wanted", metavar="TERM", multiple=True, help="Require this heading or phrase too."
)
@click.option("--without", "unwanted", metavar="TERM", multiple=True, help="Leave out this concept or term.")
@click.option("--check", type=options.PATH, metavar="FILE", help="Try this PubMed or Ovid strategy instead.")
@click.option("--count", is_flag=True, help="Ask PubMed how many records each line finds.")
@options.model
@options.mesh
@options.jobs
@reading_options
def command(
    files: tuple[Path, ...],
    pmids: tuple[str, ...],
    syntax: str | None,
    format_name: str | None,
    output: Path,
    wanted: tuple[str, ...],
    unwanted: tuple[str, ...],
    check: Path | None,
    count: bool,
    model: Path | None,
    mesh: Path | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Draft or check a literature search from seed papers.

    SEEDS are the papers that the search must find, in any files that `meshtag index` reads; - is standard
    input. With --check, the exit status is 1 unless the strategy finds every seed.
    """
    format_name = _chosen_format(format_name, output, checking=check is not None)
    if not (files or pmids):
        raise UsageError("give a file of seed papers, or --pmid")
    if check is not None and (wanted or unwanted):
        raise UsageError("--check takes a finished strategy, so no --concept or --without")
    if check == DASH and DASH in files:
        raise UsageError("standard input (-) can be read only once")
    protect_inputs(output, [model, mesh, check, *files, *map(Path, pmids)])
    strategy = None if check is None else _strategy(check, syntax, reading["encoding"])
    if count and strategy and strategy.syntax != "pubmed":
        raise UsageError("--count asks PubMed, which cannot run an Ovid strategy")

    from meshtag.cli.search_output import checked, drafted
    from meshtag.indexer import Indexer
    from meshtag.search.seeds import MOST_SEEDS, SeedSet, seeds_of
    from meshtag.search.thesaurus import Thesaurus

    tally, counter = Tally(), _HitCounter(count)
    read = (
        pubmed.fetched([*pmids, *map(str, files)], None) if pmids else file_citations(files, reading, tally)
    )
    if not 0 < len(citations := list(islice(read, MOST_SEEDS + 1))) <= MOST_SEEDS:
        raise MeshtagError(f"a search takes from 1 to {MOST_SEEDS:,} seeds")
    indexer = Indexer.load(model, mesh=mesh, progress=Progress(visible=True))
    thesaurus = Thesaurus(indexer.vocabulary)
    seeds = SeedSet(seeds_of(indexer.index(citations, jobs=jobs), thesaurus), thesaurus)
    if strategy is None:
        content, passed = drafted(seeds, wanted, unwanted, syntax or "pubmed", format_name, counter), True
    else:
        content, passed = checked(seeds, strategy, str(check), format_name, counter if count else None)
    with destination(output) as stream:
        stream.write(content)
    if counter.error is not None:
        raise counter.error
    if tally.skipped or not passed:
        sys.exit(1)


def _chosen_format(name: str | None, output: Path, checking: bool) -> str:
    by_ending = _ENDINGS.get(output.suffix.lower(), "table")
    name = name or ("table" if checking and by_ending == "lines" else by_ending)
    if checking and name not in ("table", "json"):
        raise UsageError(f"--check reports as a table or as json, not as {name}")
    if name == "xlsx" and output == DASH and sys.stdout.isatty():
        raise UsageError("a workbook cannot be shown in a terminal; give -o search.xlsx")
    return name


def _strategy(path: Path, syntax: str | None, encoding: str | None) -> "Strategy":
    from meshtag.search.reading import LONGEST_STRATEGY, read_strategy
    from meshtag.search.syntax import PARSERS

    if syntax is not None and syntax not in PARSERS:
        raise UsageError(f"--check reads the syntax of {' or '.join(PARSERS)}, not of {syntax}")
    name = "standard input" if path == DASH else str(path)
    try:
        with click.open_file(path, encoding=encoding or "utf-8") as stream:
            return read_strategy(stream.read(LONGEST_STRATEGY + 1), name, syntax)
    except UnicodeError as error:
        raise InputError(name, f"not {encoding or 'UTF-8'} text; save it as plain text in UTF-8") from error
    except LookupError as error:
        raise UsageError(f"unknown encoding {encoding!r}") from error


class _HitCounter:
    """Asks PubMed only if that is wanted. A failure is kept, so that the rest can still be written."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self.error: MeshtagError | None = None

    def __call__(self, queries: Iterable[str]) -> Sequence[int]:
        if not self._wanted:
            return []
        from meshtag.nlm.eutils import Eutils
        from meshtag.nlm.http import Client

        try:
            with Client(Progress(visible=True)) as client:
                return list(map(Eutils(client).count, queries))
        except MeshtagError as error:
            warn("PubMed's hits are left out")
            self.error = error
            return []
