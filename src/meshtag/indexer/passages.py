"""Indexing a text far longer than any abstract: passage by passage, with the results merged.

Models are trained on abstracts. Given a whole chapter, they find a term for almost every heading.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

from msgspec.structs import replace

from meshtag.citation import Citation, Evidence, Heading, Headings, Match, WeightedWords
from meshtag.formats.record import is_excerpt

LONGEST_ABSTRACT = 10_000  # characters; PubMed allows an abstract no more
PASSAGE = 1_500  # characters, about as many as a usual abstract has
MOST_PASSAGES = 24
PASSAGE_THRESHOLD = 0.02  # below which a heading counts as absent from a passage

Indexed: TypeAlias = list[tuple[Citation, Headings]]
Span = TypeVar("Span", Match, WeightedWords)
_SENTENCE_END = re.compile(r"[.?!]\s+")


def is_long(citation: Citation) -> bool:
    return len(citation.abstract) > (2 * PASSAGE if is_excerpt(citation) else LONGEST_ABSTRACT)


def spans_of(text: str) -> list[tuple[int, int]]:
    """Passages that end with a sentence where one ends near. From a very long text, an even sample."""

    def boundary(number: int) -> int:
        position = len(text) * number // count
        found = _SENTENCE_END.search(text, position, position + PASSAGE // 4)
        space = text.find(" ", position, position + PASSAGE // 4)
        return position if number in (0, count) else found.end() if found else max(position, space)

    count = max(1, round(len(text) / PASSAGE))
    taken = min(count, MOST_PASSAGES)
    return [(boundary(number), boundary(number + 1)) for number in (n * count // taken for n in range(taken))]


def _shifted(spans: Iterable[Span], start: int) -> tuple[Span, ...]:
    return tuple(
        replace(span, start=span.start + start, end=span.end + start) if span.field == "abstract" else span
        for span in spans
    )


def _merged(passages: Sequence[Sequence[Heading]], starts: Sequence[int], threshold: float) -> list[Heading]:
    """A heading's score is its mean over the half of the passages that favour it most.

    So a topic need not fill the whole text, but one passage on a side issue is not enough. Its qualifiers and
    evidence are those of its best passage, and it is major if most of that half say so.
    """
    found: dict[str, list[tuple[Heading, int]]] = {}
    for labels, start in zip(passages, starts, strict=True):
        for label in labels:
            found.setdefault(label.ui, []).append((label, start))
    half, merged = (len(passages) + 1) // 2, []
    for mentions in found.values():
        best = sorted(mentions, key=lambda mention: -mention[0].score)[:half]
        label, start = best[0]
        if (score := round(sum(other.score for other, _ in best) / half, 4)) < max(threshold, 0.0001):
            continue
        major = 2 * sum(other.major for other, _ in best) > half
        qualifiers = tuple(replace(q, major=q.major and major) for q in label.qualifiers)
        seen = label.evidence
        evidence = seen and Evidence(_shifted(seen.matches, start), _shifted(seen.words, start), seen.similar)
        merged.append(Heading(label.ui, label.name, score, major, qualifiers, evidence))
    return sorted(merged, key=lambda label: (-label.score, label.ui))


def _in_most(lists: Sequence[Iterable[str]]) -> list[str]:
    counts = Counter(item for items in lists for item in items)
    return [item for item, count in counts.items() if 2 * count > len(lists)]


def by_passages(citation: Citation, index: Callable[[list[Citation]], Indexed], threshold: float) -> Headings:
    """`index` must give every heading that reaches `PASSAGE_THRESHOLD`. Each passage goes under the title."""
    spans = spans_of(citation.abstract)
    passages = [replace(citation, abstract=citation.abstract[start:end]) for start, end in spans]
    results, starts = [headings for _, headings in index(passages)], [start for start, _ in spans]
    return Headings(
        _merged(results, starts, threshold),
        supplementary=_merged([result.supplementary for result in results], starts, threshold),
        publication_types=_in_most([result.publication_types for result in results]),
        warnings=_in_most([result.warnings for result in results]),
        mesh_year=results[0].mesh_year,
    )
