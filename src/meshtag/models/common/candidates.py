"""The labels that a reranker scores for each record, and how values are gathered for them."""

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array, ranges
from meshtag.models.common.quantised_matrix import QuantisedMatrix

# By name. Each is records by candidates, or records by 1 for a feature of the whole record.
Features = dict[str, Array]


class Candidates:
    """The same number of labels for each record, out of `width`. Where `mask` is False, the place is padding.

    To turn values of (record, label) pairs into a feature, find the pairs' `cells` and scatter the values.
    """

    def __init__(self, labels: Array, mask: Array, width: int) -> None:
        self.labels, self.mask = labels, mask
        self.shape = labels.shape
        self.rows = np.arange(len(labels))[:, None]
        self._width = width
        self._places: Array | None = None

    def cells(self, rows: Array, labels: Array) -> Array:
        """The flat place of each pair in a records by (1 + candidates) array; column 0 takes the others."""
        if kernels.available():
            return kernels.candidates.cells(self.labels, self.mask, self._width, rows, labels)
        records, size = self.shape
        if self._places is None:  # from 1; 0 for no candidate
            self._places = np.zeros(records * self._width, np.min_scalar_type(size))
            own = (self.rows * self._width + self.labels)[self.mask]
            self._places[own] = np.broadcast_to(np.arange(1, size + 1), self.shape)[self.mask]
        cells: Array = rows * (size + 1) + self._places.take(rows * self._width + labels)
        return cells

    def places(self, cells: Array) -> Array:
        """Each cell's place among its record's candidates, or -1 if it is no candidate."""
        size = self.shape[1] + 1
        places: Array = cells - cells // size * size - 1  # NumPy vectorises this division, but not `%`
        return places

    def _reduce(self, how: np.ufunc, cells: Array, values: Array | float, start: float) -> Array:
        result = np.full((self.shape[0], self.shape[1] + 1), start, np.float32)
        if kernels.available():
            kernels.candidates.scatter(result, cells, values, largest=how is np.maximum)
        else:
            how.at(result.ravel(), cells, np.asarray(values, np.float32))
        return result[:, 1:]

    def scatter_sum(self, cells: Array, values: Array | float = 1.0) -> Array:
        """For each candidate, the sum of the values in its cell."""
        return self._reduce(np.add, cells, values, 0)

    def scatter_max(self, cells: Array, values: Array | float, least: float = 0) -> Array:
        """For each candidate, the largest value in its cell, or `least`."""
        return self._reduce(np.maximum, cells, values, least)

    def gather(self, values: Array, cells: Array) -> Array:
        """The reverse of scattering: the value of each cell's candidate, or 0."""
        return np.concatenate([np.zeros_like(values[:, :1]), values], axis=1).take(cells)

    def links(self, matrix: QuantisedMatrix) -> tuple[Array, Array, Array]:
        """A label matrix's entries that join two candidates: their row cells, column cells and values."""
        if kernels.available():
            sources, targets, entries = kernels.candidates.links(self.labels, self.mask, matrix.steps)
            return sources, targets, matrix.steps.data[entries] * np.float32(matrix.scale)
        rows, labels, steps = np.nonzero(self.mask)[0], self.labels[self.mask], matrix.steps
        starts = steps.indptr[labels]
        sizes = steps.indptr[labels + 1] - starts
        entries = ranges(starts, sizes)
        sources = np.repeat(self.cells(rows, labels), sizes)
        targets = self.cells(np.repeat(rows, sizes), steps.indices[entries])
        joined = np.flatnonzero(targets != np.repeat(rows * (self.shape[1] + 1), sizes))
        return sources[joined], targets[joined], steps.data[entries[joined]] * np.float32(matrix.scale)

    def pick(self, dense: Array) -> Array:
        """The candidates' entries of a records by labels array."""
        found: Array = dense.take(self.rows * dense.shape[1] + self.labels)
        return found
