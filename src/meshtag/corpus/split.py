"""Iterative stratification (Sechidis, Tsoumakas and Vlahavas 2011) into any number of parts at once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, ranges


def part_sizes(records: int, shares: Sequence[float]) -> Array:
    """Whole numbers in these proportions that add up to `records`, by largest remainder."""
    exact = records * np.array(shares, np.float64) / sum(shares)
    sizes = exact.astype(np.int64)
    sizes[np.argsort(sizes - exact, kind="stable")[: records - sizes.sum()]] += 1
    return sizes


def stratify(labels: csr_array, sizes: Array, seed: int = 0) -> Array:
    """The part of each row, such that every label is shared out as nearly as can be like the rows.

    The label with the fewest rows left goes first, and each of its rows to the part that is shortest of it.
    Unlike the published method, this gives each part exactly its size: a full part takes no more.
    """
    rng = np.random.default_rng(seed)
    by_label, lengths = labels.tocsc(), np.diff(labels.indptr)
    left = np.diff(by_label.indptr).astype(np.float64)
    wanted = np.outer(sizes / max(sizes.sum(), 1), left)  # parts x labels
    left[left == 0] = np.inf
    parts, room = np.full(labels.shape[0], -1), sizes.copy()
    while np.isfinite(left[label := left.argmin()]):
        rows = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
        rows = rng.permutation(rows[parts[rows] < 0])
        parts[rows] = chosen = _deal(len(rows), wanted[:, label], room / np.maximum(sizes, 1), room)
        room -= np.bincount(chosen, minlength=len(sizes))
        placed = labels.indices[ranges(labels.indptr[rows], lengths[rows])]
        np.subtract.at(wanted, (np.repeat(chosen, lengths[rows]), placed), 1.0)
        np.subtract.at(left, placed, 1.0)
        left[placed[left[placed] == 0]] = np.inf
    parts[parts < 0] = rng.permutation(np.repeat(np.arange(len(sizes)), room))
    return parts


def _deal(count: int, wanted: Array, emptiness: Array, room: Array) -> Array:
    """The parts of `count` rows, as if each in turn took the one that wants most, or else the emptiest."""
    offers = np.minimum(room, count)
    part = np.repeat(np.arange(len(room)), offers)
    taken_before = ranges(np.zeros_like(offers), offers)
    return part[np.lexsort((-emptiness[part], taken_before - wanted[part]))[:count]]
