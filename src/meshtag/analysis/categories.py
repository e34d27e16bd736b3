"""The categories that headings are rolled up to: descriptors, and MeSH's lettered branches above them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, eye_array, hstack

from meshtag.arrays import Array, from_rows
from meshtag.errors import UsageError
from meshtag.mesh import Vocabulary
from meshtag.mesh.hierarchy import descriptor_number
from meshtag.mesh.tree import CATEGORIES
from meshtag.mesh.vocabulary import fold

LETTERS = list(CATEGORIES)


class Categories:
    """Numbers them: first the descriptors as `vocabulary` does, then the branches, whose UI is a letter."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.uis = [*vocabulary.uis, *LETTERS]
        self.names = [*vocabulary.names, *CATEGORIES.values()]
        self.positions = [*vocabulary.tree.positions, *((letter,) for letter in LETTERS)]

    def __len__(self) -> int:
        return len(self.uis)

    @cached_property
    def members(self) -> csc_array:
        """1 at [descriptor, category] if the descriptor is the category or stands below it."""
        tree, size = self.vocabulary.tree, len(self.vocabulary)
        letters = ([LETTERS.index(p[0]) for p in own if p[0] in CATEGORIES] for own in tree.positions)
        below = tree.ancestors + eye_array(size, dtype=np.float32, format="csr")
        return csc_array(hstack([below, from_rows(letters, len(LETTERS))]))

    @cached_property
    def depths(self) -> Array:
        """Of each category's highest place. Male and Female have none, and count as 1."""
        return np.array([min(map(depth_of, own), default=1) for own in self.positions])

    @cached_property
    def branches(self) -> Array:
        """The number of each category's first letter, or `len(LETTERS)`."""
        numbers = {letter: number for number, letter in enumerate(LETTERS)}
        return np.array([numbers.get(min(own, default=" ")[0], len(LETTERS)) for own in self.positions])

    def named(self, texts: Iterable[str]) -> Array:
        """These categories, each once. A branch's name goes after a descriptor's, but before a synonym."""
        return np.array(list(dict.fromkeys(map(self._number, texts))), np.intp)

    def _number(self, text: str) -> int:
        for number in range(len(self.vocabulary), len(self)):
            if fold(text) in (fold(self.uis[number]), fold(self.names[number])):
                namesake = self.names.index(self.names[number])
                return number if len(text.strip()) == 1 else namesake
        return descriptor_number(self.vocabulary, text)

    def at_depth(self, depth: int, within: Iterable[str] = ()) -> Array:
        """Those with a place at this depth, which lies in one of the categories `within` if any is given."""
        tops = tuple(p for number in self.named(within) for p in self.positions[number] or ["none"]) or ("",)
        found = [
            number
            for number, own in enumerate(self.positions)
            if any(depth_of(position) == depth and position.startswith(tops) for position in own)
        ]
        if not found:
            raise UsageError(f"MeSH has no heading at depth {depth}{' in that branch' * any(tops)}")
        return np.array(found, np.intp)


def depth_of(position: str) -> int:
    """0 for C, 1 for C04, 2 for C04.588."""
    return position.count(".") + (len(position) > 1)
