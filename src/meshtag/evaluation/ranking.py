"""Metrics for the order of the candidates: P@k, R@k, nDCG@k and propensity-scored P@k."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from meshtag.arrays import row_of_entries
from meshtag.evaluation.sets import Floats, correct, ratio

DEPTH = 100
PROPENSITY_A = 0.55
PROPENSITY_B = 1.5


def inverse_propensities(training_counts: NDArray[Any], training_records: int) -> Floats:
    """Weights that rise as a heading gets rarer in training (Jain, Prabhu and Varma 2016)."""
    # Below three records the published constant is negative, and would favour common headings.
    scale = (np.log(max(training_records, 3)) - 1) * (PROPENSITY_B + 1) ** PROPENSITY_A
    weights: Floats = 1 + scale * (training_counts + PROPENSITY_B) ** -PROPENSITY_A
    return weights


def _ranked(matrix: csr_array, keys: NDArray[Any], values: NDArray[Any], depth: int) -> Floats:
    """Lay out one value per stored entry as records x depth, by falling key."""
    rows = row_of_entries(matrix)
    order = np.lexsort((-keys, rows))
    ranks = np.arange(len(rows)) - matrix.indptr[rows]
    kept = ranks < depth
    table = np.zeros((matrix.shape[0], depth))
    table[rows[kept], ranks[kept]] = values[order[kept]]
    return table


class Ranking:
    """Each record's first `depth` candidates, marked right or wrong.

    Methods take a `k` from 1 to `depth` and give one value per record. Equal scores keep their stored
    order, and a list shorter than `k` counts as wrong in its empty places.
    """

    def __init__(self, gold: csr_array, scores: csr_array, depth: int = DEPTH) -> None:
        self.depth = depth
        self._gold, self._scores = csr_array(gold != 0), scores
        self._assigned = np.diff(self._gold.indptr)
        self._correct = correct(gold, scores)
        self._hits = _ranked(scores, scores.data, self._correct, depth)

    def _first(self, k: int) -> Floats:
        if not 1 <= k <= self.depth:
            raise ValueError(f"k must be from 1 to {self.depth}, not {k}")
        return self._hits[:, :k]

    def precision(self, k: int) -> Floats:
        return ratio(self._first(k).sum(axis=1), k)

    def recall(self, k: int) -> Floats:
        return ratio(self._first(k).sum(axis=1), self._assigned)

    def ndcg(self, k: int) -> Floats:
        discounts = 1 / np.log2(np.arange(k) + 2)
        ideal = np.concatenate([[0], np.cumsum(discounts)])[np.minimum(self._assigned, k)]
        return ratio(self._first(k) @ discounts, ideal)

    def propensity_scored(self, k: int, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of the hits in the first `k`, and the most that any ranking could reach.

        PSP@k as it is usually reported is the sum of the first over the sum of the second.
        """
        scores, gold = self._scores, self._gold
        earned = _ranked(scores, scores.data, self._correct * weights[scores.indices], k)
        possible = _ranked(gold, weights[gold.indices], weights[gold.indices], k)
        return earned.sum(axis=1), possible.sum(axis=1)
