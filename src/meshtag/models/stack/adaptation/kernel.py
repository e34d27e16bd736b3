"""What the adapter knows of a record, and how alike two records are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.validation_scores import at_least
from meshtag.text import Batch
from meshtag.text.features import FeatureSpace, unit_rows

LEAST_SCORE = 0.02  # a lower one is not stored, and does not describe a record
_SCORES_WEIGHT = 0.5  # beside that of the words
_YEARS_APART = 6  # indexing habits drift: this many years make two records e times less alike in era
_STEPS = 2**12


@dataclass(frozen=True)
class ScoredRecords:
    vectors: csr_array  # TF-IDF, records by features
    scores: csr_array  # the stack's own, records by descriptors
    years: Array  # 0 if unknown

    @classmethod
    def of(cls, batch: Batch, space: FeatureSpace, scores: csr_array) -> Self:
        years = np.array([min(max(year or 0, 0), 9999) for year in batch.years], np.int16)
        return cls(space.vectors(batch.counts), scores.sorted_indices(), years)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            vstack([part.vectors for part in parts], format="csr"),
            vstack([part.scores for part in parts], format="csr"),
            np.concatenate([part.years for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.years)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.vectors[rows], self.scores[rows], self.years[rows])

    def points(self, descriptors: int) -> tuple[csr_array, csr_array]:
        """The vectors of the words, and of the scores of the first `descriptors`."""
        return self.vectors, unit_rows(at_least(self.scores, LEAST_SCORE)[:, :descriptors], LEAST_SCORE)


@dataclass(frozen=True)
class Kernel:
    """The similarity of any record to each local one: in words, in suggested headings, and in year."""

    vectors: QuantisedMatrix
    scores: QuantisedMatrix
    years: Array

    @classmethod
    def of(cls, records: ScoredRecords) -> Self:
        scores = at_least(records.scores, LEAST_SCORE)
        return cls(QuantisedMatrix.of(records.vectors), QuantisedMatrix.of(scores), records.years)

    @cached_property
    def records(self) -> ScoredRecords:
        """The local records, as they are stored."""
        vectors, scores = (
            matrix.steps.astype(np.float32) * np.float32(matrix.scale)
            for matrix in (self.vectors, self.scores)
        )
        return ScoredRecords(vectors, scores, self.years)

    @cached_property
    def _columns(self) -> list[csr_array]:
        return [matrix.T.tocsr() for matrix in self.records.points(self.scores.steps.shape[1])]

    def __call__(self, records: ScoredRecords) -> Array:
        """Records by local records. The values are multiples of 2**-12, for exact products."""
        vectors, scores = records.points(self.scores.steps.shape[1])
        content = (vectors @ self._columns[0]).toarray() + _SCORES_WEIGHT * (
            scores @ self._columns[1]
        ).toarray()
        # A record without a year, or from after the last local one, counts as of that last year.
        last = self.years.max()
        own, local = (
            np.where((years > 0) & (years < last), years, last) for years in (records.years, self.years)
        )
        era = np.exp(-np.arange(10_000) / _YEARS_APART)[np.abs(own[:, None] - local)]
        rounded: Array = np.round((content * (0.6 + 0.4 * era) + 0.05 * era + 0.05) * _STEPS) / _STEPS
        return rounded

    def arrays(self) -> dict[str, Array]:
        return self.vectors.arrays("vectors") | self.scores.arrays("scores") | {"years": self.years}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        vectors, scores = (QuantisedMatrix.from_arrays(arrays, name) for name in ("vectors", "scores"))
        return cls(vectors, scores, arrays["years"])
