"""The words around a heading's mentions, which tell its role: "protects against X" or "caused by X"."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, find_all_sorted
from meshtag.text.features import unit_rows
from meshtag.text.terms import Mentions
from meshtag.text.tokens import BREAK, NUMBER, Tokens

WIDTH = 1 << 19  # of the hashed vectors
_MOST_MENTIONS = 6
_REACH = 5
# A feature is a stem, its side, whether it is next to the mention, and the heading's branch of the tree.
_POSITIONS = np.array([[1] + [2] * (_REACH - 1), [3] + [4] * (_REACH - 1)], np.uint32)
_STRENGTHS = np.array([1.0, 0.8, 0.6, 0.5, 0.4], np.float32)
_SLACK = 2.0


@dataclass(frozen=True)
class MentionContexts:
    """The first three arrays have an item for each mention, in order of record and label."""

    pairs: Array  # row << 32 | label
    start: Array
    end: Array
    stems: Array  # of every token; 0 for a number, and 1 for a break

    @classmethod
    def of(cls, tokens: Tokens, mentions: Mentions | None) -> Self:
        stems = np.where(tokens.flags & BREAK, 1, np.where(tokens.flags & NUMBER, 0, tokens.stem))
        if mentions is None:
            return cls(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int32), stems)
        pairs = mentions.row.astype(np.int64) << 32 | mentions.label
        return cls(pairs, mentions.start.astype(np.int32), mentions.end.astype(np.int32), stems)

    def vectors(self, rows: Array, labels: Array, branches: Array) -> csr_array:
        """A vector for each heading; an empty one if the text does not mention it."""
        sought = rows.astype(np.int64) << 32 | labels
        mention, heading = find_all_sorted(self.pairs, sought, _MOST_MENTIONS)
        steps = np.arange(_REACH)
        places = np.stack([self.start[mention, None] - 1 - steps, self.end[mention, None] + steps], axis=1)
        stems: Array = self.stems.take(places, mode="wrap").astype(np.uint32)
        within = np.cumsum(stems == 1, axis=2) == 0
        salts: Array = _POSITIONS + np.uint32(8) * branches[heading, None, None].astype(np.uint32)
        columns = ((stems + salts * np.uint32(0x85EBCA6B)) * np.uint32(0x9E3779B1)) >> np.uint32(13)
        values, owners = (
            np.broadcast_to(own, stems.shape)[within] for own in (_STRENGTHS, heading[:, None, None])
        )
        matrix = csr_array((values, (owners, columns[within].astype(np.int32))), (len(rows), WIDTH))
        np.sqrt(matrix.data, out=matrix.data)
        return unit_rows(matrix, _SLACK)
