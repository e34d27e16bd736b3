"""`meshtag summarize`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meshtag.cli import options
from meshtag.cli.index_input import DASH, Tally, check_files, warn
from meshtag.cli.index_output import destination, protect_inputs
from meshtag.cli.reading import reading_options
from meshtag.errors import UsageError
from meshtag.formats.plain import STANDARD_INPUT
from meshtag.formats.reading import Located, read_located
from meshtag.formats.registry import suffix_of
from meshtag.formats.source import ReadOptions
from meshtag.progress import Progress

if TYPE_CHECKING:
    from meshtag.analysis.categories import Categories
    from meshtag.analysis.portfolio import Scorer

_WRITERS = {
    "table": "terminal:write_table",
    "csv": "writers:write_csv",
    "xlsx": "writers:write_xlsx",
    "json": "writers:write_json",
    "html": "report.page:write_html",
}
_ENDINGS = {"": "table", ".txt": "table", ".htm": "html"} | {f".{name}": name for name in list(_WRITERS)[1:]}


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--under A B` means `--under A --under B`, up to the next option or the name of a file."""
        spread: list[str] = []
        for word in args:
            is_further = spread[-2:-1] in (["--under"], ["--branch"]) and not word.startswith("-")
            spread += [spread[-2], word] if is_further and not _is_path(word) else [word]
        return super().parse_args(ctx, spread)


def _is_path(word: str) -> bool:
    return len(word) < 250 and (Path(word).exists() or (Path(word).suffix[1:].isalpha() and " " not in word))


def _format(name: str | None, output: Path) -> str:
    if not (name := name or _ENDINGS.get(suffix_of(output))):
        raise UsageError(
            f"{output}: give --format, or end the name in one of {' '.join(filter(None, _ENDINGS))}"
        )
    if name == "xlsx" and output == DASH and sys.stdout.isatty():
        raise UsageError("a workbook cannot be shown in a terminal; give -o summary.xlsx")
    return name


def _once(_: click.Context, option: click.Parameter, names: tuple[str, ...]) -> str | None:
    """Left to itself, click would keep the last in silence."""
    if len(set(names)) > 1:
        raise UsageError(f"{option.opts[0]} takes one column; make a column that combines yours")
    return names[0] if names else None


_column = partial(click.option, metavar="COLUMN", multiple=True, callback=_once)


def _check_headings(texts: Sequence[str], categories: "Categories", folder: Path) -> None:
    """People type lay words here, so the model is asked what an unknown one may mean."""
    from meshtag.mesh.hierarchy import UnknownHeadingError

    for text in texts:
        try:
            categories.named([text])
        except UnknownHeadingError as error:
            from meshtag.indexer.lookup import heading_search
            from meshtag.models.storage import StoredModel

            search = heading_search(StoredModel.load(folder), categories.vocabulary)
            if not (hits := search.find(text, 3, subjects_only=True)):
                raise
            near = " or ".join(repr(hit.name) for hit in hits)
            raise UsageError(f"unknown heading {text!r}: did you mean {near}?") from error


def _records(files: Sequence[Path], reading: ReadOptions, tally: Tally) -> Iterator[Located]:
    for path in files:
        if path == DASH:
            yield from read_located(sys.stdin.buffer, reading, STANDARD_INPUT, tally.skip)
        else:
            yield from read_located(path, reading, None, tally.skip)


