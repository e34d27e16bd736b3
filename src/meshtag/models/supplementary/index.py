"""Finding the terms of supplementary concepts in text.

An entry is 64 bits: the hash of a term's words in order, a label, and the bits of its spelling. A label is
a concept's number, or one of those above `CUE`, which give a mention its context.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array, batched, find_sorted, ranges
from meshtag.text.tokens import BREAK, CAPITALS, CONTINUED, NUMBER, STOP, Tokens

LONGEST = 12  # tokens in a term
DESCRIPTOR = (1 << 20) - 1  # the label of any descriptor's term
CUE = DESCRIPTOR - (1 << 16)  # plus the number of a group of cues

_STEP = np.uint64(0x9E3779B97F4A7C15)
_LABEL_SHIFT, _HASH_SHIFT, _PREFIX_SHIFT = np.uint64(3), np.uint64(23), np.uint64(42)
_PREFIX, _TERM = 1, 2  # the marks of the sieve
_SUFFIX = NUMBER | CONTINUED
_LOW = np.uint64((1 << 23) - 1)


def _extended(hashes: Array, words: Array) -> Array:
    """The hashes of phrases after one more word."""
    spread = (hashes ^ words) * _STEP
    mixed: Array = (spread ^ spread >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed


def labels_of(entries: Array) -> Array:
    return ((entries & _LOW) >> _LABEL_SHIFT).astype(np.int64)


def relabelled(entries: Array, labels: Array) -> Array:
    changed: Array = entries ^ (labels_of(entries) ^ labels).astype(np.uint64) << _LABEL_SHIFT
    return changed


@dataclass(frozen=True)
class ConceptMentions:
    """Places where a term stands; `start` and `end` count the tokens of the whole batch."""

    entry: Array
    label: Array
    start: Array
    end: Array

    def __getitem__(self, kept: Array) -> Self:
        return type(self)(self.entry[kept], self.label[kept], self.start[kept], self.end[kept])


@dataclass(frozen=True)
class ConceptIndex:
    """Sorted entries. `prefixes` marks the hashes of terms' beginnings, so that most phrases end early."""

    entries: Array
    prefixes: Array

    @classmethod
    def of(cls, terms: Iterable[tuple[str, int, int]]) -> Self:
        """Index terms, each with its label and bits. Of a label's terms that read alike, the first stays."""
        prefixes = np.zeros(1 << (64 - int(_PREFIX_SHIFT)), bool)
        found = [np.zeros(0, np.uint64)]
        for group in batched(terms, 50_000):
            texts, labels, bits = zip(*group, strict=True)
            hashes, usable = _hashes(Tokens.of_terms(texts), prefixes)
            low = np.array(labels, np.uint64) << _LABEL_SHIFT | np.array(bits, np.uint64)
            found.append((hashes & ~_LOW | low)[usable])
        entries = np.concatenate(found)
        return cls(entries[np.unique(entries >> _LABEL_SHIFT, return_index=True)[1]], prefixes)

    def __or__(self, other: Self) -> Self:
        return type(self)(np.sort(np.append(self.entries, other.entries)), self.prefixes | other.prefixes)

    @cached_property
    def _sieve(self) -> Array:
        sieve = self.prefixes * np.uint8(_PREFIX)
        sieve[(self.entries >> _PREFIX_SHIFT).view(np.int64)] |= np.uint8(_TERM)
        return sieve

    @cached_property
    def _finder(self) -> kernels.terms.ConceptFinder:
        return kernels.terms.ConceptFinder(self.entries, self._sieve)

    def places(self, entries: Array) -> tuple[Array, Array]:
        """Where the entries with the same words and labels stand, and whether they are there."""
        return find_sorted(self.entries >> _LABEL_SHIFT, entries >> _LABEL_SHIFT)

    def find(self, tokens: Tokens) -> ConceptMentions:
        """Every mention that begins and ends with a whole word, in no order."""
        if kernels.available():
            entry, start, end = self._finder(tokens.table, tokens.bounds)
            return ConceptMentions(entry, labels_of(self.entries[entry]), start, end)
        sought, start, end = map(np.concatenate, zip(*self._phrases(tokens), strict=True))
        order = np.argsort(sought)
        sought = sought.take(order)
        is_new = np.diff(sought, prepend=_LOW) != 0
        distinct, which = sought[is_new], np.cumsum(is_new) - 1  # each is searched for once, in rising order
        first = np.searchsorted(self.entries, distinct)
        count = np.searchsorted(self.entries, distinct | _LOW, "right") - first
        hit = np.flatnonzero(count.take(which))
        first, count = first.take(which.take(hit)), count.take(which.take(hit))
        entry, phrase = ranges(first, count), np.repeat(order.take(hit), count)
        return ConceptMentions(entry, labels_of(self.entries[entry]), start[phrase], end[phrase])

    def _phrases(self, tokens: Tokens) -> Iterator[tuple[Array, Array, Array]]:
        flags, words = np.append(tokens.flags, np.uint8(BREAK)), tokens.word.astype(np.uint64)
        # "Smad2/3" names Smad3 too.
        start = np.flatnonzero((flags[1:-1] & _SUFFIX == _SUFFIX) & (flags[2:] & _SUFFIX == NUMBER))
        hashes = _extended(_extended(np.zeros(len(start), np.uint64), words[start]), words[start + 2])
        yield hashes & ~_LOW, start, start + 3
        # A stop word begins a term only as an acronym or a part of a word: NO, Her2.
        stop = (flags[:-1] & (STOP | CAPITALS) == STOP) & (flags[1:] & CONTINUED == 0)
        start = np.flatnonzero((flags[:-1] & (BREAK | CONTINUED) == 0) & ~stop)
        hashes = np.zeros(len(start), np.uint64)
        for length in range(1, LONGEST + 1):
            hashes = _extended(hashes, words.take(start + (length - 1)))
            marks = self._sieve.take((hashes >> _PREFIX_SHIFT).view(np.int64))
            following = flags.take(start + length)
            whole = np.flatnonzero((marks >= _TERM) & (following & CONTINUED == 0))
            yield hashes.take(whole) & ~_LOW, start.take(whole), start.take(whole) + length
            going_on = np.flatnonzero((marks & _PREFIX > 0) & (following & BREAK == 0))
            if not len(going_on):
                break
            hashes, start = hashes.take(going_on), start.take(going_on)

    def arrays(self) -> dict[str, Array]:
        return {"entries": self.entries, "prefixes": np.packbits(self.prefixes)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(arrays["entries"], np.unpackbits(arrays["prefixes"]).view(bool))


def _hashes(tokens: Tokens, prefixes: Array) -> tuple[Array, Array]:
    """Each term's hash, and whether it can be a mention. Marks the usable terms' beginnings."""
    starts, lengths = tokens.bounds[:-1:2], np.diff(tokens.bounds[::2])
    telling = (tokens.flags & NUMBER == 0) & (tokens.flags & (STOP | CAPITALS) != STOP)
    usable = (np.bincount(tokens.row, telling, len(starts)) > 0) & (lengths <= LONGEST)
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(LONGEST):
        going_on = np.flatnonzero(usable & (lengths > offset))
        prefixes[hashes[going_on] >> _PREFIX_SHIFT] = True
        hashes[going_on] = _extended(hashes[going_on], tokens.word[starts[going_on] + offset])
    return hashes, usable
