"""How far the correction applies to a text: fully if its words are like the local records', else less."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries
from meshtag.text.features import FeatureSpace

_SMOOTHING = 1.0
_MOST_CLOSED = 0.1  # the share of local records that may get no correction
_RAMP = 0.35  # of the way from where the gate begins to open to the median local record


@dataclass(frozen=True)
class Gate:
    """Naive Bayes between the local records and the training corpus, which is known by its IDF."""

    log_ratios: Array  # for each feature: how much commoner it is in local records
    ramp: Array  # the mean log ratios at which the gate begins to open, and is open

    @classmethod
    def of(cls, vectors: csr_array, space: FeatureSpace) -> Self:
        observed = np.bincount(vectors.indices, minlength=len(space))
        shares = np.exp(-(space.idf / space.IDF_STEPS))
        expected = shares * observed.sum() / shares.sum() + _SMOOTHING
        left_out = np.log((observed - 1 + _SMOOTHING).clip(_SMOOTHING) / expected)
        low, median = np.quantile(_mean(vectors, left_out), [_MOST_CLOSED, 0.5])
        start = min(low, 0)
        log_ratios = np.log((observed + _SMOOTHING) / expected).astype(np.float16)
        return cls(log_ratios, np.array([start, start + _RAMP * (median - start) + 1e-3]))

    def __call__(self, vectors: csr_array) -> Array:
        """From 0 to 1, for each record."""
        opening: Array = np.interp(_mean(vectors, self.log_ratios), self.ramp, [0, 1])
        opening *= np.diff(vectors.indptr) > 0
        return opening

    def arrays(self) -> dict[str, Array]:
        return {"gate.log_ratios": self.log_ratios, "gate.ramp": self.ramp}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(arrays["gate.log_ratios"], arrays["gate.ramp"])


def _mean(vectors: csr_array, values: Array) -> Array:
    rows, records = row_of_entries(vectors), vectors.shape[0]
    totals = np.bincount(rows, vectors.data * values[vectors.indices], records)
    means: Array = totals / np.maximum(np.bincount(rows, vectors.data, records), 1e-9)
    return means
