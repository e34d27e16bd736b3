"""A network is what a model stores; an objective adds what only training needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy.sparse import block_diag, csr_array, eye_array, hstack
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from meshtag.arrays import Array
from meshtag.errors import UsageError
from meshtag.neural.corpus import Corpus
from meshtag.neural.lexicon import PADDING, Text
from meshtag.neural.options import TextCnnOptions
from meshtag.neural.records import Examples


class Network(nn.Module):
    """Called on the fields of a batch, it gives logits, records x headings."""

    def __init__(self, words: int, dimensions: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, dimensions, padding_idx=PADDING)

    def start_from(self, prior_logits: Tensor) -> None:
        """Set the outputs' biases."""
        raise NotImplementedError


class Objective(nn.Module):
    """Called on `Examples`, it gives their summed loss."""

    network: Network
    outputs: csr_array  # labels x outputs, nonzero where a label turns an output on; headings come first
    total_weight: float  # of all outputs


class FlatNetwork(Network):
    """A network that makes one vector of a record, and scores every heading from it."""

    output: nn.Linear

    def features(self, texts: Sequence[Text]) -> Tensor:
        raise NotImplementedError

    def forward(self, texts: Sequence[Text]) -> Tensor:
        logits: Tensor = self.output(self.features(texts))
        return logits

    def start_from(self, prior_logits: Tensor) -> None:
        self.output.bias.data.copy_(prior_logits)


@dataclass(frozen=True)
class Nodes:
    """The outputs of a hierarchy, headings first, and the weight of each in the loss."""

    members: csr_array  # headings x nodes: nonzero where the heading is the node or lies below it
    weights: Array

    @classmethod
    def flat(cls, headings: int) -> Self:
        return cls(eye_array(headings, dtype=np.float32, format="csr"), np.ones(headings))


def frequency_weights(counts: Array, power: float) -> Array:
    """`counts ** -power`, scaled to a mean of 1."""
    weights: Array = counts.astype(np.float64) ** -power
    weights /= weights.mean()
    return weights


class FlatObjective(Objective):
    """Weighted cross-entropy over the headings, a hierarchy's inner nodes and, if asked, the qualifiers."""

    network: FlatNetwork
    weights: Tensor

    def __init__(self, network: FlatNetwork, corpus: Corpus, options: TextCnnOptions, nodes: Nodes) -> None:
        super().__init__()
        headings, others = corpus.headings, corpus.width - corpus.headings
        self.network = network
        self.qualifiers = others - 1 if options.qualifier_weight else 0
        # The last output only carries "qualifiers are known" to the loss.
        passed_on = eye_array(others, self.qualifiers, dtype=np.float32)
        known = eye_array(others, 1, k=1 - others, dtype=np.float32)
        self.outputs = csr_array(block_diag([nodes.members, hstack([passed_on, known])]))
        self.outputs.eliminate_zeros()
        frequencies = corpus.frequencies(self.outputs)
        if options.qualifier_weight and not frequencies[-1]:
            raise UsageError("option qualifier_weight: no training record has qualifiers; leave it at 0")

        weights = np.concatenate([nodes.weights, np.full(self.qualifiers, options.qualifier_weight)])
        weights[:headings] *= frequency_weights(corpus.counts, options.frequency_power)
        self.register_buffer("weights", torch.tensor(weights, dtype=torch.float32), persistent=False)
        self.total_weight = float(weights.sum())
        self.auxiliary = None
        if len(weights) > headings:
            self.auxiliary = nn.Linear(network.output.in_features, len(weights) - headings)
            self.auxiliary.bias.data.copy_(corpus.prior_logits(frequencies[headings:-1]))

    def forward(self, examples: Examples) -> Tensor:
        features = self.network.features(examples.texts)
        logits = self.network.output(features)
        if self.auxiliary is not None:
            logits = torch.cat([logits, self.auxiliary(features)], dim=1)
        targets = examples.targets(self.outputs.shape[1])
        weights = self.weights
        if self.qualifiers:
            weights = weights.repeat(len(targets), 1)
            weights[:, -self.qualifiers :] *= targets[:, -1:]
        return binary_cross_entropy_with_logits(logits.float(), targets[:, :-1], weights, reduction="sum")
