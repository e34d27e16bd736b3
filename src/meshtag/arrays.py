"""Array types, and the few vectorised idioms that several layers need."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from meshtag import kernels

T = TypeVar("T")
Array: TypeAlias = NDArray[Any]


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items. If `items` fails, those read before come first."""
    batch: list[T] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def row_of_entries(matrix: csr_array) -> Array:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def place_of_entries(matrix: csr_array) -> Array:
    """The place of each stored entry in its row, from 0: its rank, if rows are stored best first."""
    places: Array = np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], np.diff(matrix.indptr))
    return places


def ranges(starts: Array, lengths: Array) -> Array:
    """`arange(start, start + length)` for each pair, joined."""
    if kernels.available():
        return kernels.text.ranges(starts, lengths)
    ends = np.cumsum(lengths)
    joined: Array = np.repeat(starts - (ends - lengths), lengths) + np.arange(ends[-1] if len(ends) else 0)
    return joined


def from_rows(rows: Iterable[Iterable[int]], width: int) -> csr_array:
    """A float32 matrix with a 1 in each of the given columns of each row."""
    indices: list[int] = []
    indptr = [0]
    for row in rows:
        indices.extend(sorted(set(row)))
        indptr.append(len(indices))
    return csr_array(
        (np.ones(len(indices), np.float32), np.array(indices, np.int32), np.array(indptr, np.int32)),
        shape=(len(indptr) - 1, width),
    )


def from_columns(columns: Array, values: Array, width: int) -> csr_array:
    """A float32 matrix from (rows, k) arrays of columns and values. Values of 0 or less are left out."""
    kept = values > 0
    indptr = np.concatenate([[0], np.cumsum(kept.sum(axis=1))]).astype(np.int32)
    return csr_array(
        (values[kept].astype(np.float32), columns[kept].astype(np.int32), indptr), shape=(len(values), width)
    )


def top_columns(dense: Array, k: int) -> tuple[Array, Array]:
    """The columns and values of each row's `k` largest entries, largest first."""
    rows, width = dense.shape
    k = min(k, width)
    if kernels.available() and dense.dtype == np.float32:
        return kernels.ranking.top_columns(dense, k)
    fold = width // max(12 * k, 1)
    if fold < 2:
        columns = np.argsort(-dense, axis=1, kind="stable")[:, :k]
        return columns, np.take_along_axis(dense, columns, axis=1)
    # The k-th largest of the maxima of groups of columns is a floor that few entries reach.
    maxima = dense[:, : width - width % fold].reshape(rows, fold, width // fold).max(axis=1)
    cells = np.flatnonzero(dense >= np.partition(maxima, -k, axis=1)[:, -k, None])
    indptr = np.searchsorted(cells, np.arange(rows + 1) * width)
    best = top_entries(csr_array((dense.take(cells), cells % width, indptr), dense.shape), k)
    return best.indices.reshape(rows, k), best.data.reshape(rows, k)


def ranked_entries(matrix: csr_array) -> tuple[Array, Array]:
    """The order that puts each row's entries largest first, and the ranks in that order.

    Values are compared as float32. Equal ones keep the order in which they are stored.
    """
    rows = row_of_entries(matrix)
    ranks = np.arange(matrix.nnz) - matrix.indptr[rows]
    bits = matrix.data.astype(np.float32).view(np.int32)
    falling = np.where(bits < 0, bits, bits ^ 0x7FFFFFFF).view(np.uint32).astype(np.uint64)
    rank_bits = int(ranks.max(initial=0)).bit_length()
    if matrix.shape[0].bit_length() + rank_bits > 32:
        return np.lexsort((falling, rows)), ranks
    # One sort of packed integers is ten times as fast as `lexsort`.
    packed = (rows.astype(np.uint64) << np.uint64(32) | falling) << np.uint64(rank_bits) | ranks.view(
        np.uint64
    )
    packed.sort()
    return matrix.indptr[rows] + (packed.view(np.int64) & (1 << rank_bits) - 1), ranks


def _contenders(matrix: csr_array, k: int) -> csr_array:
    """Each row's entries that reach the k-th largest of the maxima of its parts: a few more than `k`."""
    parts, lengths = 2 * k, np.diff(matrix.indptr)
    values = matrix.data.astype(np.float32, copy=False)
    filled = np.flatnonzero(lengths)
    starts = matrix.indptr[filled, None] + lengths[filled, None] * np.arange(parts) // parts
    maxima = np.maximum.reduceat(values, starts.ravel()).reshape(starts.shape)
    floors = np.where(lengths[filled] >= parts, np.partition(maxima, -k, axis=1)[:, -k], -np.inf)
    kept = np.flatnonzero(values >= np.repeat(floors, lengths[filled]))
    indptr = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), shape=matrix.shape)


