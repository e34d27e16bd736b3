"""From the scores of headings to the probability that a record belongs to a category.

A logistic regression on the validation records weighs the evidence, with an offset for each branch and a
shrunken one for each category. The records that belong to a category without any evidence for it are counted
in proportion to those that have some.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from meshtag.analysis.categories import LETTERS, Categories
from meshtag.arrays import Array, sigmoid, values_at

_DEEPEST = 4  # categories from this depth down share one regression
_PRIOR = np.array([1.0, 0.0, 0.0])  # the weights of `_features` before any validation record is seen
_WEIGHT_SD, _BRANCH_SD, _CATEGORY_SD = 1.0, 0.3, 0.3
_MISS_PRIOR = 30  # a branch's rate of misses weighs as much as this many records of the category
# How far a portfolio may differ from the validation records, however many there are of either.
_SHIFT_SD, _MISS_SHIFT = 0.12, 0.2
_UNCALIBRATED_SD, _UNCALIBRATED_MISS_SD = 0.5, 0.15


def _features(scores: csr_array, members: csr_array) -> tuple[csr_array, Array]:
    """Where there is evidence, records by categories, and three numbers for each such place.

    They are the log odds that any heading in the category is right, were the headings independent; nearly
    those of the best heading alone; and 1.
    """
    hazards = -np.log1p(-scores.data.astype(np.float64).clip(1e-6, 0.999))
    summed, peak = (
        csr_array((hazards**power, scores.indices, scores.indptr), scores.shape) @ members for power in (1, 6)
    )
    odds = np.expm1(np.minimum([summed.data, peak.data ** (1 / 6)], 12))
    return summed, np.column_stack([*np.log(odds), np.ones(summed.nnz)])


@dataclass(frozen=True)
class Calibration:
    """Each array has a row for each of some categories."""

    weights: Array  # of `_features`
    offset_variance: Array  # of the last weight
    miss_ratio: Array  # records without evidence that belong to it, for each with evidence that does
    miss_variance: Array  # of that ratio
    miss_rate: Array  # the same records, as a share of all

    @classmethod
    def plain(cls, size: int, is_thresholded: bool) -> Self:
        """Takes a ranking's scores at their word, or chosen headings as they stand, with wide margins."""
        odds = 3.0  # that a chosen heading's category is right; as many are missed as are wrong
        return cls(
            np.tile([0, 0, np.log(odds)] if is_thresholded else _PRIOR, (size, 1)),
            np.full(size, _UNCALIBRATED_SD**2),
            np.full(size, is_thresholded / odds),
            np.full(size, _UNCALIBRATED_MISS_SD**2),
            np.zeros(size),
        )

    @classmethod
    def fit(cls, scores: csr_array, labels: csr_array, members: csr_array, branches: Array) -> Self:
        """For the categories whose descriptors are the columns of `members`."""
        evidence, features = _features(scores, members)
        truth = (labels @ members).astype(bool)
        belongs, columns = values_at(truth, evidence).astype(np.float64), evidence.indices
        weights, variance = _regress(features, belongs, columns, branches)
        found = np.bincount(columns, belongs, len(branches))
        missed = truth.sum(axis=0) - found
        overall = (missed.sum() + 0.5) / (found.sum() + 5)
        by_branch = _shrunken(np.bincount(branches, missed), np.bincount(branches, found), overall)
        ratio = _shrunken(missed, found, by_branch[branches])
        miss_variance = ratio * (1 + ratio) / (found + _MISS_PRIOR) + (_MISS_SHIFT * ratio) ** 2
        return cls(weights, variance + _SHIFT_SD**2, ratio, miss_variance, missed / scores.shape[0])

    def probabilities(self, scores: csr_array, members: csr_array) -> csr_array:
        """Records by categories, with an entry wherever there is evidence."""
        evidence, features = _features(scores, members)
        evidence.data = sigmoid((features * self.weights[evidence.indices]).sum(axis=1))
        return evidence

    def arrays(self) -> Iterator[Array]:
        return (getattr(self, field.name) for field in fields(self))

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(array[rows] for array in self.arrays()))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.arrays() for part in parts), strict=True)))


