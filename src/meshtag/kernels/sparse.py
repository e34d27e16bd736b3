"""Sparse vectors, and their products."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.kernels.library import Array, call, directory, f32, i8, i32, u8, u32, within


class Tfidf:
    """Turns counts in order of key into vectors."""

    def __init__(self, keys: Array, idf: Array, slack: float) -> None:
        if len(keys) != len(idf):
            raise ValueError("each feature needs a document frequency")
        self._space, self._width = (
            (u32(keys), *directory(u32(keys)), u8(idf), float(slack)),
            max(len(keys), 1),
        )

    def __call__(self, keys: Array, rows: Array, weights: Array, records: int) -> csr_array:
        indptr, room = np.empty(records + 1, np.int32), len(keys)
        indices, data = np.empty(room, np.int32), np.empty(room, np.float32)
        counts = u32(keys), i32(rows), f32(weights), room, records
        size = call("tfidf", *counts, *self._space, indptr, indices, data)
        return csr_array((data[:size], indices[:size], indptr), (records, self._width))


def _vectors(vectors: csr_array, rows: int) -> tuple[Array, Array, Array, int]:
    """The arguments for vectors that are to multiply a matrix of so many rows."""
    if vectors.nnz and vectors.shape[1] > rows:
        raise ValueError(f"vectors of length {vectors.shape[1]} cannot multiply a matrix of {rows} rows")
    return i32(vectors.indptr), i32(vectors.indices), f32(vectors.data), vectors.shape[0]


class DenseProduct:
    """Vectors times a matrix of bytes, plus biases. It is computed at each call, a row at a time."""

    def __init__(self, vectors: csr_array, steps: csr_array, scale: float, biases: Array) -> None:
        self._rows, self._width = vectors.shape[0], steps.shape[1]
        matrix = i32(steps.indptr), i32(steps.indices), i8(steps.data), float(scale)
        self._given = *_vectors(vectors, steps.shape[0]), *matrix, f32(biases.reshape(self._width))

    def _values(self, choose: bool, k: int, columns: Array | None) -> Array:
        values = np.empty((self._rows, k), np.float32)
        call("dense_product", *self._given, self._width, choose, k, columns, values)
        return values

    def whole(self) -> Array:
        return self._values(False, self._width, None)

    def top(self, k: int) -> tuple[Array, Array]:
        columns = np.empty((self._rows, min(k, self._width)), np.int32)
        return columns, self._values(True, columns.shape[1], columns)

    def at(self, columns: Array) -> Array:
        return self._values(False, columns.shape[1], i32(within(columns, self._width)))


def top_product(
    vectors: csr_array, steps: csr_array, scale: float | None, k: int, most: float = np.inf
) -> csr_array:
    """Each row's `k` best, with no value above `most`. Without a scale, every entry of `steps` is 1."""
    rows, width = vectors.shape[0], steps.shape[1]
    indptr, k = np.empty(rows + 1, np.int32), min(k, width)
    indices, data = np.empty(rows * k, np.int32), np.empty(rows * k, np.float32)
    values = (None, 1.0) if scale is None else (i8(steps.data), float(scale))
    matrix = i32(steps.indptr), i32(steps.indices), *values, width
    size = call(
        "top_product", *_vectors(vectors, steps.shape[0]), *matrix, float(most), k, indptr, indices, data
    )
    return csr_array((data[:size], indices[:size], indptr), (rows, width))


def weighted_sums(vectors: csr_array, table: Array) -> Array:
    sums = np.zeros((vectors.shape[0], table.shape[1]), np.float32)
    call("weighted_sums", *_vectors(vectors, len(table)), i8(table), table.shape[1], sums)
    return sums
