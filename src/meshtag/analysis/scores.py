"""The matrices of a portfolio's headings, and how far an earlier run had cut them."""

from array import array
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import top_entries
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH
from meshtag.models.validation_scores import at_least, score_floor

_MANY_SCORES = 50  # the lowest of so many different ones shows the threshold that was used


class HeadingRows:
    """A matrix of records by descriptors, built a record at a time."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._numbers: dict[str, int] = {}
        self._rows, self._columns, self._values = array("i"), array("i"), array("f")
        self.unknown: Counter[str] = Counter()  # the headings that the vocabulary lacks

    def add(self, row: int, headings: list[str], scores: list[float] | None = None) -> None:
        """Each heading is a UI or a name. Without `scores`, they are certain."""
        numbers, scores = list(map(self._numbers.get, headings)), scores or [1.0] * len(headings)
        if None in numbers:
            numbers = list(map(self._resolve, headings))
            scores = [score for number, score in zip(numbers, scores, strict=True) if number is not None]
        self._columns.fromlist([number for number in numbers if number is not None])
        self._values.fromlist(scores)
        self._rows.fromlist([row] * len(scores))

    def _resolve(self, heading: str) -> int | None:
        number = self._numbers[heading] if heading in self._numbers else self._vocabulary.resolve(heading)
        if number is None:
            self.unknown[heading] += 1
        else:
            self._numbers[heading] = number
        return number

    def add_matrix(self, rows: list[int], scores: csr_array) -> None:
        self._rows.frombytes(np.repeat(np.array(rows, np.int32), np.diff(scores.indptr)).tobytes())
        self._columns.frombytes(scores.indices.astype(np.int32).tobytes())
        self._values.frombytes(scores.data.astype(np.float32).tobytes())

    def matrix(self, records: int) -> csr_array:
        places = np.asarray(self._rows), np.asarray(self._columns)
        found = csr_array((np.asarray(self._values), places), (records, len(self._vocabulary)))
        found.data = np.minimum(found.data, 1)  # a heading that stands twice is summed
        return found


@dataclass(frozen=True)
class Cut:
    """What an indexed file has of the model's ranking: the `--threshold` and `--limit` that it shows."""

    threshold: float
    limit: int = RANKING_DEPTH

    @classmethod
    def seen_in(cls, files: Iterable[csr_array], own_threshold: float) -> "Cut":
        """The narrowest of those of some files. With none, it is the whole ranking."""
        threshold, limit = score_floor(own_threshold), RANKING_DEPTH
        for scores in (scores for scores in files if scores.nnz):
            distinct, lengths = np.unique(scores.data), np.diff(scores.indptr)
            lowest = float(distinct[0])
            threshold = max(
                threshold, lowest if len(distinct) >= _MANY_SCORES else min(lowest, own_threshold)
            )
            longest = lengths == lengths.max()
            if longest.mean() >= 0.25 and len(np.unique(scores[longest].sum(axis=1))) >= 10:
                limit = min(limit, int(lengths.max()))
        return cls(threshold, limit)

    def __call__(self, scores: csr_array) -> csr_array:
        kept = at_least(scores, self.threshold)
        return top_entries(kept, self.limit) if np.diff(kept.indptr).max(initial=0) > self.limit else kept
