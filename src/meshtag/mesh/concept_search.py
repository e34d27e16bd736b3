"""Finding supplementary concepts by the beginnings of the words in their terms."""

import re

import numpy as np

from meshtag.arrays import Array, batched
from meshtag.mesh.concepts import TELLING, Concepts
from meshtag.mesh.matching import plain

_SHORTEST = 3  # letters in a query; fewer would match most of the table


class ConceptSearch:
    """It keeps all terms in one text, a line each, with a space on each side of every word."""

    def __init__(self, concepts: Concepts) -> None:
        self._concepts = concepts
        parts, sizes = [], []
        for texts in batched(concepts.texts(), 8192):
            parts.append(plain("\n " + "\t".join(texts).replace("\t", " \n ") + " "))
            sizes += [text.count("\t") + 1 for text in texts]
        self._text = b"".join([*parts, b"\n"])
        self._lines = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n"))
        self._names = np.cumsum([0, *sizes])  # each concept's first line

    def find(self, words: list[bytes], limit: int) -> list[tuple[int, str]]:
        """Concepts with the term that has all the words. Whole words come first, and then short terms."""
        if sum(map(len, words)) < _SHORTEST:
            return []
        longest, *others = sorted(words, key=len, reverse=True)
        lines, whole = self._with(longest)
        for word in others:
            if not len(lines):
                return []
            own_lines, own_whole = self._with(word)
            lines, here, there = np.intersect1d(lines, own_lines, assume_unique=True, return_indices=True)
            whole = whole[here] + own_whole[there]
        owners = np.searchsorted(self._names, lines, "right") - 1
        is_synonym = lines > self._names[owners]
        order = np.lexsort((is_synonym, self._lines[lines + 1] - self._lines[lines], -whole))
        best = order[np.sort(np.unique(owners[order], return_index=True)[1])[:limit]]
        found = zip(owners[best].tolist(), (lines - self._names[owners])[best].tolist(), strict=True)
        return [(n, (self._concepts.name(n), *self._concepts.terms(n))[place]) for n, place in found]

    def nearest(self, word: bytes) -> bytes:
        """The terms' word that has the same first letter and is a slip or two away; else the word itself."""
        if len(word) < TELLING:
            return word
        from rapidfuzz import distance, process

        alike = re.findall(b" (%c[a-z0-9]{%d,%d})(?= )" % (word[0], len(word) - 3, len(word) + 1), self._text)
        slips = min(len(word) // 4, 2)
        near = process.extractOne(word, alike, scorer=distance.OSA.distance, score_cutoff=slips)
        return near[0] if near else word

    def _with(self, word: bytes) -> tuple[Array, Array]:
        """The lines in which a word begins so, and for each, 1 if it is the whole word."""
        ends = np.array([found.end() for found in re.finditer(b" " + word, self._text)], np.int64)
        lines, which = np.unique(np.searchsorted(self._lines, ends) - 1, return_inverse=True)
        whole = np.frombuffer(self._text, np.uint8)[ends] == ord(" ")
        return lines, np.minimum(np.bincount(which, whole, len(lines)), 1)
