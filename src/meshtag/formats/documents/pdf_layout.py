"""From the words on a PDF's page to its lines, in the order of reading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from meshtag.formats.documents.lines import Line, plain

_MARGIN = 0.12  # of the page's height


class Word(NamedTuple):
    """Positions are in points, with `baseline` counted down from the top."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool


@dataclass(frozen=True, slots=True)
class _Run:
    """Words on one baseline, in one column."""

    words: Sequence[Word]
    left: float
    right: float
    baseline: float
    size: float

    @classmethod
    def of(cls, words: Sequence[Word]) -> "_Run":
        longest = max(words, key=lambda word: len(word.text))
        return cls(words, words[0].left, words[-1].right, longest.baseline, longest.size)


def _rows(words: Sequence[Word]) -> Iterator[list[Word]]:
    row: list[Word] = []
    for word in words:
        if row:
            last, size = row[-1], max(row[-1].size, word.size)
            if abs(word.baseline - last.baseline) > 0.55 * size or word.left < last.right - size:
                yield row
                row = []
        row.append(word)
    yield from filter(None, [row])


def _runs(words: Sequence[Word]) -> list[_Run]:
    """A row is cut at a wide gap, or at a narrower one that ends at a column's edge, as many then do."""
    rows = list(_rows(words))
    edges = Counter(
        round(b.left) for row in rows for a, b in pairwise(row) if b.left - a.right > 0.8 * b.size
    )
    runs = []
    for row in rows:
        start = 0
        for place, (a, b) in enumerate(pairwise(row), 1):
            gap = (b.left - a.right) / max(a.size, b.size)
            if (gap > 4 and place > 1) or (gap > 0.8 and edges[round(b.left)] >= 4):
                runs.append(_Run.of(row[start:place]))
                start = place
        runs.append(_Run.of(row[start:]))
    return runs


def _in_reading_order(runs: list[_Run]) -> list[_Run]:
    """Most programs write a column at a time, and their order stands. Some write straight across the page."""
    crossings = Counter(
        round(b.left)
        for a, b in pairwise(runs)
        if b.left > a.right and abs(a.baseline - b.baseline) < 1.5 * b.size and len(b.words) > 2
    )
    if not crossings or crossings.most_common(1)[0][1] < 3:
        return runs
    edge = crossings.most_common(1)[0][0] - 2
    ordered: list[_Run] = []
    waiting: list[_Run] = []  # the right column, until something spans both
    for run in sorted(runs, key=lambda run: (round(run.baseline), run.left)):
        if run.left < edge < run.right:
            ordered, waiting = ordered + waiting, []
        (waiting if run.left >= edge else ordered).append(run)
    return ordered + waiting


def lines_of(words: Sequence[Word], page: int, height: float) -> Iterator[Line]:
    runs = _in_reading_order(_runs(words))
    steps = Counter(
        round((b.baseline - a.baseline) / b.size, 1) for a, b in pairwise(runs) if len(a.words) > 4
    )
    leading = min(
        (step for step, count in steps.most_common(2) if 0.9 <= step <= 2.6 and count > 2), default=0
    )
    levels = sorted({round(run.baseline) for run in runs})
    for last, run in zip([None, *runs], runs, strict=False):
        if text := plain(" ".join(word.text for word in run.words)):
            step = (run.baseline - last.baseline) / max(run.size, last.size) if last else 0
            is_outer = round(run.baseline) in (*levels[:2], *levels[-2:])
            is_marginal = is_outer and not _MARGIN < run.baseline / height < 1 - _MARGIN
            # A title page has too few lines to show its leading, and may be double spaced.
            is_apart = not 0.5 < step < 1.25 * (leading or (2 if last and len(last.words) > 4 else 1.5))
            is_bold = all(word.is_bold for word in run.words)
            yield Line(text, page, round(run.size, 1), is_bold, is_apart, is_marginal)
