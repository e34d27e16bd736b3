"""A network that predicts a record's headings from its other headings. It needs no text to learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import Array, chosen_products, from_columns, padded, sigmoid, weighted_sums
from meshtag.models.common.quantised_vectors import QuantisedVectors, VectorSearch, packed, unpacked
from meshtag.models.storage import load_arrays, save_arrays

_FILE = "label-network"
_PROPOSED = 4000  # only the commonest descriptors are proposed


@dataclass(frozen=True)
class LabelNetwork:
    """A record is the sum of its headings' input vectors, changed by one residual layer. A heading's logit is
    its bias plus the product of that with its output vector. Vectors are small integers, with a scale each.
    """

    inputs: Array
    input_scales: Array
    outputs: Array
    output_scales: Array
    biases: Array
    hidden_weights: Array
    hidden_biases: Array
    back_weights: Array

    def encode(self, probabilities: csr_array) -> Array:
        """A vector for each record, from the probabilities of its headings."""
        weights = probabilities.copy()
        weights.data *= self.input_scales[weights.indices]
        # A 3-D input is multiplied one record at a time, so the rounding does not depend on the batch.
        sums = weighted_sums(weights, self.inputs)[:, None]
        hidden = np.maximum(sums @ self.hidden_weights + self.hidden_biases, 0)
        encoded: Array = (sums + hidden @ self.back_weights)[:, 0]
        return encoded

    @cached_property
    def _commonest(self) -> tuple[Array, VectorSearch]:
        labels = np.sort(np.argsort(-self.biases, kind="stable")[:_PROPOSED])
        vectors = QuantisedVectors(self.outputs[labels].astype(np.float32), self.output_scales[labels])
        return labels, VectorSearch(vectors, self.biases[labels])

    def propose(self, encoded: Array, depth: int) -> csr_array:
        """Each record's likeliest headings, stored best first."""
        labels, search = self._commonest
        best, values = search.nearest(QuantisedVectors(*_quantised(encoded)), depth)
        return from_columns(labels[best], sigmoid(values), len(self.biases))

    def lifts(self, encoded: Array, labels: Array) -> Array:
        """What each record's vector adds to the logits of that row of `labels`."""
        steps, scales = _quantised(encoded)
        lifts: Array = chosen_products(self.outputs, labels, steps) * self.output_scales[labels]
        return lifts * scales[:, None]

    @cached_property
    def _hidden(self) -> tuple[Array, Array, Array]:
        """What each label adds to the hidden layer, what it takes from it, and the layer's biases."""
        inputs, outputs = self.inputs.astype(np.float32), self.outputs.astype(np.float32)
        return inputs @ self.hidden_weights, outputs @ self.back_weights.T, self.hidden_biases

    def lifts_from_others(self, labels: Array, probabilities: Array) -> Array:
        """The same, where each label is predicted from the others of its row."""
        weights = probabilities * self.input_scales[labels]
        if kernels.available():
            lifts = kernels.dense.lifts_from_others(labels, weights, self.inputs, self.outputs, self._hidden)
        else:
            to_hidden, from_hidden, biases = self._hidden
            own, added = (table[labels] * weights[..., None] for table in (self.inputs, to_hidden))
            hidden = np.maximum(added.sum(axis=1, keepdims=True) + biases - added, 0)
            lifts = ((own.sum(axis=1, keepdims=True) - own) * self.outputs[labels]).sum(axis=2)
            lifts += (hidden * from_hidden[labels]).sum(axis=2)
        scaled: Array = lifts * self.output_scales[labels]
        return scaled

    def widened(self, size: int) -> Self:
        vectors = {
            name: padded(getattr(self, name), size)
            for name in ("inputs", "input_scales", "outputs", "output_scales")
        }
        return replace(self, **vectors, biases=padded(self.biases, size, float(self.biases.min())))

    def save(self, folder: Path) -> None:
        arrays = {field: getattr(self, field) for field in self.__dataclass_fields__}
        save_arrays(folder, _FILE, arrays | {"inputs": packed(self.inputs), "outputs": packed(self.outputs)})

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None if the folder has none."""
        if not (folder / f"{_FILE}.safetensors").exists():
            return None
        arrays = load_arrays(folder, _FILE)
        return cls(**arrays | {name: unpacked(arrays[name]) for name in ("inputs", "outputs")})


def _quantised(vectors: Array) -> tuple[Array, Array]:
    """Integers of one byte, whose products are exact in any batch, and each row's scale."""
    scales = np.maximum(np.abs(vectors).max(axis=1), 1e-6) / 127
    return np.round(vectors / scales[:, None]), scales
