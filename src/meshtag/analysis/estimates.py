"""Adding records up by group and category, with 90% intervals."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from statistics import NormalDist

import numpy as np
from scipy.sparse import coo_array, csc_array, csr_array

from meshtag.analysis.calibration import Calibration, Calibrator
from meshtag.analysis.categories import Categories
from meshtag.arrays import Array, row_of_entries

NO_CATEGORY = -1  # the rest of a fractional count
LEAST_RECORDS = 0.5  # a category that fewer are expected in is not listed
_Z = NormalDist().inv_cdf(0.95)
_CHUNK = 10_000  # records


@dataclass(frozen=True)
class CountedRecords:
    """What is counted. A record's headings are either `known` or have `scores`."""

    known: csr_array  # 1 at [record, descriptor]
    scores: csr_array
    is_scored: Array
    groups: Array  # each record's number of a group
    weights: Array

    def __len__(self) -> int:
        return len(self.groups)


@dataclass(frozen=True)
class CategoryCounts:
    """Arrays of one length, with an item for each pair of a group and a category."""

    groups: Array
    categories: Array
    count: Array
    low: Array
    high: Array
    records: Array  # the expected number, each counted whole and without its weight

    def __getitem__(self, cells: Array) -> "CategoryCounts":
        return CategoryCounts(*(getattr(self, field.name)[cells] for field in fields(self)))


class Estimator:
    """Counts the records in some categories."""

    def __init__(self, categories: Categories, calibrator: Calibrator, chosen: Array) -> None:
        self.chosen, self._calibrator = chosen, calibrator
        self._members = csr_array(categories.members[:, chosen])
        self._calibration = calibrator.of(chosen)

    def memberships(self, records: CountedRecords) -> Iterator[tuple[slice, csr_array]]:
        """For some records at a time, the probability that each belongs to each category."""
        return _memberships(records, self._members, self._calibration)

    def expected_records(self, records: CountedRecords) -> Array:
        """In each category, over all groups."""
        expected = np.zeros(len(self.chosen))
        for part, found in self.memberships(records):
            missed = self._calibration.miss_ratio * (records.is_scored[part] @ found)
            expected += found.sum(axis=0) + missed
        return expected

    def whole(self, records: CountedRecords, *, with_zeros: bool = False) -> CategoryCounts:
        """Each record counts in full in each of its categories."""
        sums = _Sums(records, len(self.chosen), with_zeros)
        for part, found in self.memberships(records):
            sums.add(part, found, np.ones(found.nnz))
        return sums.counts(self._calibration, self.chosen)

    def fractional(self, records: CountedRecords, *, with_zeros: bool = False) -> CategoryCounts:
        """Splits each record evenly among its categories. With `NO_CATEGORY`, a group adds up."""
        union = csc_array(self._members.sum(axis=1)[:, None] > 0, dtype=np.float32)
        any_calibration, ratio = self._calibrator.of_set(union), self._calibration.miss_ratio
        sums, any_sums = _Sums(records, len(self.chosen), with_zeros), _Sums(records, 1, with_zeros=True)
        anywhere = _memberships(records, csr_array(union), any_calibration)
        for (part, found), (_, in_any) in zip(self.memberships(records), anywhere, strict=True):
            any_sums.add(part, in_any, np.ones(in_any.nnz))
            rows, p = row_of_entries(found), found.data
            with_misses = p * (1 + ratio[found.indices] * records.is_scored[part][rows])
            # The expected number of a record's categories, given that it has any, and its variance.
            number = (np.bincount(rows, with_misses, found.shape[0])[rows]) / in_any.toarray()[rows, 0]
            others = np.bincount(rows, p * (1 - p), found.shape[0])[rows] - p * (1 - p)
            sums.add(part, found, 1 / number, np.maximum(others, 0) / np.maximum(number, 1) ** 2)
        shares = sums.counts(self._calibration, self.chosen)
        covered = any_sums.counts(any_calibration, np.array([NO_CATEGORY]))
        return _adding_up(shares, covered, records)


def _memberships(
    records: CountedRecords, members: csr_array, calibration: Calibration
) -> Iterator[tuple[slice, csr_array]]:
    for start in range(0, len(records), _CHUNK):
        part = slice(start, start + _CHUNK)
        known = (records.known[part] @ members).astype(bool).astype(np.float64)
        yield part, known + calibration.probabilities(records.scores[part], members)


