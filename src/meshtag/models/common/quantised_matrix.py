"""A sparse matrix small enough to ship: one byte a value, and the narrowest integers for its columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import Array, ranges, top_columns, top_entries

_HALF = 1 << 16


@dataclass(frozen=True)
class _StoredProduct:
    sums: Array

    def whole(self) -> Array:
        return self.sums

    def top(self, k: int) -> tuple[Array, Array]:
        return top_columns(self.sums, k)

    def at(self, columns: Array) -> Array:
        return np.take_along_axis(self.sums, columns, axis=1)


DenseProduct = _StoredProduct | kernels.sparse.DenseProduct


@dataclass(frozen=True)
class QuantisedMatrix:
    """`steps` holds the values as int8; a value is its step times `scale`."""

    steps: csr_array
    scale: float

    @classmethod
    def of(cls, matrix: csr_array) -> Self:
        scale = float(np.float32(np.abs(matrix.data).max(initial=1e-6) / 127))
        steps = csr_array(
            (np.round(matrix.data / scale).astype(np.int8), matrix.indices, matrix.indptr),
            matrix.shape,
            copy=True,
        )
        steps.eliminate_zeros()
        steps.sort_indices()
        return cls(_with_int32(steps), scale)

    @cached_property
    def _lengths(self) -> Array:
        lengths: Array = np.diff(self.steps.indptr)
        return lengths

    def dense_product(self, vectors: csr_array, biases: Array) -> DenseProduct:
        """`vectors @ self + biases`."""
        if kernels.available():
            return kernels.sparse.DenseProduct(vectors, self.steps, self.scale, biases)
        picked = self.steps[vectors.indices]
        values = np.repeat(vectors.data * np.float32(self.scale), self._lengths[vectors.indices])
        values *= picked.data
        # The terms of each sum are left apart, which is cheap, for `toarray` to add.
        shape = (vectors.shape[0], self.steps.shape[1])
        sums = csr_array((values, picked.indices, picked.indptr[vectors.indptr]), shape=shape).toarray()
        sums += biases
        return _StoredProduct(sums)

    def top_product(self, vectors: csr_array, k: int) -> csr_array:
        """`top_entries` of `vectors @ self`, for products too wide to make dense."""
        if kernels.available():
            return kernels.sparse.top_product(vectors, self.steps, self.scale, k)
        picked = self.steps[vectors.indices].astype(np.float32)
        factors = (
            vectors.data * np.float32(self.scale),
            np.arange(vectors.nnz, dtype=np.int32),
            vectors.indptr,
        )
        return top_entries(csr_array(factors, (vectors.shape[0], vectors.nnz)) @ picked, k)

    def column(self, column: int, rows: Array) -> Array:
        starts = self.steps.indptr[rows]
        entries = ranges(starts, self._lengths[rows])
        found = np.flatnonzero(self.steps.indices[entries] == column)
        values = np.zeros(len(rows), np.float32)
        values[np.searchsorted(np.cumsum(self._lengths[rows]), found, "right")] = self.steps.data[
            entries[found]
        ]
        return values * np.float32(self.scale)

    def resized(self, rows: int, columns: int) -> Self:
        steps = self.steps.copy()
        steps.resize((rows, columns))
        return type(self)(steps, self.scale)

    def arrays(self, name: str) -> dict[str, Array]:
        rows, columns = self.steps.shape
        # Columns are stored modulo 65,536, with the number of each row's entries in each such block.
        blocks = max(1, -(-columns // _HALF))
        cells = np.repeat(np.arange(rows) * blocks, self._lengths) + self.steps.indices // _HALF
        lengths = np.bincount(cells, minlength=rows * blocks).reshape(rows, blocks)
        return {
            f"{name}.lengths": lengths.astype(np.min_scalar_type(lengths.max(initial=0))),
            f"{name}.columns": self.steps.indices.astype(np.uint16),
            f"{name}.steps": self.steps.data,
            f"{name}.scale_and_width": np.array([self.scale, columns]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        lengths, (scale, width) = arrays[f"{name}.lengths"], arrays[f"{name}.scale_and_width"]
        rows, blocks = lengths.shape
        indices = arrays[f"{name}.columns"].astype(np.int32)
        if blocks > 1:
            indices += np.repeat(np.tile(np.arange(blocks, dtype=np.int32) * _HALF, rows), lengths.ravel())
        indptr = np.append(0, np.cumsum(lengths.sum(axis=1, dtype=np.int64)))
        steps = csr_array((arrays[f"{name}.steps"], indices, indptr.astype(np.int32)), (rows, int(width)))
        if indices.max(initial=0) >= max(width, 1):  # scipy's kernels do not check
            raise ValueError(f"{name} has a column out of range")
        return cls(steps, float(scale))


def _with_int32(matrix: csr_array) -> csr_array:
    return csr_array(
        (matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape
    )
