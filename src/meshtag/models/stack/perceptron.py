"""Fitting a `Network` with torch."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from meshtag.arrays import Array
from meshtag.models.stack.priors import KINDS
from meshtag.models.stack.reranker import Network
from meshtag.progress import Progress

_LEAST_STEPS = 300
_BATCH = 1024
_RATE, _DECAY = 4e-3, 0.2
_KIND_DROPOUT = 0.1


def fit_network(
    inputs: Array,
    kinds: Array,
    targets: Array,
    weights: Array,
    *,
    hidden: Sequence[int],
    epochs: int,
    seed: int,
    progress: Progress,
    description: str,
    offsets: Array | None = None,
) -> Network:
    """Minimise the weighted log loss of `targets` (examples by outputs); `offsets` add to the logits."""
    torch.set_num_threads(1)  # more threads add in another order, and gain little at this size
    sample = inputs[:: len(inputs) // 100_000 + 1].astype(np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    scale = np.where(spread > 1e-4, 1 / (spread + 0.05), 0).astype(np.float32)
    rng = np.random.default_rng(seed)
    batch = min(_BATCH, max(32, len(inputs) // 200))
    steps = max(_LEAST_STEPS, epochs * len(inputs) // batch)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        sizes = [inputs.shape[1], *hidden, targets.shape[1]]
        layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        kind_vectors = nn.Parameter(torch.zeros(KINDS, hidden[0]))
        optimiser = torch.optim.AdamW([*layers.parameters(), kind_vectors], weight_decay=_DECAY, fused=True)
        order = np.zeros(0, np.int64)
        for step in progress.track(range(steps), description):
            if len(order) < batch:
                order = rng.permutation(len(inputs))
            rows, order = order[:batch], order[batch:]
            # Hiding the kind now and then prepares the network for descriptors without a tree number.
            shown = kinds[rows] * (rng.random((len(rows), 1)) > _KIND_DROPOUT)
            values = layers[0](
                torch.from_numpy((inputs.take(rows, axis=0).astype(np.float32) - mean) * scale)
            )
            values = values + nn.functional.embedding_bag(
                torch.from_numpy(shown.astype(np.int64)), kind_vectors, mode="sum"
            )
            for layer in list(layers)[1:]:
                values = layer(torch.relu(values))
            if offsets is not None:
                values = values + torch.from_numpy(offsets[rows])
            loss = nn.functional.binary_cross_entropy_with_logits(
                values,
                torch.from_numpy(targets[rows].astype(np.float32)),
                torch.from_numpy(weights[rows].astype(np.float32)),
            )
            optimiser.param_groups[0]["lr"] = _RATE * min((step + 1) / 50, 1 - step / steps)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
    learned = {name: value.numpy() for name, value in layers.state_dict().items()}
    matrices = [np.ascontiguousarray(learned[f"{layer}.weight"].T) for layer in range(len(layers))]
    biases = [learned[f"{layer}.bias"] for layer in range(len(layers))]
    matrices[0] *= scale[:, None]  # the standardisation becomes part of the first layer
    biases[0] -= mean @ matrices[0]
    return Network(matrices, biases, kind_vectors.detach().numpy())
