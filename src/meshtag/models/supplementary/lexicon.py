"""All that the model takes from a vocabulary, before it has seen any record."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from meshtag.arrays import Array
from meshtag.mesh import Vocabulary
from meshtag.models.supplementary.index import CUE, DESCRIPTOR, ConceptIndex
from meshtag.models.supplementary.spellings import CUES, cues_of, organism_in, spellings
from meshtag.text.terms import spellings as descriptor_spellings
from meshtag.text.tokens import Tokens

# The branches of the tree that a concept's descriptors may stand in, a bit for each.
BRANCHES = {
    "organism": ("B",),
    "disease": ("C", "F"),
    "protein": ("D08", "D12.776"),
    "substance": ("D",),
    "nucleic_acid": ("D13",),
    "antibody": ("D12.776.124.486.485.114",),
    "protocol": ("E02",),
    "people": ("M",),
}


@dataclass(frozen=True)
class ConceptLexicon:
    """The terms' index and, for each concept, its bits of `BRANCHES` and its organism.

    An organism is the number of a group of cues, plus 1; 0 stands for none.
    """

    index: ConceptIndex
    branches: Array
    organisms: Array

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        concepts = [text.split("\t") for text in vocabulary.supplementary.texts()]
        named = dict.fromkeys([*CUES, *filter(None, (organism_in(terms[0]) for terms in concepts))])
        groups = {name: number for number, name in enumerate(named)}
        organisms = [
            groups.get(name.rpartition(", ")[2], -1) + 1 if ", " in name else 0 for name, *_ in concepts
        ]

        def terms() -> Iterator[tuple[str, int, int]]:
            for number, own in enumerate(concepts):
                if vocabulary.resolve(own[0]) is None:  # else it has become a descriptor
                    yield from ((form, number, bits) for form, bits in spellings(own, groups))

        index = ConceptIndex.of(terms())
        index |= ConceptIndex.of((term, DESCRIPTOR, 0) for term in _covering_terms(vocabulary, index))
        index |= ConceptIndex.of(
            (cue, CUE + group, 0) for name, group in groups.items() for cue in cues_of(name)
        )
        return cls(index, _branches(vocabulary), np.array(organisms, np.uint16))

    def arrays(self) -> dict[str, Array]:
        return self.index.arrays() | {"branches": self.branches, "organisms": self.organisms}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(ConceptIndex.from_arrays(arrays), arrays["branches"], arrays["organisms"])


def _covering_terms(vocabulary: Vocabulary, index: ConceptIndex) -> list[str]:
    """The descriptors' terms that hold a concept's term."""
    terms = list(
        {
            form: None
            for d in vocabulary
            for term in (d.name, *d.entry_terms)
            for form in descriptor_spellings(term)
        }
    )
    tokens = Tokens.of_terms(terms)
    # Terms have no breaks between them, so each is closed with one.
    closed = np.insert(tokens.table, tokens.bounds[2::2], Tokens.of_records([""], [""]).table[0], axis=0)
    rows = np.repeat(np.arange(len(terms)), np.diff(tokens.bounds[::2]) + 1)
    return [terms[row] for row in np.unique(rows[index.find(replace(tokens, table=closed)).start])]


def _branches(vocabulary: Vocabulary) -> Array:
    mapping = vocabulary.supplementary.mapping(vocabulary.numbers, len(vocabulary))
    bits = np.zeros(mapping.shape[0], np.uint8)
    for bit, starts in enumerate(BRANCHES.values()):
        within = [any(position.startswith(starts) for position in own) for own in vocabulary.tree.positions]
        bits |= (mapping @ np.array(within, np.float32) > 0).astype(np.uint8) << bit
    return bits
