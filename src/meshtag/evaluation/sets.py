"""Metrics for chosen sets of headings: micro, macro and example-based precision, recall and F."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from meshtag.arrays import row_of_entries
from meshtag.models.common import threshold as thresholds

Floats = NDArray[np.float64]


class PRF(NamedTuple):
    """Precision, recall and their harmonic mean."""

    precision: float
    recall: float
    f1: float


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, giving 0 where there is nothing to divide by."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator, np.float64), np.asarray(denominator))
    result: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)
    return result


def mean(values: NDArray[Any]) -> float:
    """The mean, or 0 for no values."""
    return float(ratio(values.sum(), values.size))


@dataclass(frozen=True)
class OverlapCounts:
    """The sizes of the gold set, the predicted set and their overlap, for each record or heading.

    Index it as an array: `counts[sample].micro().f1` is one bootstrap replicate.
    """

    hits: NDArray[np.int64]
    predicted: NDArray[np.int64]
    gold: NDArray[np.int64]

    @classmethod
    def of_sets(cls, pairs: Iterable[tuple[Set[object], Set[object]]]) -> "OverlapCounts":
        """Count (gold, predicted) pairs of Python sets."""
        sizes = [(len(gold & predicted), len(predicted), len(gold)) for gold, predicted in pairs]
        return cls(*np.array(sizes, np.int64).reshape(-1, 3).T)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, which: NDArray[Any] | list[int]) -> "OverlapCounts":
        return OverlapCounts(self.hits[which], self.predicted[which], self.gold[which])

    @property
    def precision(self) -> Floats:
        return ratio(self.hits, self.predicted)

    @property
    def recall(self) -> Floats:
        return ratio(self.hits, self.gold)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.hits, self.predicted + self.gold)

    @property
    def accuracy(self) -> Floats:
        """The overlap as a share of the union (the Jaccard index)."""
        return ratio(self.hits, self.predicted + self.gold - self.hits)

    def micro(self) -> PRF:
        """The figures of the summed counts."""
        totals = (sizes.sum(keepdims=True) for sizes in (self.hits, self.predicted, self.gold))
        return OverlapCounts(*totals).mean()

    def mean(self) -> PRF:
        """The mean of each figure. For counts by record, these are the example-based figures."""
        return PRF(mean(self.precision), mean(self.recall), mean(self.f1))

    def macro(self) -> PRF:
        """BioASQ's macro average, for counts by heading.

        Precision is averaged over the headings that were predicted, recall and F over those that
        were assigned.
        """
        assigned = self[self.gold > 0].mean()
        return PRF(self[self.predicted > 0].mean().precision, assigned.recall, assigned.f1)


def select(scores: csr_array, threshold: float) -> csr_array:
    """The candidates that score at least `threshold`, as a boolean matrix."""
    chosen = csr_array(
        (scores.data >= threshold, scores.indices, scores.indptr), shape=scores.shape, copy=True
    )
    chosen.eliminate_zeros()
    return chosen


def _count(gold: csr_array, predicted: csr_array, axis: int) -> OverlapCounts:
    gold, predicted = csr_array(gold != 0), csr_array(predicted != 0)
    matrices = (gold.multiply(predicted), predicted, gold)
    return OverlapCounts(*(np.asarray(matrix.sum(axis=axis), np.int64) for matrix in matrices))


def by_record(gold: csr_array, predicted: csr_array) -> OverlapCounts:
    """Counts for each row. Any non-zero entry is a heading."""
    return _count(gold, predicted, axis=1)


def by_heading(gold: csr_array, predicted: csr_array) -> OverlapCounts:
    """Counts for each column. Any non-zero entry is a heading."""
    return _count(gold, predicted, axis=0)


def correct(gold: csr_array, scores: csr_array) -> NDArray[np.bool_]:
    """Whether each stored entry of `scores` is a gold heading."""
    width = np.int64(scores.shape[1])
    rows, columns = gold.nonzero()
    return np.isin(row_of_entries(scores) * width + scores.indices, rows * width + columns)


def best_threshold(gold: csr_array, scores: csr_array) -> float:
    """The one threshold that gives the highest micro-F."""
    return thresholds.best_threshold(scores.data, correct(gold, scores), gold.count_nonzero())[0]
