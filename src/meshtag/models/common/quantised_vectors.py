"""Unit vectors as small integers. Their products are exact in float32, and so the same in any batch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array, chosen_products, top_columns


@dataclass(frozen=True)
class QuantisedVectors:
    """Row n stands for `steps[n] * scales[n]`. `steps` is float32 and holds integers of one byte."""

    steps: Array
    scales: Array

    @classmethod
    def of(cls, vectors: Array) -> Self:
        """The directions of `vectors`; a row of zeros stays one."""
        largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True, initial=0), 1e-12)
        return cls.of_steps(np.round(vectors / largest * 127))

    @classmethod
    def coarse(cls, vectors: Array) -> Self:
        """The same in four bits a number, which is how they are stored."""
        return cls.of_steps(coarse_steps(vectors)[0])

    @classmethod
    def of_steps(cls, steps: Array) -> Self:
        exact = steps.astype(np.float32)
        return cls(exact, 1 / np.sqrt(np.maximum(np.einsum("nd,nd->n", exact, exact), 1)))

    def cosines(self, others: "QuantisedVectors") -> Array:
        """These rows by the rows of `others`."""
        products: Array = self.steps @ others.steps.T
        products *= others.scales
        products *= self.scales[:, None]
        return products

    @cached_property
    def _bytes(self) -> Array:
        return self.steps.astype(np.int8)

    def chosen_cosines(self, others: "QuantisedVectors", chosen: Array) -> Array:
        """Each of these rows with the rows of `others` that the same row of `chosen` names."""
        products = chosen_products(others._bytes, chosen, self.steps)
        cosines: Array = products * others.scales[chosen] * self.scales[:, None]
        return cosines

    def mutual_cosines(self, chosen: Array, leaders: int) -> Array:
        """For each row of `chosen`: the first `leaders` of the vectors that it names, by all of them."""
        if kernels.available():
            products = kernels.dense.mutual_products(self._bytes, chosen, leaders)
        else:
            steps = self.steps.take(chosen, axis=0)
            products = steps[:, :leaders] @ steps.transpose(0, 2, 1)
        scales = self.scales.take(chosen)
        products *= scales[:, :leaders, None]
        products *= scales[:, None]
        return products

    def only(self, rows: Array) -> Self:
        return type(self)(self.steps[rows], self.scales[rows])

    def joined(self, others: "QuantisedVectors") -> Self:
        return self.of_steps(np.concatenate([self.steps, others.steps]))

    def arrays(self, name: str) -> dict[str, Array]:
        """For vectors made by `coarse`."""
        return {name: packed(self.steps)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls.of_steps(unpacked(arrays[name]))


@dataclass(frozen=True)
class VectorSearch:
    """Exact search among coarse vectors for those with the largest product, after a bias is added to each."""

    vectors: QuantisedVectors
    biases: Array

    @cached_property
    def _packed(self) -> kernels.dense.PackedVectors:
        return kernels.dense.PackedVectors(self.vectors.steps, self.vectors.scales, self.biases)

    def nearest(self, queries: QuantisedVectors, k: int) -> tuple[Array, Array]:
        """For each query, the rows of the best `k` and their values."""
        if kernels.available("nearest"):
            return self._packed.nearest(queries.steps, queries.scales, k)
        merits = queries.cosines(self.vectors)
        merits += self.biases
        return top_columns(merits, k)


def coarse_steps(vectors: Array) -> tuple[Array, Array]:
    """Each row as integers from -7 to 7, and the size of its step: the best for a normal distribution."""
    sizes = np.maximum(0.35 * np.sqrt(np.mean(vectors**2, axis=1)), 1e-12)
    return np.clip(np.round(vectors / sizes[:, None]), -7, 7).astype(np.int8), sizes


def packed(steps: Array) -> Array:
    """Two numbers a byte: those of the first half of a row above those of the second."""
    high, low = np.split(steps.astype(np.int8), 2, axis=1)
    both: Array = high * np.int8(16) | low & np.int8(15)
    return both


def unpacked(both: Array) -> Array:
    return np.concatenate([both >> 4, both * np.int8(16) >> 4], axis=1)
