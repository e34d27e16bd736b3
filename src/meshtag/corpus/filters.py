"""Choosing records and headings from a corpus. Each view can be iterated as often as its source can."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import compress

from msgspec.structs import replace

from meshtag.citation import Citation


@dataclass(frozen=True)
class Selection:
    """A test on one record. A record that lacks what a condition asks about fails it."""

    years: range | None = None
    indexing_methods: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    excluded_sources: tuple[str, ...] = ()
    require_abstract: bool = False

    def __call__(self, citation: Citation) -> bool:
        return (
            (self.years is None or (citation.year is not None and citation.year in self.years))
            and (not self.indexing_methods or _among(citation.indexing_method, self.indexing_methods))
            and (not self.sources or _among(citation.source, self.sources))
            and not _among(citation.source, self.excluded_sources)
            and (not self.require_abstract or bool(citation.abstract.strip()))
        )


def _among(value: str | None, choices: tuple[str, ...]) -> bool:
    return value is not None and any(value.casefold() == choice.casefold() for choice in choices)


@dataclass(frozen=True)
class _View:
    start: Callable[[], Iterator[Citation]]

    def __iter__(self) -> Iterator[Citation]:
        return self.start()


def selected(citations: Iterable[Citation], selection: Selection) -> Iterable[Citation]:
    return _View(lambda: filter(selection, citations))


def sampled(citations: Iterable[Citation], size: int, seed: int = 0) -> Iterable[Citation]:
    """`size` records drawn at random, in their own order; all of them if there are no more."""
    total = sum(1 for _ in citations)
    if total <= size:
        return citations
    chosen = bytearray(total)
    for number in random.Random(seed).sample(range(total), size):
        chosen[number] = True
    return _View(lambda: compress(citations, chosen))


def records_per_heading(citations: Iterable[Citation]) -> Counter[str]:
    """How many records carry each UI."""
    return Counter(ui for citation in citations for ui in {heading.ui for heading in citation.headings})


def with_headings(citations: Iterable[Citation], uis: Set[str]) -> Iterable[Citation]:
    """The records with only these headings, less those that are left with none."""

    def start() -> Iterator[Citation]:
        for citation in citations:
            if headings := tuple(heading for heading in citation.headings if heading.ui in uis):
                yield replace(citation, headings=headings)

    return _View(start)
