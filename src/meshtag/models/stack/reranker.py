"""The reranker: a small network scores all candidates, and a larger one the best of them in their context.

Neither knows which descriptor it scores, only the evidence and the branch of the tree (or the check tag).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from meshtag.arrays import Array, sigmoid, top_columns
from meshtag.models.stack.context import context
from meshtag.models.stack.hearing import stacked
from meshtag.models.stack.priors import KINDS, Priors
from meshtag.models.vectors import Vectors
from meshtag.models.witness import Candidates

FINALISTS = 48
_PADDING = -1000.0  # the logit of an empty place


@dataclass(frozen=True)
class Network:
    """A perceptron with rectified layers. The first adds a vector for each of a descriptor's two kinds."""

    weights: list[Array]
    biases: list[Array]
    kind_vectors: Array

    def __call__(self, inputs: Array, kinds: Array) -> Array:
        """A 3-D input is multiplied one record at a time, so the rounding does not depend on the batch."""
        hidden = inputs @ self.weights[0]
        pairs, which = np.unique(kinds[..., 0] * KINDS + kinds[..., 1], return_inverse=True)
        offsets = self.kind_vectors[pairs // KINDS] + self.kind_vectors[pairs % KINDS] + self.biases[0]
        hidden += offsets.take(which, axis=0)
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            hidden = np.maximum(hidden, 0, out=hidden) @ weights
            hidden += biases
        outputs: Array = hidden
        return outputs

    def arrays(self, name: str) -> dict[str, Array]:
        arrays = {f"{name}.kinds": self.kind_vectors}
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            arrays |= {f"{name}.weights.{layer}": weights, f"{name}.biases.{layer}": biases}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        layers = range(sum(key.startswith(f"{name}.weights.") for key in arrays))
        return cls(
            [arrays[f"{name}.weights.{layer}"] for layer in layers],
            [arrays[f"{name}.biases.{layer}"] for layer in layers],
            arrays[f"{name}.kinds"],
        )


@dataclass(frozen=True)
class Shortlist:
    """The first network's logits, the places of the best among the candidates, and the second's input."""

    logits: Array
    places: Array
    finalists: Candidates
    evidence: Array


def shortlist(
    first: Network, candidates: Candidates, evidence: Array, priors: Priors, vectors: Vectors | None
) -> Shortlist:
    logits = first(evidence.transpose(0, 2, 1), priors.kinds.take(candidates.descriptors, axis=0))[..., 0]
    logits[~candidates.real] = _PADDING
    places, best = top_columns(logits, FINALISTS)
    rows = candidates.rows
    finalists = Candidates(candidates.descriptors[rows, places], candidates.real[rows, places], len(priors))
    mutual = stacked(context(finalists, best, priors, vectors), finalists.shape).transpose(0, 2, 1)
    return Shortlist(logits, places, finalists, np.concatenate([evidence[rows, :, places], mutual], axis=2))


@dataclass(frozen=True)
class Verdict:
    """Each finalist's chance of being right and, if it is, of being a major topic."""

    shortlist: Shortlist
    final: Array
    major: Array

    def chances(self) -> Array:
        """For all candidates: those that were not finalists keep the first network's answer."""
        short = self.shortlist
        chances = sigmoid(short.logits) * (short.logits > _PADDING)
        chances[short.finalists.rows, short.places] = self.final
        return chances


@dataclass(frozen=True)
class Reranker:
    first: Network
    second: Network

    def judge(
        self, candidates: Candidates, evidence: Array, priors: Priors, vectors: Vectors | None
    ) -> Verdict:
        short = shortlist(self.first, candidates, evidence, priors, vectors)
        outputs = sigmoid(self.second(short.evidence, priors.kinds[short.finalists.descriptors]))
        return Verdict(short, outputs[..., 0] * short.finalists.real, outputs[..., 1])
