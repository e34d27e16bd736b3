"""Words as bibliographic databases compare them, and an index of where each one stands."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from os.path import commonprefix
from typing import Self

import numpy as np

from meshtag.arrays import Array

# In a word that is looked for, * stands for any characters, ? for one or none, and # for exactly one.
Words = tuple[str, ...]
WILDCARDS = re.compile(r"[*?#]+")

_WORD = re.compile(r"[^\W_]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_GREEK = {
    chr(code): unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
_NOWHERE = np.zeros(0, np.int64)


def folded(text: str) -> str:
    """In lower case, without accents, and with Greek letters by name."""
    if text.isascii():
        return text.lower()
    return _NOT_ASCII.sub(
        lambda found: "" if unicodedata.combining(found[0]) else _GREEK.get(found[0], found[0]),
        unicodedata.normalize("NFKD", text).casefold(),
    )


def words_in(text: str) -> Words:
    """Runs of letters and digits. Nothing that any search syntax would read is left."""
    return tuple(_WORD.findall(folded(text)))


def shared_start(texts: Sequence[str]) -> str:
    return commonprefix(list(texts))  # noqa: RUF071


def beginning_with(ordered: Sequence[str], prefix: str) -> range:
    """The places of the words that begin so, in a sorted list."""
    return range(bisect_left(ordered, prefix), bisect_left(ordered, prefix + "\U0010ffff"))


def _any_characters(wildcards: re.Match[str]) -> str:
    least = wildcards[0].count("#")
    return f".{{{least},{'' if '*' in wildcards[0] else len(wildcards[0])}}}"


class TextIndex:
    """The words of some texts, end to end with a gap after each text. A position is a place in that row."""

    def __init__(self, words: Sequence[str], tokens: Array, order: Array | None = None) -> None:
        self.words = words  # sorted; the first is "", the gap
        self.tokens = tokens  # each position's word
        self.order = np.argsort(tokens, kind="stable") if order is None else order
        self._first = np.append(0, np.cumsum(np.bincount(tokens, minlength=len(words))))
        self._gaps = self.order[: self._first[1]]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        tokens = np.fromiter((numbers[word] for text in texts for word in (*words_in(text), "")), np.int32)
        words = sorted(numbers)
        ranks = np.argsort([numbers[word] for word in words]).astype(np.int32)
        return cls(words, ranks[tokens])

    def matching(self, pattern: str) -> Sequence[int]:
        """The numbers of the words that fit a pattern."""
        prefix = WILDCARDS.split(pattern)[0]
        found = beginning_with(self.words, prefix)
        if pattern == prefix:
            return found[:1] if found and self.words[found[0]] == pattern else found[:0]
        if prefix and pattern == prefix + "*":
            return found
        fits = re.compile(WILDCARDS.sub(_any_characters, pattern)).fullmatch
        return [number for number in found if number and fits(self.words[number])]

    def starts(self, phrase: Words) -> Array:
        """The positions at which a phrase begins, in no order."""
        wanted = []
        for pattern in phrase:
            wanted.append(self.matching(pattern))
            if not wanted[-1]:
                return _NOWHERE
        first = self._first
        found = np.concatenate([self.order[first[n] : first[n + 1]] for n in wanted[0]], dtype=np.int64)
        for offset, numbers in enumerate(wanted[1:], 1):  # the gap after a text ends every match
            following = self.tokens[found + offset]
            found = found[following == numbers[0] if len(numbers) == 1 else np.isin(following, numbers)]
        return found

    def text_at(self, positions: Array) -> Array:
        """The number of the text in which each position lies."""
        return np.searchsorted(self._gaps, positions)
