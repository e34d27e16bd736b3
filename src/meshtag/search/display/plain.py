"""Drafts and checks as plain text."""

import textwrap
from collections.abc import Iterator, Sequence

from meshtag.formats.cleaning import one_line
from meshtag.search.checking import CheckedSeed, CheckResult, LineFailure
from meshtag.search.report import DraftReport, ReportedConcept
from meshtag.search.syntax import SYNTAXES

_WIDTH = 100
_NAMED = 8  # seeds that lack a concept


def _wrapped(start: str, text: str) -> str:
    indent = " " * len(start)
    lines = textwrap.wrap(one_line(text), _WIDTH - len(start), break_long_words=False, break_on_hyphens=False)
    return start + f"\n{indent}".join(lines)


def _columns(label: str, seeds: object, hits: object) -> str:
    counted = "" if hits is None else f"{hits:>13,}" if isinstance(hits, int) else f"{hits!s:>13}"
    return f"{label:<5}{seeds!s:>6}{counted}  "


def seed_count(count: int) -> str:
    return f"{count:,} seed{'s' * (count != 1)}"


def coverage(concept: ReportedConcept) -> str:
    """Such as `8 of 10 seeds; not in 12, 34`."""
    lacking = concept.lacking
    more = f" and {len(lacking) - _NAMED:,} more" if len(lacking) > _NAMED else ""
    named = f"; not in {', '.join(lacking[:_NAMED])}{more}" if lacking else ""
    return f"{len(concept.seeds):,} of {seed_count(len(concept.seeds) + len(lacking))}{named}"


def summary(report: DraftReport) -> str:
    found, indexed = sum(seed.found for seed in report.seeds), sum(seed.indexed for seed in report.seeds)
    return (
        f"A draft for {SYNTAXES[report.syntax].title} that finds {found:,} of "
        f"{seed_count(len(report.seeds))} ({indexed:,} with NLM's headings)."
    )


def draft_table(report: DraftReport) -> Iterator[str]:
    yield summary(report) + "\n"
    yield _columns("Line", "Seeds", None if report.lines[0].hits is None else "PubMed hits") + "Search"
    concept: str | None = ""
    for line in report.lines:
        if line.concept != concept:
            concept = line.concept
            yield "\n" + one_line(concept or "All the concepts")
        yield _wrapped(_columns(line.label, line.found, line.hits), line.text)
    if report.optional:
        yield "\nMost seeds also have these concepts, which are not required. --concept NAME requires one."
        yield from (_wrapped("  ", f"{concept.name}: {coverage(concept)}") for concept in report.optional)
    if missed := [seed for seed in report.seeds if not seed.found]:
        yield "\nNot found:"
        for seed in missed:
            yield _wrapped(
                "  ", f"{seed.id}{'' if seed.fits else ' (does not fit the others)'}: {seed.title}"
            )


def check_table(result: CheckResult, hits: Sequence[int] = ()) -> Iterator[str]:
    syntax = SYNTAXES[result.syntax]
    found = sum(seed.outcome.startswith("found") for seed in result.seeds)
    undecided = [seed for seed in result.seeds if seed.outcome == "undecided"]
    doubt = f", and may find {len(undecided):,} more (+? below)" if undecided else ""
    yield f"The {syntax.title} strategy finds {found:,} of {seed_count(len(result.seeds))}{doubt}.\n"
    yield _columns("Line", "Seeds", "PubMed hits" if hits else None) + "Search"
    for place, line in enumerate(result.lines):
        seeds = f"{line.found}{'+?' * bool(line.undecided)}"
        start = _columns(syntax.label.format(line.number), seeds, hits[place] if hits else None)
        yield _wrapped(start, line.text)
        yield from (_wrapped(" " * len(start) + "! ", problem) for problem in line.problems)
    for seed in result.seeds:
        if seed.outcome == "missed":
            yield from _failures([seed])
    alike: dict[tuple[LineFailure, ...], list[CheckedSeed]] = {}
    for seed in undecided:
        alike.setdefault(seed.failures, []).append(seed)
    for group in alike.values():
        yield from _failures(group)
    if doubtful := [seed.id for seed in result.seeds if seed.outcome == "found by suggested headings"]:
        yield "\n" + _wrapped("", f"These rest on headings suggested here, not NLM's: {', '.join(doubtful)}")


def _failures(seeds: Sequence[CheckedSeed]) -> Iterator[str]:
    """Of seeds that fail in the same way."""
    seed = seeds[0]
    named = f"each of {', '.join(one.id for one in seeds)}" if seeds[1:] else f"{seed.id}  {seed.title[:200]}"
    yield "\n" + _wrapped("", f"{seed.outcome.capitalize()}: {named}")
    for failure in seed.failures:
        yield _wrapped(f"  Line {failure.line}: ", "; ".join(failure.reasons))
        if failure.remedies:
            yield "    Any of these would find it:"
            yield from (f"      {remedy}" for remedy in failure.remedies)
