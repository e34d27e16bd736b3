"""Fitted one-vs-rest classifiers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.models.common.quantised_matrix import QuantisedMatrix

NEVER = -3.0  # the bias of a label without a positive record


@dataclass(frozen=True)
class Classifiers:
    """Weights, features by labels, and biases."""

    weights: QuantisedMatrix
    biases: Array

    @classmethod
    def never(cls, features: int, labels: int) -> Self:
        weights = QuantisedMatrix.of(csr_array((max(features, 1), labels), dtype=np.float32))
        return cls(weights, np.full(labels, NEVER, np.float32))

    def margins(self, vectors: csr_array) -> Array:
        return self.weights.dense_product(vectors, self.biases).whole()

    def arrays(self, name: str) -> dict[str, Array]:
        return self.weights.arrays(name) | {f"{name}.biases": self.biases.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls(QuantisedMatrix.from_arrays(arrays, name), arrays[f"{name}.biases"].astype(np.float32))
