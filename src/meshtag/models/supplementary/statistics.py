"""How often each term and concept is mentioned, and how often the concept was then given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, find_sorted, ranges, row_of_entries
from meshtag.models.supplementary.index import CUE, ConceptIndex, ConceptMentions, labels_of, relabelled
from meshtag.text.tokens import CAPITALS, Tokens

# Columns, which count records. Many records have descriptors but say nothing of concepts. There, the sign
# that a concept was given is that all its descriptors were.
LABELLED, GIVEN, OTHER, MAPPED, UNLABELLED = range(5)
UNMENTIONED = 5  # for concepts only: given without a mention
_COLUMNS = 6


def term_keys(tokens: Tokens, mentions: ConceptMentions) -> Array:
    """A term in capitals is counted apart: MET is a gene, and "met" a verb."""
    keys: Array = 2 * mentions.entry + (tokens.flags[mentions.start] & CAPITALS != 0)
    return keys


def holds(matrix: csr_array, rows: Array, columns: Array) -> Array:
    """Whether the matrix has an entry at each place."""
    stored = row_of_entries(matrix).astype(np.int64) << 32 | matrix.indices
    return find_sorted(np.sort(stored), rows.astype(np.int64) << 32 | columns)[1]


@dataclass(frozen=True)
class CountTable:
    """Rows of counts for some keys, in rising order. All other keys have zeros."""

    keys: Array
    counts: Array

    @classmethod
    def of(cls, dense: Array) -> Self:
        keys = np.flatnonzero(dense.any(axis=1))
        return cls(keys, np.minimum(dense[keys], np.iinfo(np.uint16).max).astype(np.uint16))

    def __getitem__(self, keys: Array) -> Array:
        """Columns by keys."""
        places, found = find_sorted(self.keys, keys)
        counts = np.zeros((len(keys), _COLUMNS), np.float32)
        counts[found] = self.counts[places[found]]
        return counts.T

    def rekeyed(self, keys: Array, kept: Array) -> Self:
        """With a new key for each row, and only some rows."""
        order = np.argsort(keys[kept])
        return type(self)(keys[kept][order], self.counts[kept][order])

    def arrays(self, name: str) -> dict[str, Array]:
        return {
            f"{name}.steps": np.diff(self.keys, prepend=0).astype(np.uint32),
            f"{name}.counts": self.counts.T,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls(np.cumsum(arrays[f"{name}.steps"], dtype=np.int64), arrays[f"{name}.counts"].T.copy())


@dataclass(frozen=True)
class ConceptStatistics:
    by_term: CountTable
    by_concept: CountTable

    @classmethod
    def count(
        cls,
        index: ConceptIndex,
        mapping: csr_array,
        labelled: Iterable[tuple[Tokens, csr_array]],
        others: Iterable[tuple[Tokens, csr_array]],
        unlabelled: Iterable[Tokens],
    ) -> Self:
        """`labelled` records come with their concepts, and the `others` with their descriptors."""
        by_term = np.zeros((2 * len(index.entries), _COLUMNS), np.int32)
        by_concept = np.zeros((mapping.shape[0], _COLUMNS), np.int32)

        def add(tokens: Tokens, column: int, given: csr_array | None) -> None:
            mentions = index.find(tokens)
            mentions = mentions[np.flatnonzero(mentions.label < CUE)]
            rows = tokens.row[mentions.start].astype(np.int64)
            for table, keys in ((by_term, term_keys(tokens, mentions)), (by_concept, mentions.label)):
                once = np.unique(rows << 32 | keys, return_index=True)[1]
                np.add.at(table[:, column], keys[once], 1)
                if given is not None:
                    pairs = (rows[once], mentions.label[once])
                    right = (
                        holds(given, *pairs) if column == LABELLED else _all_mapped(given, mapping, *pairs)
                    )
                    np.add.at(table[:, column + 1], keys[once[right]], 1)

        for tokens, concepts in labelled:
            add(tokens, LABELLED, concepts)
            np.add.at(by_concept[:, UNMENTIONED], concepts.indices, 1)
        by_concept[:, UNMENTIONED] -= by_concept[:, GIVEN]
        for tokens, descriptors in others:
            add(tokens, OTHER, descriptors)
        for tokens in unlabelled:
            add(tokens, UNLABELLED, None)
        return cls(CountTable.of(by_term), CountTable.of(by_concept))

    @property
    def given(self) -> int:
        """How many times a mentioned concept was given."""
        return int(self.by_concept.counts[:, GIVEN].sum())

    def common_words(self) -> Array:
        """The keys of terms that are mentioned often, and next to never mean their concept."""
        counts = self.by_term.counts.T.astype(np.int64)
        hopeless: Array = self.by_term.keys[
            (counts[LABELLED] > 60 + 100 * counts[GIVEN]) & (counts[OTHER] >= 3 * counts[MAPPED])
        ]
        return hopeless

    def renumbered(self, old: ConceptIndex, new: ConceptIndex, numbers: Array) -> Self:
        """The same counts for another index, in which concept n is `numbers[n]`, or -1 if missing."""
        entries = old.entries[self.by_term.keys // 2]
        labels = numbers[labels_of(entries)]
        places, found = new.places(relabelled(entries, np.maximum(labels, 0)))
        concepts = numbers[self.by_concept.keys]
        return type(self)(
            self.by_term.rekeyed(2 * places + self.by_term.keys % 2, found & (labels >= 0)),
            self.by_concept.rekeyed(concepts, concepts >= 0),
        )

    def arrays(self) -> dict[str, Array]:
        return self.by_term.arrays("terms") | self.by_concept.arrays("concepts")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(CountTable.from_arrays(arrays, "terms"), CountTable.from_arrays(arrays, "concepts"))


def _all_mapped(descriptors: csr_array, mapping: csr_array, rows: Array, concepts: Array) -> Array:
    sizes = np.diff(mapping.indptr)[concepts]
    pair = np.repeat(np.arange(len(rows)), sizes)
    given = holds(descriptors, rows[pair], mapping.indices[ranges(mapping.indptr[concepts], sizes)])
    complete: Array = np.bincount(pair, given, len(rows)) >= np.maximum(sizes, 1)
    return complete
