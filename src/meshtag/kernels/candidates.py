"""Gathering values for each record's candidates. `labels` and `mask` are records by candidates."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.kernels.library import Array, call, collect, f32, i32, u8, within


def scatter(result: Array, cells: Array, values: Array | float, largest: bool) -> None:
    """Add the values to their cells of `result`, or keep the largest."""
    given = np.empty(cells.shape, np.float32)
    given[...] = values
    call("scatter", within(cells, result.size), given, cells.size, largest, result)


def cells(labels: Array, mask: Array, width: int, rows: Array, sought: Array) -> Array:
    if rows.shape != sought.shape:
        rows, sought = np.broadcast_arrays(rows, sought)
    found, pairs = np.empty(rows.shape, np.int64), (within(rows, len(labels)), within(sought, width))
    call("cells", within(labels, width), u8(mask), labels.shape[1], width, *pairs, rows.size, found)
    return found


def links(labels: Array, mask: Array, matrix: csr_array) -> list[Array]:
    """The row cells, column cells and places of the entries of a square matrix that join two candidates."""
    records, size = labels.shape
    given = within(labels, min(matrix.shape)), u8(mask), size, matrix.shape[1], records
    arrays = i32(matrix.indptr), i32(matrix.indices)
    found = collect("links", *given, *arrays, kinds=[np.int64] * 3, room=12 * labels.size + 1)
    return [array[:-1] for array in found]


def chosen_features(values: Array, places: Array) -> Array:
    chosen = np.empty((*places.shape, values.shape[1]), np.float32)
    given = f32(values), *values.shape, within(places, values.shape[2]), places.shape[1]
    call("chosen_features", *given, chosen)
    return chosen
