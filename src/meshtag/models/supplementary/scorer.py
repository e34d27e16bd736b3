"""From a pair's features to the probability that the concept is given.

A linear model makes a first guess. A small network then sees the guess, the features and the rival pairs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from meshtag.arrays import Array, sigmoid
from meshtag.models.common.candidates import Features
from meshtag.models.supplementary.features import Pairs, rivalry

HOPELESS = -6.0  # a first guess below this is dropped
_GRID = 4096.0

# For a corpus that says too little about concepts. Fitted on the bundled model's records, and rounded.
DEFAULT_BIAS = -3.5
DEFAULT_WEIGHTS = {
    "clear_mentions": 0.5,
    "clear_in_title": 1.4,
    "in_title": 0.2,
    "earliest": 0.4,
    "outside_concepts": 0.9,
    "names_descriptor": -1.4,
    "abbreviation_in_title": 1.2,
    "always_before_number": -0.9,
    "term_records": -0.1,
    "by_name": 0.7,
    "only_shortened": -0.5,
    "only_acronym": -1.0,
    "only_plain_word": -1.4,
    "other_case": -0.6,
    "organism": -2.7,
    "people": -4.0,
    "protocol": -2.3,
    "of_organism": 0.6,
    "organism_unnamed": -4.2,
    "human_unnamed": -1.3,
    "other_organism_cues": -0.5,
}


def _on_grid(values: Array) -> Array:
    """Products and sums of such numbers are exact, so a result does not depend on the rest of the batch."""
    rounded: Array = np.rint(values.astype(np.float64) * _GRID) / _GRID
    return rounded


def stacked(features: Features, names: Sequence[str]) -> Array:
    """Pairs by features."""
    return _on_grid(np.array([features[name] for name in names], np.float32).T)


@dataclass(frozen=True)
class Layer:
    weights: Array
    biases: Array

    @classmethod
    def of(cls, weights: Array, biases: Array) -> Self:
        return cls(_on_grid(weights), _on_grid(biases))

    def __call__(self, inputs: Array) -> Array:
        outputs: Array = inputs @ self.weights + self.biases
        return outputs


@dataclass(frozen=True)
class ConceptScorer:
    """`layers` has the first guess's layer and then, if it was trained, the network's two."""

    names: list[str]
    layers: list[Layer]

    @classmethod
    def default(cls) -> Self:
        weights = np.array(list(DEFAULT_WEIGHTS.values()))[:, None]
        return cls(list(DEFAULT_WEIGHTS), [Layer.of(weights, np.array([DEFAULT_BIAS]))])

    def network_inputs(self, pairs: Pairs, features: Features) -> tuple[Array, Array, Array]:
        """The first guesses, the pairs that are not hopeless, and what the network sees of those."""
        inputs = stacked(features, self.names)
        guesses = self.layers[0](inputs)[:, 0]
        kept = np.flatnonzero(guesses > HOPELESS)
        rivals = rivalry(pairs, guesses)
        return guesses, kept, np.hstack([inputs[kept], stacked(rivals, list(rivals))[kept]])

    def probabilities(self, pairs: Pairs, features: Features) -> Array:
        guesses, kept, inputs = self.network_inputs(pairs, features)
        logits = guesses[kept]
        if len(self.layers) > 1:
            logits = self.layers[2](_on_grid(np.maximum(self.layers[1](inputs), 0)))[:, 0]
        probabilities = np.zeros(len(pairs), np.float32)
        probabilities[kept] = sigmoid(logits)
        return probabilities

    def arrays(self) -> dict[str, Array]:
        arrays = {"names": np.frombuffer(" ".join(self.names).encode(), np.uint8)}
        for number, layer in enumerate(self.layers):
            arrays |= {f"weights.{number}": layer.weights, f"biases.{number}": layer.biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        count = sum(key.startswith("weights.") for key in arrays)
        layers = [Layer(arrays[f"weights.{number}"], arrays[f"biases.{number}"]) for number in range(count)]
        return cls(arrays["names"].tobytes().decode().split(), layers)
