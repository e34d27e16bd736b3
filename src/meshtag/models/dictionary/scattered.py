"""Terms whose words stand apart in the text, as "kidney" and "neoplasms" might."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import Array, find_sorted, ranges
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.text.tokens import Tokens

_WIDTH = 4  # the rarest stems of a term that count
_IN_TEXT, _IN_TITLE = 1, 2


@dataclass(frozen=True)
class ScatteredMentions:
    """The terms that have all their stems in a record. The last four arrays have an item for each."""

    scores: csr_array  # records by descriptors
    presence: Array  # records by stems: 0, _IN_TEXT or _IN_TITLE
    rows: Array
    labels: Array
    fields: Array  # _IN_TITLE if the title has all the stems, else _IN_TEXT
    rarity: Array


@dataclass(frozen=True)
class ScatteredTerms:
    """Terms as sets of stems. Stem 0 is padding, which every text has and which weighs nothing."""

    stems: Array  # sorted hashes
    rarity: Array  # of each stem, uint8
    terms: Array  # (terms, _WIDTH) stems, rarest first; sorted by that stem
    owners: Array  # each term's descriptor
    names: Array  # each descriptor's name among the terms, or -1

    @classmethod
    def of(cls, terms: list[tuple[str, int]], corpus: TokenizedCorpus, descriptors: int) -> Self:
        tokens = Tokens.of_terms(term for term, _ in terms)
        owners = np.array([number for _, number in terms])
        is_name = np.diff(owners, prepend=-1) != 0
        row, stem = tokens.row[tokens.content], tokens.stem[tokens.content]
        lengths = np.bincount(row, minlength=len(terms))
        wanted = is_name | ((lengths > 1) & (lengths <= _WIDTH))
        row, stem = row[wanted[row]], stem[wanted[row]]
        stems = np.union1d(stem, np.zeros(1, np.uint32))
        records = np.zeros(len(stems))
        for shard in corpus.heaviest(200_000).shards():
            records += (_presence(stems, shard.tokens) > 0).sum(axis=0)
        rarity = np.round(16 * np.log((records[0] + 2) / (records + 1))).astype(np.uint8)
        rarity[0] = 0

        row, number = np.divmod(
            np.unique(row.astype(np.int64) * len(stems) + np.searchsorted(stems, stem)), len(stems)
        )
        order = np.lexsort((-rarity[number].astype(int), row))
        row, number = row[order], number[order]
        rank = np.arange(len(row)) - np.searchsorted(row, row)
        table = np.zeros((len(terms), _WIDTH + 1), np.int64)
        table[row[rank < _WIDTH], rank[rank < _WIDTH]] = number[rank < _WIDTH]
        table[:, _WIDTH] = owners
        distinct, places = np.unique(table[wanted], axis=0, return_inverse=True)
        names = np.full(descriptors, -1, np.int32)
        names[owners[is_name]] = places.ravel()[is_name[wanted]]
        narrow = distinct.astype(np.min_scalar_type(distinct.max(initial=0)))
        return cls(stems, rarity, narrow[:, :_WIDTH].copy(), narrow[:, _WIDTH].copy(), names)

    def find(self, tokens: Tokens) -> ScatteredMentions:
        presence, rows, terms, met = (
            self._finder(tokens.table, tokens.bounds) if kernels.available() else self._search(tokens)
        )
        rarity = self._term_rarity[terms]
        complete = csr_array((rarity * met, (rows, self.owners[terms])), (len(tokens), len(self.names)))
        np.tanh(complete.data, out=complete.data)
        return ScatteredMentions(complete, presence, rows, self.owners[terms], met, rarity)

    def _search(self, tokens: Tokens) -> list[Array]:
        """Only the terms whose rarest stem is in the text are looked at."""
        presence = _presence(self.stems, tokens)
        rows, stems = np.divmod(np.flatnonzero(presence.view(bool)), len(self.stems))
        rows, stems = rows[stems > 0], stems[stems > 0]
        first, count = self._starts[stems], self._starts[stems + 1] - self._starts[stems]
        rows, terms = np.repeat(rows, count), ranges(first, count)
        hopeful = np.flatnonzero(presence.take(rows * len(self.stems) + self._columns[1].take(terms)))
        rows, terms = rows[hopeful], terms[hopeful]
        met = presence.take(rows * len(self.stems) + self._columns[:, terms]).min(axis=0)
        return [presence, rows[met > 0], terms[met > 0], met[met > 0]]

    @cached_property
    def _finder(self) -> kernels.terms.ScatteredFinder:
        return kernels.terms.ScatteredFinder(self.stems, self._starts, self.terms)

    @cached_property
    def _term_rarity(self) -> Array:
        sums: Array = self.rarity[self._columns].sum(axis=0, dtype=np.float32) / 256
        return sums

    def features(self, found: ScatteredMentions, candidates: Candidates) -> Features:
        names = self.names[candidates.labels]
        stems = self._columns.take(names, axis=1) * (names >= 0)
        weights = self.rarity[stems].astype(np.float32)
        seen, total = found.presence.take(candidates.rows * len(self.stems) + stems), weights.sum(axis=0) + 1
        cells = candidates.cells(found.rows, found.labels)
        return {
            "name_in_text": (weights * (seen > 0)).sum(axis=0) / total,
            "name_in_title": (weights * (seen == _IN_TITLE)).sum(axis=0) / total,
            "name_rarity": np.log(total),
            "name_words": (stems > 0).sum(axis=0),
            "scattered": candidates.scatter_max(cells, found.fields),
            "scattered_rarity": candidates.scatter_max(cells, found.rarity),
        }

    @cached_property
    def _columns(self) -> Array:
        return self.terms.T.astype(np.int32, order="C")

    @cached_property
    def _starts(self) -> Array:
        return np.searchsorted(self.terms[:, 0], np.arange(len(self.stems) + 1))

    def arrays(self) -> dict[str, Array]:
        return {f"scattered.{field.name}": getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(*(arrays[f"scattered.{field.name}"] for field in fields(cls)))


def _presence(stems: Array, tokens: Tokens) -> Array:
    """Records by stems: 0, _IN_TEXT or _IN_TITLE."""
    content = tokens.content[np.argsort(tokens.stem[tokens.content])]
    numbers, known = find_sorted(stems, tokens.stem[content])
    presence = np.zeros((len(tokens), len(stems)), np.uint8)
    presence[tokens.row[content[known]], numbers[known]] = _IN_TEXT
    known &= tokens.in_title[content]
    presence[tokens.row[content[known]], numbers[known]] = _IN_TITLE
    presence[:, 0] = _IN_TITLE
    return presence