def _adding_up(shares: CategoryCounts, covered: CategoryCounts, records: CountedRecords) -> CategoryCounts:
    """Scale the shares to the part of each group that has any category, and list what is left."""
    totals, sizes = np.bincount(records.groups, records.weights), np.bincount(records.groups)
    summed = np.bincount(shares.groups, shares.count, len(totals))
    # Refunds may cancel a group's shares out, and then nothing can be scaled.
    scale = np.divide(covered.count, summed, out=np.ones(len(totals)), where=summed != 0).clip(0.5, 2)
    count = shares.count * scale[shares.groups]
    rest = totals - summed * scale
    left = np.flatnonzero(np.abs(rest) > 1e-9 * np.abs(totals))
    ceiling = np.bincount(records.groups, np.maximum(records.weights, 0))[shares.groups]
    low, high = (np.minimum(end * scale[shares.groups], ceiling) for end in (shares.low, shares.high))
    return CategoryCounts(
        np.append(shares.groups, left),
        np.append(shares.categories, np.full(len(left), NO_CATEGORY)),
        np.append(count, rest[left]),
        np.append(np.minimum(low, count), np.minimum(totals - covered.high, rest)[left]),
        np.append(np.maximum(high, count), np.maximum(totals - covered.low, rest)[left]),
        np.append(shares.records, (sizes - covered.records)[left]),
    )


class _Sums:
    """Sums over the records of each pair of a group and a category."""

    _TERMS = ("records", "known", "found", "reached", "squares", "noise", "slope", "scored_records")

    def __init__(self, records: CountedRecords, width: int, with_zeros: bool) -> None:
        self._records, self._width = records, width
        cells = np.arange((records.groups.max(initial=0) + 1) * width if with_zeros else 0)
        self._parts = [(cells, np.zeros((len(cells), len(self._TERMS))))]

    @staticmethod
    def _merged(cells: Array, terms: Array) -> tuple[Array, Array]:
        distinct, places = np.unique(cells, return_inverse=True)
        adding = coo_array(
            (np.ones(len(cells)), (places, np.arange(len(cells)))), (len(distinct), len(cells))
        )
        return distinct, np.asarray(adding @ terms).reshape(len(distinct), terms.shape[1])

    def add(self, part: slice, found: csr_array, shares: Array, share_variance: Array | float = 0) -> None:
        """`shares` says how much of its record each entry stands for, and `share_variance` is relative."""
        rows, p = row_of_entries(found) + part.start, found.data
        scored, weights = self._records.is_scored[rows], self._records.weights[rows]
        value, doubt = weights * shares, p * (1 - p)
        terms = (
            p,
            value * ~scored,
            value * p * scored,
            weights * scored,
            value**2 * p * scored,
            value**2 * (doubt + p**2 * share_variance),
            value * doubt,
            p * scored,
        )
        cells = self._records.groups[rows].astype(np.int64) * self._width + found.indices
        self._parts.append(self._merged(cells, np.column_stack(terms)))

    def counts(self, calibration: Calibration, chosen: Array) -> CategoryCounts:
        cells, terms = self._merged(*map(np.concatenate, zip(*self._parts, strict=True)))
        expected, known, found, reached, squares, noise, slope, scored_records = terms.T
        groups, columns = np.divmod(cells, self._width)
        records, of_cell = self._records, calibration[columns]
        scored_weights = records.weights * records.is_scored
        floor, ceiling = (
            np.bincount(records.groups, bound(scored_weights, 0))[groups]
            for bound in (np.minimum, np.maximum)
        )
        # No more can have been missed than the records for which there is no evidence.
        missed = np.clip(of_cell.miss_ratio * found, floor, np.maximum(ceiling - reached, 0))
        ratio = np.divide(missed, found, out=np.zeros(len(cells)), where=found != 0)
        variance = (
            (1 + ratio) ** 2 * (noise + slope**2 * of_cell.offset_variance)
            + ratio * squares
            + of_cell.miss_variance * found**2
        )
        estimate, margin = np.clip(found + missed, floor, ceiling), _Z * np.sqrt(variance)
        # The top allows for as many misses a record as in validation, even where nothing was found.
        unseen = np.maximum(of_cell.miss_rate * (ceiling - reached) - missed, 0) * (found == 0)
        return CategoryCounts(
            groups,
            chosen[columns],
            known + estimate,
            known + np.maximum(estimate - margin, floor),
            known + np.minimum(estimate + margin + unseen, ceiling),
            expected + ratio * scored_records,
        )
