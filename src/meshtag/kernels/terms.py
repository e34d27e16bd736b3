"""Finding terms. Each finder is called with a table of tokens and the bounds of its titles and abstracts."""

import numpy as np

from meshtag.kernels.library import Array, call, collect, directory, i32, i64, u8, u32, u64

_SIEVE_BITS = 17
_PLACES = [np.int64] * 3  # each mention's entry, start and end


def _records(table: Array, bounds: Array) -> tuple[Array, Array, int]:
    return u32(table), i64(bounds), len(bounds) // 2


class TermFinder:
    def __init__(self, entries: Array, label_bits: int, labels: int) -> None:
        entries, sieve = u64(entries), np.zeros(1 << _SIEVE_BITS, np.uint64)
        call("fill_sieve", entries, len(entries), sieve)
        self._index = entries, *directory(entries), sieve, label_bits, labels

    def __call__(self, table: Array, bounds: Array, ignored: Array) -> list[Array]:
        """The mentions' places, and whether each is covered."""
        given = *_records(table, bounds), u8(ignored), *self._index
        return collect("find_terms", *given, kinds=[*_PLACES, bool], room=2 * len(table))


class ConceptFinder:
    def __init__(self, entries: Array, sieve: Array) -> None:
        self._index = u64(entries), *directory(u64(entries)), u8(sieve.reshape(1 << 22))

    def __call__(self, table: Array, bounds: Array) -> list[Array]:
        given = *_records(table, bounds), *self._index
        return collect("find_concepts", *given, kinds=_PLACES, room=2 * len(table))


class ScatteredFinder:
    def __init__(self, stems: Array, firsts: Array, terms: Array) -> None:
        if terms.max(initial=0) >= len(stems):
            raise ValueError("a term has an unknown stem")
        self._index = u32(stems), *directory(u32(stems)), len(stems), i32(firsts), i32(terms.reshape(-1, 4))
        self._stems = len(stems)

    def __call__(self, table: Array, bounds: Array) -> list[Array]:
        """Which stems each record has, and the row, number and field of each term that it has."""
        presence = np.empty((len(bounds) // 2, self._stems), np.uint8)
        given = *_records(table, bounds), *self._index, presence
        kinds = [np.int64, np.int64, np.uint8]
        return [presence, *collect("find_scattered", *given, kinds=kinds, room=2 * len(table))]
