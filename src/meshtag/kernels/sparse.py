"""Sparse vectors, and their products."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.kernels.library import Array, call, directory, f32, i8, i32, u8, u32


class Tfidf:
    """Turns counts in order of key into vectors."""

    def __init__(self, keys: Array, idf: Array, slack: float) -> None:
        if len(keys) != len(idf):
            raise ValueError("each feature needs a document frequency")
        self._space, self._width = (u32(keys), *directory(u32(keys)), u8(idf), slack), max(len(keys), 1)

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


def dense_product(
    vectors: csr_array, steps: csr_array, scale: float, biases: Array, k: int
) -> tuple[Array, Array, Array]:
    """The product plus the biases, and the columns and values of each row's `k` largest entries."""
    rows, width = vectors.shape[0], steps.shape[1]
    sums, k = np.empty((rows, width), np.float32), min(k, width)
    columns, values = np.empty((rows, k), np.int32), np.empty((rows, k), np.float32)
    matrix = i32(steps.indptr), i32(steps.indices), i8(steps.data), scale, f32(biases.reshape(width)), width
    call("dense_product", *_vectors(vectors, steps.shape[0]), *matrix, sums, k, columns, values)
    return sums, columns, values


def top_product(
    vectors: csr_array, steps: csr_array, scale: float | None, k: int, most: float = np.inf
) -> csr_array:
    """Each row's `k` best, with no value above `most`. Without a scale, every entry of `steps` is 1."""
    rows, width = vectors.shape[0], steps.shape[1]
    indptr, k = np.empty(rows + 1, np.int32), min(k, width)
    indices, data = np.empty(rows * k, np.int32), np.empty(rows * k, np.float32)
    values = (None, 1.0) if scale is None else (i8(steps.data), scale)
    matrix = i32(steps.indptr), i32(steps.indices), *values, width
    size = call("top_product", *_vectors(vectors, steps.shape[0]), *matrix, most, k, indptr, indices, data)
    return csr_array((data[:size], indices[:size], indptr), (rows, width))


def weighted_sums(vectors: csr_array, table: Array) -> Array:
    sums = np.zeros((vectors.shape[0], table.shape[1]), np.float32)
    call("weighted_sums", *_vectors(vectors, len(table)), i8(table), table.shape[1], sums)
    return sums
