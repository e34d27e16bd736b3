"""Choosing the largest values."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.kernels.library import Array, call, f32, f64, i32, i64


def top_entries(matrix: csr_array, k: int) -> Array:
    """The places of each row's best entries."""
    lengths = np.diff(matrix.indptr)
    kept, longest = np.empty(np.minimum(lengths, k).sum(), np.int64), int(lengths.max(initial=0))
    call("top_entries", i64(matrix.indptr), f32(matrix.data), len(lengths), longest, k, kept)
    return kept


def top_columns(dense: Array, k: int) -> tuple[Array, Array]:
    columns, values = np.empty((len(dense), k), np.int32), np.empty((len(dense), k), np.float32)
    call("top_columns", f32(dense), *dense.shape, k, columns, values)
    return columns, values


def top_sums(rows: Array, columns: Array, values: Array, shape: tuple[int, int], k: int) -> csr_array:
    indptr, room = np.empty(shape[0] + 1, np.int32), min(len(rows), shape[0] * k)
    indices, data = np.empty(room, np.int32), np.empty(room, np.float32)
    size = call("top_sums", i32(rows), i32(columns), f64(values), len(rows), *shape, k, indptr, indices, data)
    return csr_array((data[:size], indices[:size], indptr), shape)
