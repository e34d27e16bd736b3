"""A network that predicts a record's headings from its other headings. It needs no text to learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_columns, padded, sigmoid, top_columns
from meshtag.models.common.quantised_vectors import packed, unpacked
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

    def _encoded(self, sums: Array) -> Array:
        """A 3-D input is multiplied one record at a time, so the rounding does not depend on the batch."""
        hidden = sums @ self.hidden_weights
        hidden += self.hidden_biases
        encoded: Array = sums + np.maximum(hidden, 0, out=hidden) @ self.back_weights
        return encoded

    def encode(self, probabilities: csr_array) -> Array:
        """A vector for each record, from the probabilities of its headings."""
        labels, entries = probabilities.indices, np.arange(probabilities.nnz, dtype=np.int32)
        factors = (probabilities.data * self.input_scales[labels]).astype(np.float32)
        picker = csr_array((factors, entries, probabilities.indptr), (probabilities.shape[0], len(entries)))
        encoded: Array = self._encoded((picker @ self.inputs[labels].astype(np.float32))[:, None])[:, 0]
        return encoded

    @cached_property
    def _commonest(self) -> tuple[Array, Array]:
        labels = np.sort(np.argsort(-self.biases, kind="stable")[:_PROPOSED])
        return labels, self.outputs[labels].T.astype(np.float32)

    def propose(self, encoded: Array, depth: int) -> csr_array:
        """Each record's likeliest headings, stored best first."""
        labels, outputs = self._commonest
        scales = np.maximum(np.abs(encoded).max(axis=1, keepdims=True), 1e-6) / 127
        logits = np.round(encoded / scales) @ outputs  # of integers, and so exact in any batch
        logits *= scales
        logits *= self.output_scales[labels]
        logits += self.biases[labels]
        best, values = top_columns(logits, depth)
        return from_columns(labels[best], sigmoid(values), len(self.biases))

    def lifts(self, encoded: Array, labels: Array) -> Array:
        """What each record's vector adds to the logits of that row of `labels`."""
        products = (self.outputs.take(labels, axis=0).astype(np.float32) @ encoded[:, :, None])[..., 0]
        lifts: Array = products * self.output_scales[labels]
        return lifts

    def lifts_from_others(self, labels: Array, probabilities: Array) -> Array:
        """The same, where each label is predicted from the others of its row."""
        own = self.inputs.take(labels, axis=0) * (probabilities * self.input_scales[labels])[..., None]
        encoded = self._encoded(own.sum(axis=1, keepdims=True) - own)
        encoded *= self.outputs.take(labels, axis=0)
        lifts: Array = encoded.sum(axis=2) * self.output_scales[labels]
        return lifts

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
