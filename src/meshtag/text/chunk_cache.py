"""Remembering the tokens of chunks, so that Python sees each distinct chunk once."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array, find_sorted, ranges
from meshtag.text.chunks import Chunks

_MOST_CHUNKS = 150_000
_TOKEN_BYTES = 12


class _Known(NamedTuple):
    """Never changed, only replaced, so that threads read it without a lock."""

    hashes: Array  # sorted
    spans: Array  # for each hash, its first token << 16 | its number of tokens
    tokens: Array


_NOTHING = _Known(np.zeros(0, np.uint64), np.zeros(0, np.int64), np.zeros((0, 3), np.uint32))


class ChunkCache:
    def __init__(self, encode: Callable[[str], bytes]) -> None:
        self._encode, self._known, self._lock = encode, _NOTHING, threading.Lock()

    def look_up(self, text: str, chunks: Chunks) -> tuple[Array, Array]:
        """The tokens of all chunks, and how many each has."""
        examples, which = _distinct(chunks.hashes)
        hashes, known = chunks.hashes[examples], self._known
        places, found = find_sorted(known.hashes, hashes)
        if not found.all():
            with self._lock:
                known = self._known if len(self._known.hashes) < _MOST_CHUNKS else _NOTHING
                missing = examples[~find_sorted(known.hashes, hashes)[1]]
                known = self._known = self._with(known, text, chunks, missing)
            places = np.searchsorted(known.hashes, hashes)
        spans = known.spans[places][which]
        sizes = spans & 0xFFFF
        return known.tokens.take(ranges(spans >> 16, sizes), axis=0), sizes

    def _with(self, known: _Known, text: str, chunks: Chunks, missing: Array) -> _Known:
        bounds = zip(chunks.starts[missing].tolist(), chunks.ends[missing].tolist(), strict=True)
        encoded = [self._encode(text[start:end]) for start, end in bounds]
        sizes = np.fromiter(map(len, encoded), np.int64, len(encoded)) // _TOKEN_BYTES
        places = np.searchsorted(known.hashes, chunks.hashes[missing])
        return _Known(
            np.insert(known.hashes, places, chunks.hashes[missing]),
            np.insert(known.spans, places, (len(known.tokens) + np.cumsum(sizes) - sizes) << 16 | sizes),
            np.concatenate([known.tokens, np.frombuffer(b"".join(encoded), "<u4").reshape(-1, 3)]),
        )


def _distinct(hashes: Array) -> tuple[Array, Array]:
    """A place of each distinct value, in rising order of value, and the number of each place's value."""
    if not kernels.available():
        return _by_sorting(hashes)
    firsts, which = kernels.text.distinct(hashes)
    order, ranks = _by_sorting(hashes[firsts])
    return firsts[order], ranks[which]


def _by_sorting(hashes: Array) -> tuple[Array, Array]:
    """`np.unique` sorts stably, and slowly."""
    order = np.argsort(hashes)
    ranked = hashes[order]
    is_new = np.append(True, ranked[1:] != ranked[:-1])
    which = np.empty(len(order), np.int64)
    which[order] = np.cumsum(is_new) - 1
    return order[is_new], which
