"""Cutting a long text into runs of letters and digits, and hashing them, without a loop in Python."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array

END = "\0"  # closes a field; with the punctuation before a space, it is a chunk of its own

_OTHER, _LETTER, _PUNCTUATION, _SPACE, _END = range(5)
_CLASS = bytes(
    _LETTER * c.isalnum() + _PUNCTUATION * (c in ".,;:?!") + _SPACE * c.isspace() + _END * (c == END)
    for c in map(chr, range(256))
)
_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 1 << 64)
_USUAL = 1 << 19  # characters; more than a batch of abstracts has


@dataclass(frozen=True)
class Chunks:
    """Offsets count code points. `bare` is the hash of a chunk without its final "s", if it has one."""

    codes: Array  # the whole text
    starts: Array
    ends: Array
    hashes: Array
    bare: Array
    closes: Array  # whether the chunk is `END`

    @classmethod
    def of(cls, text: str) -> Self:
        """`text` must finish with `END`."""
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        classes = _classes(codes)
        if kernels.available():
            starts, ends, hashes, bare = kernels.text.chunks(codes, classes, _BASE)
            return cls(codes, starts, ends, hashes, bare, classes[starts] == _END)
        letter, alone = classes == _LETTER, classes == _END
        alone[:-1] |= (classes[:-1] == _PUNCTUATION) & (classes[1:] >= _SPACE)
        first, last = letter | alone, letter | alone
        joined = letter[:-1] & letter[1:]
        first[1:] &= ~joined
        last[:-1] &= ~joined
        starts, ends = np.flatnonzero(first), np.flatnonzero(last) + 1

        # A polynomial hash of any stretch is a difference of two prefix sums, shifted back to the start.
        sums = np.zeros(len(codes) + 1, np.uint64)
        np.cumsum(codes * _powers(_BASE, len(codes)), out=sums[1:])
        back = _powers(_INVERSE, len(codes)).take(starts)
        hashes = (sums[ends] - sums[starts]) * back
        bare = (sums[ends - (codes[ends - 1] == ord("s"))] - sums[starts]) * back
        return cls(codes, starts, ends, hashes, bare, classes[starts] == _END)


def _powers(base: int, count: int) -> Array:
    """Modulo 2^64, from the first power on."""
    return _usual_powers(base)[:count] if count <= _USUAL else np.cumprod(np.full(count, base, np.uint64))


@cache
def _usual_powers(base: int) -> Array:
    return np.cumprod(np.full(_USUAL, base, np.uint64))


def _classes(codes: Array) -> Array:
    classes = np.frombuffer(bytearray(codes.astype(np.uint8)).translate(_CLASS), np.uint8)
    foreign = np.flatnonzero(codes > 127)
    own = codes[foreign]
    characters = own.view("<U1")
    # A separate accent or a soft hyphen does not end a word.
    within = np.strings.isalnum(characters) | ((own >= 0x300) & (own < 0x370)) | (own == 0xAD)
    classes[foreign] = _LETTER * within + _SPACE * np.strings.isspace(characters)
    return classes
