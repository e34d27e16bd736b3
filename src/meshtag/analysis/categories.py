"""The categories that headings are rolled up to: descriptors, and MeSH's lettered branches above them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_array, eye_array, hstack

from meshtag.arrays import Array, from_rows
from meshtag.errors import UsageError
from meshtag.mesh import Vocabulary
from meshtag.mesh.hierarchy import descriptor_number
from meshtag.mesh.tree import CATEGORIES
from meshtag.mesh.vocabulary import fold

LETTERS = list(CATEGORIES)
_SHOWN = list(dict.fromkeys("CFDE" + "".join(LETTERS)))  # what a portfolio is about comes first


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


def depth_of(position: str) -> int:
    """0 for C, 1 for C04, 2 for C04.588."""
    return position.count(".") + (len(position) > 1)


@dataclass(frozen=True)
class Choice:
    """The categories to count, and how."""

    categories: Categories
    letters: dict[int, str]  # the number of each, and the branch in which it was chosen
    is_named: bool = False  # by the user, who then gets each in every group, even with a count of 0
    fractional: bool = False

    @classmethod
    def of(
        cls,
        categories: Categories,
        under: Sequence[str] = (),
        depth: int | None = None,
        within: Sequence[str] = (),
        *,
        fractional: bool = False,
    ) -> Self:
        """Those named in `under`, or else those with a place at `depth` that lies below one of `within`.

        The default depth is the first below `within`.
        """
        if under:
            return cls(categories, dict.fromkeys(categories.named(under).tolist(), ""), True, fractional)
        named = [categories.positions[number] for number in categories.named(within)]
        tops = tuple(position for own in named for position in own) if within else ("",)
        if depth is None:
            depth = 1 + max((min(map(depth_of, own), default=0) for own in named), default=0)
        letters: dict[int, str] = {}
        for number, own in enumerate(categories.positions):
            if found := [p[0] for p in own if p.startswith(tops) and depth_of(p) == depth]:
                letters[number] = min(found, key=_rank) if depth else ""
        if not letters:
            raise UsageError(f"MeSH has no heading at depth {depth}{' in that branch' * bool(within)}")
        return cls(categories, letters, False, fractional)

    @property
    def numbers(self) -> Array:
        return np.array(list(self.letters), np.intp)

    def branch_of(self, category: int) -> tuple[int, str]:
        """The rank and the name of the branch that it is shown in. Named categories are shown in none."""
        letter = self.letters[category]
        return _rank(letter), CATEGORIES.get(letter, "")


def _rank(letter: str) -> int:
    return _SHOWN.index(letter) if letter in _SHOWN else len(_SHOWN)
