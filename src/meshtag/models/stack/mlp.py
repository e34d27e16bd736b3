"""A multilayer perceptron at prediction time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array
from meshtag.models.stack.priors import CATEGORIES


@dataclass(frozen=True)
class MLP:
    """Rectified layers. The first adds a vector for each of a descriptor's two categories."""

    weights: list[Array]
    biases: list[Array]
    category_vectors: Array
    uses_kernel: bool = True  # not in format 1, whose scores are to stay the same to the last digit

    @cached_property
    def _packed(self) -> kernels.dense.PackedMLP:
        return kernels.dense.PackedMLP(self.weights, self.biases, self.category_vectors)

    def __call__(self, inputs: Array, categories: Array) -> Array:
        """`inputs` is examples by features, or records by candidates by features."""
        if self.uses_kernel and kernels.available():
            return self._packed(inputs, categories)
        # The rounding must not depend on the batch. Three dimensions are multiplied one record at a time;
        # two in double precision, so that the difference is lost in the caller's cast.
        inputs = inputs.astype(np.float64) if inputs.ndim == 2 else inputs
        hidden = inputs @ self.weights[0]
        pairs, which = np.unique(categories[..., 0] * CATEGORIES + categories[..., 1], return_inverse=True)
        offsets = (
            self.category_vectors[pairs // CATEGORIES]
            + self.category_vectors[pairs % CATEGORIES]
            + self.biases[0]
        )
        hidden += offsets.take(which, axis=0)
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            hidden = np.maximum(hidden, 0, out=hidden) @ weights
            hidden += biases
        outputs: Array = hidden
        return outputs

    def arrays(self, name: str) -> dict[str, Array]:
        arrays = {f"{name}.categories": self.category_vectors}
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            arrays |= {f"{name}.weights.{layer}": weights, f"{name}.biases.{layer}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str, version: int) -> Self:
        layers = range(sum(key.startswith(f"{name}.weights.") for key in arrays))
        return cls(
            [arrays[f"{name}.weights.{layer}"] for layer in layers],
            [arrays[f"{name}.biases.{layer}"] for layer in layers],
            arrays[f"{name}.categories"],
            uses_kernel=version > 1,
        )
