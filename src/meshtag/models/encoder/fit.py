"""Fitting the maps that bring an encoder's vectors of citations near those of their headings."""

import numpy as np
import torch
from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.models.common.descent import descend, linear_decay, minimising
from meshtag.models.encoder.options import SHARPNESS, EncoderOptions
from meshtag.progress import Progress

_BATCH = 256
_RANDOM_NEGATIVES = 1000
_RATE = 1e-3
_POPULARITY = 0.7  # a descriptor's bias is this times the logarithm of its count


def fit_maps(
    texts: Array, definitions: Array, labels: csr_array, options: EncoderOptions, progress: Progress
) -> Array:
    """Start both maps at the principal components, and improve them by sampled softmax.

    The descriptors' frequencies are given to the softmax, so that the maps need not learn them.
    """
    torch.set_num_threads(1)
    rng = np.random.default_rng(options.seed)
    means = [texts.mean(axis=0), definitions.mean(axis=0)]
    spread = sum(np.cov(vectors.T, bias=True) for vectors in (texts, definitions))
    components = np.linalg.eigh(spread)[1][:, ::-1][:, : options.dimensions]
    maps = torch.tensor(
        np.stack([np.vstack([components, -mean @ components]) for mean in means]),
        dtype=torch.float32,
        requires_grad=True,
    )
    counts = labels.sum(axis=0)
    drawn = 1 - np.exp(-counts / len(texts) * _BATCH - _RANDOM_NEGATIVES / len(counts))
    offsets = torch.tensor(_POPULARITY * np.log(counts + 0.3) - np.log(drawn), dtype=torch.float32)

    def unit(vectors: Array, side: int) -> torch.Tensor:
        return torch.nn.functional.normalize(torch.from_numpy(vectors) @ maps[side, :-1] + maps[side, -1])

    def loss(rows: Array) -> torch.Tensor:
        own = labels[rows]
        columns = np.union1d(own.indices, rng.integers(len(counts), size=_RANDOM_NEGATIVES))
        logits = SHARPNESS * unit(texts[rows], 0) @ unit(definitions[columns], 1).T + offsets[columns]
        return torch.nn.functional.cross_entropy(logits, torch.from_numpy(own[:, columns].toarray()))

    order = np.concatenate([rng.permutation(len(texts)) for _ in range(options.epochs)])
    batches = np.array_split(order, max(1, len(order) // _BATCH))
    update, schedule = minimising(loss, torch.optim.Adam([maps])), linear_decay(_RATE, len(batches))
    descend(update, batches, schedule, progress, "Encoder's maps", range(len(batches)))
    return maps.detach().numpy()
