"""Cutting a title or abstract into the stretches that are evidence for the same headings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from meshtag.citation import Heading


class Stretch(NamedTuple):
    """`naming` and `weighing` are positions in the record's list of headings."""

    text: str
    naming: list[int]  # headings whose term stands here
    weighing: list[int]  # headings for which these words weighed most


def stretches(text: str, field: str, headings: Sequence[Heading]) -> Iterator[Stretch]:
    """The whole text, in order. Evidence may overlap."""
    evidence = [(number, heading.evidence) for number, heading in enumerate(headings) if heading.evidence]
    named = [(m.start, m.end, n) for n, found in evidence for m in found.matches if m.field == field]
    weighed = [(w.start, w.end, n) for n, found in evidence for w in found.words if w.field == field]
    steps: defaultdict[int, list[tuple[Counter[int], int, int]]] = defaultdict(list)
    naming: Counter[int] = Counter()  # the spans that are open, by heading
    weighing: Counter[int] = Counter()
    for spans, counts in ((named, naming), (weighed, weighing)):
        for start, end, number in spans:
            steps[start].append((counts, number, 1))
            steps[end].append((counts, number, -1))
    for start, end in pairwise(sorted({0, len(text), *steps})):
        for counts, number, step in steps[start]:
            counts[number] += step
            if not counts[number]:
                del counts[number]
        yield Stretch(text[start:end], sorted(naming), sorted(weighing))


def reasons(heading: Heading) -> list[tuple[str, list[str]]]:
    """A label and the distinct items for each kind of evidence that the heading has."""
    if heading.evidence is None:
        return []
    kinds = {
        "named as": [match.text for match in heading.evidence.matches],
        "words": [words.text for words in heading.evidence.words],
        "similar": list(heading.evidence.similar),
    }
    return [(label, list({i.lower(): i for i in items}.values())) for label, items in kinds.items() if items]
