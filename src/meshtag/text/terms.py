"""Finding MeSH terms in text.

A term is stored only as two hashes. The exact one covers its words in order; the loose one covers its stems
in any order without stop words, so "cancers of the breast" finds "Breast Cancer".
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array, find_all_sorted
from meshtag.errors import UsageError
from meshtag.text.colours import mere_colours
from meshtag.text.tokens import CAPITALS, STOP, TEXT_VERSION, Tokens

LONGEST = 8  # tokens in a term
_LOOSE_LONGEST = 6
_STEP = np.uint64(0x9E3779B97F4A7C15)
# An entry is 64 bits: the term's hash, a bit that is set for loose terms, and this many for its label.
LABEL_BITS = 17
_SIEVE_SHIFT = np.uint64(42)
_ASIDE = re.compile(r" \([^()]*\)$| as Topic$")


def spellings(term: str) -> Iterator[str]:
    """A term as authors write it: "Leukemia, Myeloid, Acute" is also "Acute Myeloid Leukemia"."""
    for form in dict.fromkeys([term, _ASIDE.sub("", term)]):
        parts = form.split(", ")
        # Inverted, a name is loose evidence at best: "Rats, Male" is not how a sentence says it.
        yield form if " and " in form else " ".join(reversed(parts))


def _mixed(hashes: Array) -> Array:
    spread = hashes.astype(np.uint64) * _STEP
    mixed: Array = (spread ^ spread >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return mixed


def _keys(hashes: Array, loose: bool, label_bits: int) -> Array:
    """Entries without their labels."""
    keys: Array = (hashes >> np.uint64(label_bits + 1) << np.uint64(1) | np.uint64(loose)) << np.uint64(
        label_bits
    )
    return keys


def _phrases(tokens: Tokens) -> Iterator[tuple[Array, Array, int, bool]]:
    """For each length, exact and then loose: the hash of the phrase that starts at each of some places."""
    everywhere = np.arange(len(tokens.table))
    words = _mixed(tokens.word)
    # A lone word in capitals (CAT, AIDS) is another term than the word in small letters.
    yield np.where(tokens.flags & CAPITALS, ~words, words), everywhere, 1, False
    hashes = words
    for length in range(2, LONGEST + 1):
        hashes = hashes[:-1] * _STEP + words[length - 1 :]
        yield hashes, everywhere, length, False
    hashes = stems = _mixed(tokens.stem[tokens.content]) * _STEP
    for length in range(1, _LOOSE_LONGEST + 1):
        yield hashes, tokens.content, length, True
        hashes = hashes[:-1] + stems[length:]


def entries(
    terms: Iterable[tuple[str, int]], label_bits: int = LABEL_BITS, version: int = TEXT_VERSION
) -> tuple[Array, Array]:
    """The entries for (term, label) pairs, and the pair that each came from."""
    listed = list(terms)
    tokens = Tokens.of_terms((term for term, _ in listed), version)
    labels = np.array([label for _, label in listed], np.uint64)
    if labels.max(initial=0) >> np.uint64(label_bits):
        raise UsageError(f"terms can be matched for {1 << label_bits:,} labels, and the vocabulary has more")
    # Without its stop words "Vitamin A" would be any vitamin, so a term that ends in one has no loose form.
    last_flags = np.append(tokens.flags, 0)[tokens.bounds[1::2] - 1]
    strict = last_flags & (STOP | CAPITALS) == STOP
    found, origins = [], []
    for hashes, places, length, loose in _phrases(tokens):
        bounds = np.searchsorted(places, tokens.bounds[::2])
        whole = np.flatnonzero((np.diff(bounds) == length) & ~(strict & (loose or length == 1)))
        found.append(_keys(hashes[bounds[whole]], loose, label_bits) | labels[whole])
        origins.append(whole)
    return np.concatenate(found), np.concatenate(origins)


@dataclass(frozen=True)
class Mentions:
    """Places where a term stands; `start` and `end` count the tokens of the whole batch."""

    row: Array
    label: Array
    entry: Array
    start: Array
    end: Array
    loose: Array
    covered: Array  # whether a longer exact term holds these words

    def __getitem__(self, kept: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))

    def groups(self) -> Array:
        """The first mention of each label in each record."""
        is_first = np.ones(len(self.row), bool)
        is_first[1:] = (self.row[1:] != self.row[:-1]) | (self.label[1:] != self.label[:-1])
        return np.flatnonzero(is_first)


class TermIndex:
    """Sorted, distinct entries, and the search for them."""

    def __init__(self, entries: Array, label_bits: int = LABEL_BITS) -> None:
        self.entries, self.label_bits = entries, label_bits
        self.labels = (entries & np.uint64((1 << label_bits) - 1)).astype(np.int32)

    def find(self, tokens: Tokens) -> Mentions:
        """All mentions, by record and label, first to last. Loose ones count where no exact one does."""
        ignored = mere_colours(tokens)
        entry, start, end, covered = (
            self._finder(tokens.table, tokens.bounds, ignored)
            if kernels.available()
            else self._search(tokens, ignored)
        )
        loose = is_loose(self.entries[entry], self.label_bits)
        return Mentions(tokens.row[start], self.labels[entry], entry, start, end, loose, covered)

    @cached_property
    def _finder(self) -> kernels.terms.TermFinder:
        return kernels.terms.TermFinder(self.entries, self.label_bits, int(self.labels.max(initial=0)) + 1)

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        """The entries without their labels, and a sieve that spares most phrases the binary search."""
        sieve = np.zeros(1 << (64 - int(_SIEVE_SHIFT)), bool)
        sieve[self.entries >> _SIEVE_SHIFT] = True
        return self.entries >> np.uint64(self.label_bits) << np.uint64(self.label_bits), sieve

    def _search(self, tokens: Tokens, ignored: Array) -> list[Array]:
        (keys, sieve), phrases = self._tables, []
        for hashes, places, length, any_order in _phrases(tokens):
            at = np.flatnonzero(sieve.take((hashes >> _SIEVE_SHIFT).view(np.int64)))
            phrases.append(
                (_keys(hashes[at], any_order, self.label_bits), places[at], places[at + length - 1] + 1)
            )
        sought, start, end = map(np.concatenate, zip(*phrases, strict=True))
        order = np.flatnonzero((end - start > 1) | ~ignored[start])
        order = order[np.argsort(sought[order])]  # a binary search for sorted values stays in the cache
        entry, which = find_all_sorted(keys, sought[order])
        phrase = order[which]
        start, end, loose = start[phrase], end[phrase], is_loose(sought[phrase], self.label_bits)
        covered = _covered(start, end, ~loose, len(tokens.table))

        pair = tokens.row[start].astype(np.int64) << self.label_bits | self.labels[entry]
        offset = np.minimum(start - tokens.bounds[2 * tokens.row[start]], (1 << 22) - 1)
        order = np.argsort(((pair << 1 | loose) << 22 | offset) << 6 | 63 - np.minimum(end - start, 63))
        pair, kind = pair[order], loose[order]
        is_first = np.append(True, pair[1:] != pair[:-1])[: len(pair)]
        kept = order[kind == kind[is_first][np.cumsum(is_first) - 1]]
        return [entry[kept], start[kept], end[kept], covered[kept]]


def is_loose(entries: Array, label_bits: int = LABEL_BITS) -> Array:
    loose: Array = entries & np.uint64(1 << label_bits) != 0
    return loose


def _covered(start: Array, end: Array, covering: Array, tokens: int) -> Array:
    reach = np.zeros(tokens + 1, np.int64)  # the furthest end of a covering term that starts at each place
    np.maximum.at(reach, start[covering] + 1, end[covering])
    covered: Array = (reach[start + 1] > end) | (np.maximum.accumulate(reach)[start] >= end)
    return covered