@click.command("summarize", cls=_Command)
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=options.PATH, callback=options.expanded
)
@click.option(
    "--depth",
    type=click.IntRange(min=0),
    metavar="N",
    help="Count by the headings at this depth: Neoplasms is at 1, the branch Diseases at 0.  [default: 1]",
)
@click.option(
    "--branch", multiple=True, metavar="HEADING...", help="Only those below these, such as Diseases."
)
@click.option("--under", multiple=True, metavar="HEADING...", help="Count by these headings instead.")
@_column("--by", help="Count for each value of this column; dates count by year.")
@_column("--weight", help="Add up this column, such as the cost, instead of records.")
@click.option(
    "--fractional", is_flag=True, help="Split each record among its categories, so that they add up."
)
@click.option(
    "--headings",
    type=click.Choice(["suggested", "own"], case_sensitive=False),
    default="suggested",
    show_default=True,
    help="Estimate from meshtag's suggestions, or count the records' own headings exactly.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(_WRITERS), case_sensitive=False),
    help="[default: by the ending of -o, else table]",
)
@click.option("-o", "--output", type=options.PATH, default=DASH, help="Write to this file.")
@click.option("--records", type=options.PATH, help="Also write each record's categories to this CSV file.")
@options.model
@options.mesh
@options.jobs
@reading_options
def command(
    files: tuple[Path, ...],
    depth: int | None,
    branch: tuple[str, ...],
    under: tuple[str, ...],
    by: str | None,
    weight: str | None,
    fractional: bool,
    headings: str,
    format_name: str | None,
    output: Path,
    records: Path | None,
    model: Path | None,
    mesh: Path | None,
    jobs: int,
    reading: dict[str, Any],
) -> None:
    """Count grants, trials or papers by MeSH category.

    FILE is anything that meshtag index reads, or a table or JSON Lines that it wrote. A record counts under a
    heading if it has that heading or one below it.
    """
    if under and (depth is not None or branch):
        raise UsageError("give either --under, or --depth and --branch")
    format_name = _format(format_name, output)
    check_files(files)
    for path in filter(None, (output, records)):
        protect_inputs(path, [model, mesh, *files])
    if records and records.resolve() == output.resolve():
        raise UsageError("--records needs a file of its own")

    from meshtag.analysis.account import account, cautions
    from meshtag.analysis.categories import Categories, Choice
    from meshtag.analysis.portfolio import PortfolioReader, Request
    from meshtag.analysis.summary import Summary
    from meshtag.analysis.writers import write_records
    from meshtag.mesh import BUNDLED_MODEL, load_vocabulary
    from meshtag.models.storage import read_manifest, read_validation_scores
    from meshtag.models.validation_scores import score_floor

    progress, folder, own, tally = Progress(visible=True), model or BUNDLED_MODEL, headings == "own", Tally()
    threshold, vocabulary = read_manifest(folder).threshold, load_vocabulary(folder)
    vocabulary = load_vocabulary(mesh, base=vocabulary, progress=progress) if mesh else vocabulary
    categories = Categories(vocabulary)
    _check_headings([*under, *branch], categories, folder)
    choice = Choice.of(categories, under, depth, branch, fractional=fractional)

    def load_scorer() -> "Scorer":
        from meshtag.indexer import Indexer

        return partial(Indexer.load(model, mesh=mesh).score_batch, threshold=score_floor(threshold))

    is_report = format_name == "html"
    request = Request(own, by, weight, by_year_if_possible=is_report, with_titles=is_report or bool(records))
    found = _records(files, ReadOptions(**reading, indexing=True, on_warning=warn, counting=headings), tally)
    with ExitStack() as stack:  # an output that cannot be written is refused before the work
        stream = stack.enter_context(destination(output))
        listing = stack.enter_context(destination(records)) if records else None
        tracked = progress.track(found, "reading") if sys.stderr.isatty() else found
        portfolio = PortfolioReader(request, vocabulary).read(tracked, load_scorer, jobs)
        validation = None if own else read_validation_scores(folder)
        summary = Summary(portfolio, choice, own=own, threshold=threshold, validation=validation)
        module, function = _WRITERS[format_name].split(":")
        getattr(import_module(f"meshtag.analysis.{module}"), function)(summary, stream)
        if listing:
            write_records(summary, listing)
    for sentence in (" ".join(account(summary)), *cautions(summary)):
        click.echo(f"meshtag: {sentence}", err=True)
    if tally.skipped:
        click.echo(f"meshtag: The counts lack what was skipped as unreadable ({tally.skipped:,}).", err=True)
        sys.exit(1)
