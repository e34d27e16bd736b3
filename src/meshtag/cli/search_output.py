"""What `meshtag search` writes. Warnings go to standard error as they arise."""

from collections.abc import Callable, Iterable, Sequence

import click
import msgspec

from meshtag.cli.index_input import warn
from meshtag.search.checking import check_strategy
from meshtag.search.display.plain import check_table, coverage, draft_table
from meshtag.search.draft import lines_of
from meshtag.search.drafting import draft_search
from meshtag.search.grid import heading_grid
from meshtag.search.reading import Strategy, without_references
from meshtag.search.report import numbered, report_draft
from meshtag.search.seeds import SeedSet
from meshtag.search.syntax import SYNTAXES

CountHits = Callable[[Iterable[str]], Sequence[int]]


def _text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def drafted(
    seeds: SeedSet,
    wanted: Sequence[str] = (),
    unwanted: Sequence[str] = (),
    syntax: str = "pubmed",
    format_name: str = "query",
    count_hits: CountHits | None = None,
) -> bytes:
    draft = draft_search(seeds, wanted, unwanted)
    for warning in draft.warnings:
        warn(warning)
    lines = lines_of(draft.required)
    hits = count_hits(SYNTAXES["pubmed"].write(line.query) for line in lines) if count_hits else []
    report = report_draft(draft, seeds.seeds, syntax, hits)
    if format_name == "table":
        return _text(draft_table(report))
    if format_name == "json":
        return _json(report)
    if format_name == "html":
        from meshtag.search.display.page import draft_page

        return draft_page(report, heading_grid(seeds.seeds, seeds.thesaurus)).encode()
    if format_name == "xlsx":
        from meshtag.search.display.workbook import draft_workbook

        return draft_workbook(report, heading_grid(seeds.seeds, seeds.thesaurus))
    for concept in report.optional:
        click.echo(f"meshtag: not required: {concept.name} ({coverage(concept)})", err=True)
    for line in report.lines if hits else ():
        click.echo(f"meshtag: {line.label} has {line.hits:,} hits in PubMed", err=True)
    return _text([report.query]) if format_name == "query" else numbered(lines, SYNTAXES[syntax]).encode()


def checked(
    seeds: SeedSet, strategy: Strategy, name: str, format_name: str, count_hits: CountHits | None
) -> tuple[bytes, bool]:
    """The report, and whether every seed is found."""
    result = check_strategy(strategy, seeds)
    for warning in result.warnings:
        warn(warning)
    hits = count_hits(without_references(strategy, name)) if count_hits else []
    if format_name == "table":
        return _text(check_table(result, hits)), result.passed
    plain = msgspec.to_builtins(result)
    for place, line in enumerate(plain["lines"]):
        line["hits"] = hits[place] if hits else None
    return _json(plain), result.passed
