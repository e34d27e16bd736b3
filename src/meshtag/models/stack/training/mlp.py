"""Fitting an `MLP` with torch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import nn

from meshtag.arrays import Array
from meshtag.models.common.descent import descend, linear_decay, minimising
from meshtag.models.stack.mlp import MLP
from meshtag.models.stack.priors import CATEGORIES
from meshtag.progress import Progress

_LEAST_STEPS, _WARM_UP = 300, 50
_BATCH = 1024
_RATE = 4e-3
_CATEGORY_DROPOUT = 0.1


class Samples(NamedTuple):
    """Each array has a row for each example; the last three have a column for each output."""

    inputs: Array
    categories: Array
    targets: Array
    weights: Array
    offsets: Array  # added to the logits


def fit_mlp(
    parts: Iterable[Samples],
    hidden: Sequence[int],
    epochs: int,
    seed: int,
    progress: Progress,
    description: str,
    decay: float = 0.2,
) -> MLP:
    """Minimise the weighted log loss."""
    torch.set_num_threads(1)  # more threads add in another order, and gain little at this size
    inputs, categories, targets, weights, offsets = map(np.concatenate, zip(*parts, strict=True))
    sample = inputs[:: len(inputs) // 100_000 + 1].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    scale = np.where(spread > 1e-4, 1 / (spread + 0.05), 0).astype(np.float32)
    rng = np.random.default_rng(seed)
    size = min(_BATCH, max(32, len(inputs) // 200))
    steps = max(_LEAST_STEPS, epochs * len(inputs) // size)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        layers = [nn.Linear(*pair) for pair in pairwise([inputs.shape[1], *hidden, targets.shape[1]])]
    category_vectors = nn.Parameter(torch.zeros(CATEGORIES, hidden[0]))

    def tensor(array: Array, rows: Array) -> torch.Tensor:
        return torch.from_numpy(array.take(rows, axis=0)).float()

    def loss(rows: Array) -> torch.Tensor:
        # Hiding the category now and then prepares the network for descriptors without a tree number.
        shown = categories[rows] * (rng.random((len(rows), 1)) > _CATEGORY_DROPOUT)
        values = layers[0]((tensor(inputs, rows) - torch.from_numpy(mean)) * torch.from_numpy(scale))
        values = values + nn.functional.embedding_bag(
            torch.from_numpy(shown.astype(np.int64)), category_vectors, mode="sum"
        )
        for layer in layers[1:]:
            values = layer(torch.relu(values))
        return nn.functional.binary_cross_entropy_with_logits(
            values + tensor(offsets, rows), tensor(targets, rows), tensor(weights, rows)
        )

    parameters = [parameter for layer in layers for parameter in layer.parameters()]
    optimiser = torch.optim.AdamW([*parameters, category_vectors], weight_decay=decay, fused=True)
    batches, schedule = _batches(len(inputs), size, steps, rng), linear_decay(_RATE, steps, _WARM_UP)
    descend(minimising(loss, optimiser), batches, schedule, progress, description, range(steps))

    matrices = [np.ascontiguousarray(layer.weight.detach().numpy().T) for layer in layers]
    biases = [layer.bias.detach().numpy() for layer in layers]
    matrices[0] *= scale[:, None]  # the standardisation becomes part of the first layer
    biases[0] -= mean @ matrices[0]
    return MLP(matrices, biases, category_vectors.detach().numpy())


def averaged(networks: Sequence[MLP]) -> MLP:
    """One wider network that gives the mean of these networks' logits. They must have a hidden layer."""
    first, *middle, last = zip(*(network.weights for network in networks), strict=True)
    *hidden, output = zip(*(network.biases for network in networks), strict=True)
    return MLP(
        [np.hstack(first), *(block_diag(*layer) for layer in middle), np.vstack(last) / len(networks)],
        [*map(np.concatenate, hidden), np.mean(output, axis=0)],
        np.hstack([network.category_vectors for network in networks]),
    )


def _batches(examples: int, size: int, steps: int, rng: np.random.Generator) -> Iterator[Array]:
    order = np.zeros(0, np.int64)
    for _ in range(steps):
        if len(order) < size:
            order = rng.permutation(examples)
        yield order[:size]
        order = order[size:]