def top_entries(matrix: csr_array, k: int) -> csr_array:
    """The `k` largest entries of each row, stored largest first."""
    if kernels.available():
        kept = kernels.ranking.top_entries(matrix, k)
    else:
        if matrix.nnz > 8 * k * matrix.shape[0] > 0:
            matrix = _contenders(matrix, k)
        order, ranks = ranked_entries(matrix)
        kept = order[ranks < k]
    indptr = np.concatenate([[0], np.cumsum(np.minimum(np.diff(matrix.indptr), k))])
    return csr_array(
        (matrix.data[kept], matrix.indices[kept], indptr.astype(matrix.indptr.dtype)), shape=matrix.shape
    )


def top_sums(rows: Array, columns: Array, values: Array, shape: tuple[int, int], k: int) -> csr_array:
    """`top_entries` of the float32 matrix that adds the values which share a row and a column."""
    if kernels.available():
        return kernels.ranking.top_sums(rows, columns, values, shape, k)
    summed = csr_array((values.astype(np.float64), (rows, columns)), shape)
    return top_entries(csr_array((summed.data.astype(np.float32), summed.indices, summed.indptr), shape), k)


def weighted_sums(vectors: csr_array, table: Array) -> Array:
    """`vectors @ table` for a table of int8, of which only the rows that are needed are widened."""
    if kernels.available():
        return kernels.sparse.weighted_sums(vectors, table)
    entries = np.arange(vectors.nnz, dtype=np.int32)
    picker = csr_array((vectors.data, entries, vectors.indptr), (vectors.shape[0], vectors.nnz))
    sums: Array = picker @ table.take(vectors.indices, axis=0).astype(np.float32)
    return sums


def chosen_products(table: Array, chosen: Array, vectors: Array) -> Array:
    """Each vector times the rows of `table` that its row of `chosen` names. Both hold integers of a byte."""
    if kernels.available():
        return kernels.dense.chosen_products(table, chosen, vectors)
    products: Array = (table.take(chosen, axis=0).astype(np.float32) @ vectors[:, :, None])[..., 0]
    return products


def sigmoid(logits: Array) -> Array:
    probabilities: Array = 1 / (1 + np.exp(-np.clip(logits, -40, 40)))
    return probabilities


def values_at(matrix: csr_array, places: csr_array) -> Array:
    """The value of `matrix` at each stored entry of `places`."""
    if not places.nnz:
        return np.zeros(0, matrix.dtype)
    return np.asarray(matrix[row_of_entries(places), places.indices]).ravel()


def find_sorted(table: Array, sought: Array) -> tuple[Array, Array]:
    """Where each sought value stands in a sorted table, and whether it is there."""
    if not len(table):
        return np.zeros(sought.shape, np.int64), np.zeros(sought.shape, bool)
    places = np.minimum(np.searchsorted(table, sought), len(table) - 1)
    return places, table[places] == sought


def find_all_sorted(table: Array, sought: Array, most: int | None = None) -> tuple[Array, Array]:
    """The places in a sorted table that hold a sought value, and for each, which of `sought` it is.

    A value gets at most its first `most` places.
    """
    first = np.searchsorted(table, sought)
    counts = np.searchsorted(table, sought, "right") - first
    if most is not None:
        counts = np.minimum(counts, most)
    return ranges(first, counts), np.repeat(np.arange(len(sought)), counts)


def members_of(table: Array, hashes: Array) -> tuple[Array, Array]:
    """The places of the few hashes that are in a small sorted table, and their places in the table."""
    sieve = np.zeros(1 << 16, bool)
    sieve[table.astype(np.uint16)] = True
    passed = np.flatnonzero(sieve.take(hashes.astype(np.uint16)))
    places, found = find_sorted(table, hashes[passed])
    return passed[found], places[found]


def padded(array: Array, length: int, value: float = 0) -> Array:
    """`array` with rows of `value` added, up to `length`."""
    extra = np.full((length - len(array), *array.shape[1:]), value, array.dtype)
    return np.concatenate([array, extra])
