"""Matching what someone types against descriptors' terms: by the beginnings of words, in any order."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshtag.arrays import Array

_SPACE, _LINE = b" \n"
_KEPT = b"abcdefghijklmnopqrstuvwxyz0123456789\n"
_TO_SPACE = bytes(byte if byte in _KEPT else _SPACE for byte in range(256))
_MOST_WORDS = 24
# MeSH says "Neoplasms" where people say these, and not every vocabulary has each site's entry terms for them.
_NEOPLASMS = (b"cancers", b"tumors", b"tumours")
_NEOPLASM = (b"neoplasm", b"neoplasms")


def _spelt(character: re.Match[str]) -> str:
    """Greek letters by name, as MeSH writes them; nothing for an accent."""
    name = unicodedata.name(character[0], "")
    if name.startswith("GREEK"):
        return f" {name.split()[-1].lower().replace('lamda', 'lambda')} "
    return "" if unicodedata.combining(character[0]) else " "


def plain(text: str) -> bytes:
    """Lower-case ASCII words, with spaces in place of all else but line ends."""
    text = re.sub(r"'s\b", "", unicodedata.normalize("NFKD", text).casefold().replace("’", "'"))
    if not text.isascii():
        text = re.sub(r"[^\x00-\x7f]", _spelt, text)
    return text.encode().translate(_TO_SPACE)


def query_words(query: str) -> list[bytes]:
    return list(dict.fromkeys(plain(query).split()))[:_MOST_WORDS]


def _singulars(word: bytes) -> list[bytes]:
    """What a word may be without the s of a plural, or of a possessive that has lost its apostrophe."""
    if len(word) < 4 or not word.endswith(b"s") or word.endswith(b"ss"):
        return []
    return [word[:-3] + b"y" if word.endswith(b"ies") else word[:-1]]


def _means_neoplasm(word: bytes) -> bool:
    return len(word) > 3 and any(other.startswith(word) for other in _NEOPLASMS)


def _equivalents(word: bytes) -> list[bytes]:
    """The other words that MeSH may use for a word."""
    return [*_singulars(word), *(_NEOPLASM if _means_neoplasm(word) else ())]


@dataclass(frozen=True)
class Matches:
    """Some terms, by number, with named features of how each matches the query."""

    terms: Array
    features: dict[str, Array]

    def __add__(self, other: "Matches") -> "Matches":
        """A feature that one side lacks is 0 there."""

        def values(side: Matches, name: str) -> Array:
            return side.features.get(name, np.zeros(len(side.terms)))

        names = self.features | other.features
        features = {name: np.append(values(self, name), values(other, name)) for name in names}
        return Matches(np.append(self.terms, other.terms), features)


class TermMatcher:
    """Several threads may share it."""

    def __init__(self, terms: Sequence[str]) -> None:
        self._size = len(terms)
        # All terms stand in one text, a line each, so that a word is looked for in all of them at once.
        self._text = plain("".join("\n" + term.replace("\n", " ") for term in terms) + "\n")
        self._bytes = np.frombuffer(self._text, np.uint8)
        edges = np.flatnonzero(np.diff(self._bytes > _SPACE)) + 1
        self._starts, self._lengths = edges[::2], edges[1::2] - edges[::2]
        self._initials = self._bytes[self._starts]
        self._term = np.searchsorted(np.flatnonzero(self._bytes == _LINE), self._starts) - 1
        self._opens = np.diff(self._term, prepend=-1) > 0
        self._word_count = np.bincount(self._term, minlength=len(terms))
        self._letters = np.bincount(self._term, self._lengths, minlength=len(terms))

    def match(self, words: list[bytes], allowed: Array) -> Matches:
        """The allowed terms that have all the words.

        If there are none, near spellings are tried, and then the terms that the query contains.
        """
        places = [self._beginning(word) for word in words]
        whole = [found[self._lengths[found] == len(word)] for word, found in zip(words, places, strict=True)]
        literal = self._count(whole)
        for n, word in enumerate(words):
            same = self._whole(_equivalents(word))
            places[n], whole[n] = np.union1d(places[n], same), np.union1d(whole[n], same)
        matching = allowed & (self._count(places) == len(words))
        if misspelt := not matching.any():
            for n, near in enumerate(map(self._near, words)):
                places[n], whole[n] = np.union1d(places[n], near), whole[n] if len(whole[n]) else near
            matching = allowed & (self._count(places) == len(words))
        complete = self._count(whole)
        if partial := not matching.any():
            matching = allowed & (complete >= self._word_count) & (complete > 0)
        terms = np.flatnonzero(matching)
        complete, word_count = complete[terms], self._word_count[terms]
        exact = (complete == len(words)) & (word_count == len(words))
        features = {
            "matched": np.ones(len(terms)),
            "misspelt": np.full(len(terms), misspelt),
            "partial": np.full(len(terms), partial),
            "literal": exact & (literal[terms] == len(words)),
            "exact": exact & (not misspelt),
            "exact_misspelt": exact & misspelt,
            "whole_words": complete / len(words),
            "starts_alike": np.isin(terms, self._term[places[0][self._opens[places[0]]]]),
            "more_words": np.log1p(np.maximum(word_count - len(words), 0)),
            "more_letters": np.log1p(np.abs(self._letters[terms] - sum(map(len, words)))),
        }
        return Matches(terms, features)

    def abbreviated(self, word: bytes, allowed: Array) -> Matches:
        """The allowed terms whose words begin with a word's letters, in any order, as MeSH inverts names."""
        terms = (
            np.flatnonzero(allowed & (self._word_count == len(word))) if 1 < len(word) < 6 else np.arange(0)
        )
        letters = np.frombuffer(word[:5], np.uint8)
        first = np.cumsum(self._word_count)[terms] - len(word)
        initials = self._initials[first[:, None] + np.arange(len(letters))]
        kept = (np.sort(initials) == np.sort(letters)).all(axis=1)
        in_order = (initials[kept] == letters).all(axis=1)
        return Matches(terms[kept], {"initials": np.ones(kept.sum()), "initials_in_order": in_order})

    def _whole(self, words: Sequence[bytes]) -> Array:
        """The places of these words."""
        places = [(self._beginning(word), len(word)) for word in words]
        return np.concatenate([np.zeros(0, np.int64), *(p[self._lengths[p] == size] for p, size in places)])

    def _beginning(self, prefix: bytes) -> Array:
        """The words that begin so."""
        found = np.flatnonzero(self._initials == prefix[0])
        found = found[self._lengths[found] >= len(prefix)]
        for offset in range(1, len(prefix) if len(found) else 0):
            found = found[self._bytes[self._starts[found] + offset] == prefix[offset]]
        return found

    def _near(self, word: bytes) -> Array:
        """The words that are a slip or two away."""
        from rapidfuzz import distance, process

        slips = min(len(word) // 4, 2)
        near = process.extract(word, self._words, scorer=distance.OSA.distance, score_cutoff=slips, limit=4)
        others = [other for other, _, _ in near]
        return self._whole([*others, *(_NEOPLASM if any(map(_means_neoplasm, others)) else ())])

    @cached_property
    def _words(self) -> list[bytes]:
        return list(dict.fromkeys(self._text.split()))

    def _count(self, places: list[Array]) -> Array:
        """Per term, how many of these sets of words it has a member of."""
        counts = np.zeros(self._size, np.int16)
        for found in places:
            counts[self._term[found]] += 1
        return counts
