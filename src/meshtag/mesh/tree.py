"""The MeSH hierarchy. A descriptor may stand at several positions, or (Male, Female) at none."""

import re
from collections.abc import Sequence
from functools import cached_property

from scipy.sparse import csr_array

from meshtag.arrays import from_rows

POSITION = re.compile(r"[A-Z]\d\d(\.\d{3})*")
CATEGORIES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}


def class_at(positions: Sequence[str]) -> int:
    """The class of a descriptor that has these tree numbers."""
    return {"V": 2, "Z": 4}.get(positions[0][0], 1) if positions else 3


class Tree:
    """`positions[d]` holds descriptor d's tree numbers; `descriptor_at` is the reverse."""

    def __init__(self, positions: Sequence[tuple[str, ...]]) -> None:
        self.positions = positions
        self.descriptor_at = {position: d for d, own in enumerate(positions) for position in own}

    def path(self, position: str) -> list[int]:
        """The descriptors above a position, from the top down."""
        above = (position[:end] for end, character in enumerate(position) if character == ".")
        return [self.descriptor_at[prefix] for prefix in above if prefix in self.descriptor_at]

    @cached_property
    def parents(self) -> csr_array:
        """1 at [child, parent]."""
        at = self.descriptor_at
        above = ([position.rpartition(".")[0] for position in own] for own in self.positions)
        return from_rows(([at[p] for p in own if p in at] for own in above), len(self.positions))

    @cached_property
    def children(self) -> csr_array:
        """1 at [parent, child]."""
        return self.parents.T.tocsr()

    @cached_property
    def ancestors(self) -> csr_array:
        """1 at [descriptor, ancestor], along the descriptor's own positions; never the descriptor itself."""
        rows = (
            {a for position in own for a in self.path(position)} - {d} for d, own in enumerate(self.positions)
        )
        return from_rows(rows, len(self.positions))
