"""What indexers gave a batch of citations, laid out like the stack's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from meshtag.arrays import Array
from meshtag.citation import AssignedHeading, Citation
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.record_classifiers import types_of


@dataclass(frozen=True)
class Targets:
    """The first five arrays have an item for each assigned heading; the others have one for each record."""

    rows: Array
    descriptors: Array
    major: Array
    qualifiers: Array  # headings by qualifiers
    qualifier_stars: Array
    knows_stars: Array
    knows_qualifiers: Array
    knows_types: Array
    types: Array  # records by publication types

    @classmethod
    def of(cls, citations: Sequence[Citation], base: BaseModels) -> Self:
        distinct = [{heading.ui: heading for heading in citation.headings} for citation in citations]
        headings = [heading for own in distinct for heading in own.values()]
        taken = _qualifiers(headings, base.classifiers.qualifiers.names)
        types = [types_of(citation) for citation in citations]
        return cls(
            rows=np.repeat(np.arange(len(citations)), [len(own) for own in distinct]),
            descriptors=np.array([base.vocabulary.numbers[heading.ui] for heading in headings]),
            major=np.array([heading.starred for heading in headings]),
            qualifiers=taken > 0,
            qualifier_stars=taken > 1,
            knows_stars=np.array([any(heading.starred for heading in c.headings) for c in citations]),
            knows_qualifiers=np.array([any(h.qualifiers is not None for h in c.headings) for c in citations]),
            knows_types=np.array([own is not None for own in types]),
            types=np.array(
                [[name in (own or ()) for name in base.classifiers.types.names] for own in types], bool
            ),
        )

    def among(self, candidates: Candidates, values: Array | float = 1.0) -> Array:
        """For each candidate, whether it was assigned, and `values` holds for that heading."""
        found: Array = candidates.scatter_max(candidates.cells(self.rows, self.descriptors), values) > 0
        return found

    def qualified(self, finalists: Candidates) -> tuple[Array, Array]:
        """The assigned headings that are finalists and whose qualifiers are known, and their places there."""
        places = finalists.places(finalists.cells(self.rows, self.descriptors))
        headings = np.flatnonzero((places >= 0) & self.knows_qualifiers[self.rows])
        return headings, places[headings]


def _qualifiers(headings: Sequence[AssignedHeading], names: list[str]) -> Array:
    """Headings by qualifiers: 1 where taken, 2 where starred as well."""
    columns = {name: column for column, name in enumerate(names)}
    taken = np.zeros((len(headings), len(names)), np.uint8)
    for number, heading in enumerate(headings):
        for qualifier in heading.qualifiers or ():
            if qualifier.name in columns:
                taken[number, columns[qualifier.name]] = 1 + qualifier.major
    return taken