def _shrunken(missed: Array, found: Array, prior: Array | float) -> Array:
    ratio: Array = (missed + _MISS_PRIOR * prior) / (found + _MISS_PRIOR)
    return ratio


def _regress(features: Array, belongs: Array, columns: Array, branches: Array) -> tuple[Array, Array]:
    """Each category's weights, and the variance of its offset, by Newton's method with normal priors."""
    size, width, count = len(branches), len(_PRIOR), len(belongs)

    def one_hot(numbers: Array, length: int) -> csr_array:
        return csr_array((np.ones(count), numbers, np.arange(count + 1)), (count, length))

    shared = hstack([csr_array(features), one_hot(branches[columns], len(LETTERS) + 1)], format="csr")
    own = one_hot(columns, size).T.tocsr()
    prior = np.append(_PRIOR, np.zeros(len(LETTERS) + 1))
    precision = np.where(np.arange(len(prior)) < width, _WEIGHT_SD, _BRANCH_SD) ** -2.0
    weights, offsets = prior.copy(), np.zeros(size)
    for _ in range(50):
        fitted = sigmoid(shared @ weights + offsets[columns])
        errors, spread = belongs - fitted, fitted * (1 - fitted)
        weighted = csr_array(shared * spread[:, None])
        # The offsets' block of the Hessian is diagonal, so they are eliminated first.
        diagonal, mixed = own @ spread + _CATEGORY_SD**-2, (own @ weighted).toarray()
        slope = own @ errors - offsets / _CATEGORY_SD**2
        hessian = (shared.T @ weighted).toarray() + np.diag(precision) - mixed.T @ (mixed / diagonal[:, None])
        gradient = errors @ shared - precision * (weights - prior) - (slope / diagonal) @ mixed
        step = np.linalg.solve(hessian, gradient)
        own_step = (slope - mixed @ step) / diagonal
        longest = max(np.abs(step).max(), np.abs(own_step).max())
        weights += step / max(1, 2 * longest)
        offsets += own_step / max(1, 2 * longest)
        if longest < 0.01:
            break
    each = np.tile(weights[:width], (size, 1))
    each[:, -1] += weights[width:][branches] + offsets
    return each, 1 / diagonal


class Calibrator:
    """Calibrates any category on the validation records' scores, which are cut as the portfolio's are.

    Categories are fitted a depth at a time, so that none's estimate depends on which others are asked for.
    """

    def __init__(
        self,
        categories: Categories,
        validation: tuple[csr_array, csr_array] | None,
        is_thresholded: bool = False,
    ) -> None:
        self._categories, self._validation, self._is_thresholded = categories, validation, is_thresholded
        self._levels: dict[int, tuple[Array, Calibration]] = {}

    def of(self, chosen: Array) -> Calibration:
        levels = np.minimum(self._categories.depths[chosen], _DEEPEST)
        parts = []
        for level in np.unique(levels).tolist():
            if level not in self._levels:
                pool = np.flatnonzero(np.minimum(self._categories.depths, _DEEPEST) == level)
                members = self._categories.members[:, pool]
                self._levels[level] = pool, self._fit(members, self._categories.branches[pool])
            pool, calibration = self._levels[level]
            parts.append(calibration[np.searchsorted(pool, chosen[levels == level])])
        return Calibration.joined(parts)[np.argsort(np.argsort(levels, kind="stable"))]

    def of_set(self, column: csc_array) -> Calibration:
        """For one column of descriptors, which is fitted beside the lettered branches."""
        members = hstack([self._categories.members[:, -len(LETTERS) :], column])
        return self._fit(members, np.arange(len(LETTERS) + 1))[np.array([-1])]

    def _fit(self, members: csc_array, branches: Array) -> Calibration:
        if self._validation is None:
            return Calibration.plain(len(branches), self._is_thresholded)
        return Calibration.fit(*self._validation, csr_array(members), branches)
