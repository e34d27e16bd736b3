"""TF-IDF features: stems and pairs of adjacent stems, known by 32-bit keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import Array, find_sorted, row_of_entries
from meshtag.text.tokens import BREAK, CAPITALS, NUMBER, STOP, Tokens

TITLE_WEIGHT = 3  # a word of the title counts as this many of the abstract
_SLACK = 350.0  # about the length, before scaling, of a title of four words


def occurrences(tokens: Tokens) -> tuple[Array, Array]:
    """The key and the first token of each feature in the text. A pair's key is odd, a stem's even."""
    usable = (tokens.flags & BREAK == 0) & (tokens.flags & (STOP | CAPITALS) != STOP)
    number = tokens.flags & NUMBER != 0
    singles = np.flatnonzero(usable & ~number)
    pairs = np.flatnonzero(usable[:-1] & usable[1:] & ~(number[:-1] & number[1:]))
    stem = tokens.stem
    keys = [stem[singles] & np.uint32(0xFFFFFFFE), stem[pairs] * np.uint32(0x9E3779B1) + stem[pairs + 1] | 1]
    return np.concatenate(keys), np.concatenate([singles, pairs])


@dataclass(frozen=True)
class Counts:
    """Each feature of each record once, in order of key, with its damped count."""

    keys: Array
    rows: Array
    weights: Array
    records: int

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        keys, places = occurrences(tokens)
        row_and_field = (tokens.row[places] << 1 | tokens.in_title[places]).astype(np.uint64)
        packed = np.sort(keys.astype(np.uint64) << np.uint64(32) | row_and_field)
        pairs = packed >> np.uint64(1)
        firsts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1])[: len(pairs)])
        counts = np.add.reduceat((packed & np.uint64(1)).astype(np.float32) * (TITLE_WEIGHT - 1) + 1, firsts)
        distinct = pairs[firsts]
        rows = (distinct & np.uint64(0x7FFFFFFF)).astype(np.int32)
        return cls((distinct >> np.uint64(31)).astype(np.uint32), rows, 1 + np.log(counts), len(tokens))


class DocumentFrequencies:
    """Counts the records that hold each key. Past `capacity` keys, the rarest so far are forgotten."""

    def __init__(self, parts: Iterable[Counts], capacity: int = 20_000_000) -> None:
        self.keys, self.counts, self.records = np.zeros(0, np.uint32), np.zeros(0, np.int64), 0
        waiting: list[Array] = []
        for part in parts:
            self.records += part.records
            waiting.append(part.keys)
            if sum(map(len, waiting)) > capacity:
                self._merge(waiting, capacity)
                waiting = []
        self._merge(waiting, capacity)

    def _merge(self, waiting: list[Array], capacity: int) -> None:
        new, counts = np.unique(np.concatenate([self.keys[:0], *waiting]), return_counts=True)
        keys = np.union1d(self.keys, new)
        totals = np.zeros(len(keys), np.int64)
        totals[np.searchsorted(keys, self.keys)] = self.counts
        totals[np.searchsorted(keys, new)] += counts
        kept = totals > (np.partition(totals, -capacity)[-capacity] if len(keys) > capacity else 0)
        self.keys, self.counts = keys[kept], totals[kept]

    def space(self, size: int, *, min_stem: int, min_pair: int) -> "FeatureSpace":
        """At most `size` features: those that most exceed the least number of records set for their kind."""
        merit = self.counts / np.where(self.keys & 1, min_pair, min_stem)
        best = np.argsort(-merit, kind="stable")[:size]
        kept = np.sort(best[merit[best] >= 1])
        idf = 1 + np.log((1 + self.records) / (1 + self.counts[kept]))
        return FeatureSpace(self.keys[kept], np.round(idf * FeatureSpace.IDF_STEPS).astype(np.uint8))


class FeatureSpace:
    """The features that a model knows, with their inverse document frequencies."""

    IDF_STEPS = 12

    def __init__(self, keys: Array, idf: Array) -> None:
        self.keys, self.idf = keys, idf

    def __len__(self) -> int:
        return len(self.keys)

    def vectors(self, counts: Counts) -> csr_array:
        """TF-IDF vectors, records by features. An abstract's has a length near 1 and a lone word's far less,
        or that word would bring in every heading that it has ever occurred with.
        """
        if kernels.available():
            return self._tfidf(counts.keys, counts.rows, counts.weights, counts.records)
        columns, known = find_sorted(self.keys, counts.keys)
        columns, rows = columns[known].astype(np.int32), counts.rows[known]
        values = counts.weights[known] * self.idf[columns]
        return unit_rows(
            csr_array((values, (rows, columns)), shape=(counts.records, max(len(self), 1))), _SLACK
        )

    @cached_property
    def _tfidf(self) -> kernels.sparse.Tfidf:
        return kernels.sparse.Tfidf(self.keys, self.idf, _SLACK)

    def known_words(self, vectors: csr_array) -> Array:
        """How many of each vector's features are single words."""
        is_word = self.keys[vectors.indices] & 1 == 0
        return np.bincount(row_of_entries(vectors)[is_word], minlength=vectors.shape[0])

    def only(self, kept: Array) -> "FeatureSpace":
        return FeatureSpace(self.keys[kept], self.idf[kept])

    def arrays(self) -> dict[str, Array]:
        return {"space.keys": self.keys, "space.idf": self.idf}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(arrays["space.keys"], arrays["space.idf"])


def unit_rows(matrix: csr_array, slack: float = 0) -> csr_array:
    """Scale each row, in place, to length 1 were it to have one more entry of the size `slack`."""
    rows = row_of_entries(matrix)
    lengths = np.sqrt(np.bincount(rows, matrix.data**2, matrix.shape[0]) + slack**2).astype(np.float32)
    matrix.data /= lengths[rows]
    return matrix
