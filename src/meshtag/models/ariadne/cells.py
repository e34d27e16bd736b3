"""Nearest-neighbour search that looks only in the k-means cells closest to the query.

Vectors are rounded to small integers. Their float32 dot products are then exact in any order of
summation, so a result never depends on the other queries of a batch or on the BLAS library.
"""

from dataclasses import dataclass
from math import isqrt
from typing import Self

import numpy as np

from meshtag.arrays import Array
from meshtag.models.ariadne.space import unit_rows

_TYPICAL_COORDINATE = 32  # leaves room for four standard deviations in a byte
_SAMPLE_PER_CELL = 64
_BLOCK = 4096  # vectors widened to float32 at a time
_PLACES = 1 << 36  # a search key is dot product * _PLACES + place, so that no two are equal
_EMPTY = -(1 << 62)


def quantise(units: Array) -> Array:
    scale = _TYPICAL_COORDINATE * units.shape[1] ** 0.5
    rounded: Array = np.clip(np.rint(units * scale), -127, 127).astype(np.int8)
    return rounded


def dots(left: Array, right: Array) -> Array:
    """The dot products of quantised vectors, `left` by `right`."""
    products: Array = left.astype(np.float32, copy=False) @ right.astype(np.float32, copy=False).T
    return products


def cosines(products: Array, dimensions: int) -> Array:
    """What dot products of quantised unit vectors stand for, cut off at 0."""
    scaled: Array = np.clip(products / (_TYPICAL_COORDINATE**2 * dimensions), 0, 1)
    return scaled


@dataclass(frozen=True)
class InvertedIndex:
    """Quantised vectors, stored cell after cell: cell c holds `vectors[starts[c] : starts[c + 1]]`."""

    vectors: Array
    centres: Array
    starts: Array

    @classmethod
    def build(cls, vectors: Array, exact_up_to: int, seed: int) -> tuple[Self, Array]:
        """The cells, and the row of `vectors` that each of their places holds."""
        count = 1 if len(vectors) <= exact_up_to else isqrt(len(vectors))
        centres = _centres(vectors, count, seed) if count > 1 else vectors[:1]
        blocks = (vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK))
        cell = np.concatenate([dots(block, centres).argmax(axis=1) for block in blocks])
        order = np.argsort(cell, kind="stable")
        return cls(vectors[order], centres, np.searchsorted(cell[order], np.arange(count + 1))), order

    def search(self, queries: Array, k: int, probes: int) -> tuple[Array, Array]:
        """The places and cosines of each quantised query's `k` nearest vectors in its `probes` nearest cells.

        They come nearest first. Where those cells hold fewer than `k`, the rest have cosine 0.
        """
        queries = queries.astype(np.float32)
        probed = np.argsort(-dots(queries, self.centres), axis=1, kind="stable")[:, :probes]
        keys = np.full((*probed.shape, k), _EMPTY)
        for cell in np.unique(probed):
            rows, slots = np.nonzero(probed == cell)
            best, end = keys[rows, slots], self.starts[cell + 1]
            for start in range(self.starts[cell], end, _BLOCK):
                places = np.arange(start, min(start + _BLOCK, end))
                found = dots(queries[rows], self.vectors[start : start + len(places)]).astype(np.int64)
                best = _largest(np.hstack([best, found * _PLACES + places]), k)
            keys[rows, slots] = best
        nearest = np.sort(_largest(keys.reshape(len(keys), probed.shape[1] * k), k))[:, ::-1]
        products, places = np.divmod(nearest, _PLACES)
        return places, cosines(products, queries.shape[1])


def _largest(keys: Array, k: int) -> Array:
    return np.partition(keys, -k, axis=1)[:, -k:]


def _centres(vectors: Array, count: int, seed: int) -> Array:
    from sklearn.cluster import MiniBatchKMeans

    size = min(len(vectors), count * _SAMPLE_PER_CELL)
    sample = np.random.default_rng(seed).choice(vectors, size, replace=False).astype(np.float32)
    means = MiniBatchKMeans(
        count,
        init="random",
        n_init=1,
        max_iter=10,
        batch_size=_BLOCK,
        compute_labels=False,
        random_state=seed,
    )
    return quantise(unit_rows(means.fit(sample).cluster_centers_))
