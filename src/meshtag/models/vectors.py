"""Unit vectors as small integers. Their products are exact in float32, and so the same in any batch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from meshtag.arrays import Array


@dataclass(frozen=True)
class Vectors:
    """Row n stands for `steps[n] * scales[n]`. `steps` is float32 and holds integers of one byte."""

    steps: Array
    scales: Array

    @classmethod
    def of(cls, vectors: Array) -> Self:
        """The directions of `vectors`; a row of zeros stays one."""
        largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True, initial=0), 1e-12)
        return cls.of_steps(np.round(vectors / largest * 127))

    @classmethod
    def of_steps(cls, steps: Array) -> Self:
        exact = steps.astype(np.float32)
        return cls(exact, 1 / np.sqrt(np.maximum(np.einsum("nd,nd->n", exact, exact), 1)))

    def cosines(self, others: "Vectors") -> Array:
        """These rows by the rows of `others`."""
        products: Array = self.steps @ others.steps.T
        products *= others.scales
        products *= self.scales[:, None]
        return products

    def arrays(self, name: str) -> dict[str, Array]:
        return {name: self.steps.astype(np.int8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls.of_steps(arrays[name])
