"""The MeSH filter of Bhat 2019, 4.6: prefer a specific heading to its ancestors."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, values_at
from meshtag.citation import Heading
from meshtag.corpus.statistics import HEAD_SHARE
from meshtag.mesh import Vocabulary


class MeshFilter:
    """Drops the headings that no training record has, then each ancestor of a heading that remains.

    An ancestor stays if it is a check tag, or on over 5% of the training records. `counts` gives each
    descriptor's training records, and `records` their total.
    """

    def __init__(self, vocabulary: Vocabulary, counts: Array, records: int) -> None:
        self._trained = counts > 0
        self._protected = vocabulary.is_check_tag | (counts > HEAD_SHARE * records)
        self._ancestors, self._numbers = vocabulary.tree.ancestors, vocabulary.numbers

    def among(self, headings: list[Heading]) -> list[Heading]:
        """Filter one record's headings."""
        numbers = [self._numbers[heading.ui] for heading in headings]
        row = csr_array((np.ones(len(numbers)), numbers, [0, len(numbers)]), shape=(1, len(self._trained)))
        kept = set(self(row).indices.tolist())
        return [heading for heading, number in zip(headings, numbers, strict=True) if number in kept]

    def __call__(self, scores: csr_array) -> csr_array:
        """Filter each row, keeping its order. Every stored entry counts as predicted, so cut first."""
        trained = self._trained[scores.indices]
        predicted = csr_array((trained.astype(np.float32), scores.indices, scores.indptr), shape=scores.shape)
        covered = values_at(predicted @ self._ancestors, scores) > 0
        kept = trained & (self._protected[scores.indices] | ~covered)
        indptr = np.concatenate([[0], np.cumsum(kept)])[scores.indptr].astype(scores.indptr.dtype)
        return csr_array((scores.data[kept], scores.indices[kept], indptr), shape=scores.shape)
