"""Choosing records and headings from a corpus. Each view can be iterated as often as its source can."""

import random
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import compress

from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.errors import UsageError
from meshtag.formats.record import states_indexing_method


@dataclass(frozen=True)
class Selection:
    """A test on one record, which fails a condition on a year or source that it lacks.

    NLM names the indexing method only where a machine took part, so a record without one counts as manual.
    """

    years: range | None = None
    indexing_methods: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    excluded_sources: tuple[str, ...] = ()
    require_abstract: bool = False

    def __call__(self, citation: Citation) -> bool:
        if self.indexing_methods and not states_indexing_method(citation):
            raise UsageError(
                "--indexing-method needs PubMed XML, or a corpus made from it: "
                "MEDLINE text, RIS, BibTeX and tables do not say how a record was indexed"
            )
        method = citation.indexing_method or "manual"
        return (
            (self.years is None or (citation.year is not None and citation.year in self.years))
            and (not self.indexing_methods or _among(method, self.indexing_methods))
            and (not self.sources or _among(citation.source, self.sources))
            and not _among(citation.source, self.excluded_sources)
            and (not self.require_abstract or bool(citation.abstract.strip()))
        )


def _among(value: str | None, choices: tuple[str, ...]) -> bool:
    return value is not None and any(value.casefold() == choice.casefold() for choice in choices)


@dataclass(frozen=True)
class View:
    """Citations that `start` gives afresh on each pass."""

    start: Callable[[], Iterator[Citation]]

    def __iter__(self) -> Iterator[Citation]:
        return self.start()


def selected(citations: Iterable[Citation], selection: Selection) -> Iterable[Citation]:
    return View(lambda: filter(selection, citations))


def sampled(citations: Iterable[Citation], size: int, seed: int = 0) -> Iterable[Citation]:
    """`size` records drawn at random, in their own order; all of them if there are no more."""
    total = sum(1 for _ in citations)
    if total <= size:
        return citations
    chosen = bytearray(total)
    for number in random.Random(seed).sample(range(total), size):
        chosen[number] = True
    return View(lambda: compress(citations, chosen))


def with_headings(citations: Iterable[Citation], uis: Set[str]) -> Iterable[Citation]:
    """The records with only these headings, less those that are left with none."""

    def start() -> Iterator[Citation]:
        for citation in citations:
            if headings := tuple(heading for heading in citation.headings if heading.ui in uis):
                yield replace(citation, headings=headings)

    return View(start)
