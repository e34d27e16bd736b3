"""Fitting the label network: some of a record's headings are hidden, and predicted from the others."""

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array
from torch import nn
from torch.nn import functional

from meshtag.arrays import Array, row_of_entries
from meshtag.mesh import Vocabulary
from meshtag.models.common.descent import descend, linear_decay, minimising
from meshtag.models.common.quantised_vectors import coarse_steps
from meshtag.models.stack.label_network import LabelNetwork
from meshtag.progress import Progress

MOST_RECORDS = 1_000_000
LEAST_RECORDS = 1000
_DIMENSIONS, _HIDDEN = 96, 96
_BATCH, _EPOCHS, _WARM_UP = 1024, 9, 30
_RATE, _DECAY = 1.5e-2, 0.05
_SHOWN = 0.65  # of a record's headings
_NEGATIVES = 1500  # drawn for each batch
_INPUT_SCALE = 0.4
_ANCESTORS_SHARE = 1.0  # a heading's vectors are its own plus this times the mean of its ancestors'


def fit_label_network(sets: csr_array, vocabulary: Vocabulary, seed: int, progress: Progress) -> LabelNetwork:
    """`sets` is records by descriptors."""
    torch.set_num_threads(1)
    (records, width), rng = sets.shape, np.random.default_rng(seed)
    counts, ancestors = np.bincount(sets.indices, minlength=width), vocabulary.tree.ancestors
    means = ancestors.multiply(_ANCESTORS_SHARE / np.maximum(ancestors.sum(axis=1), 1)[:, None])
    family = (eye_array(width) + means).tocsr().astype(np.float32)
    biases = torch.tensor(np.log((counts + 0.5) / records), dtype=torch.float32)
    drawn = np.minimum(1, (counts + 1) ** 0.75 / ((counts + 1) ** 0.75).sum() * _NEGATIVES)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tables = [nn.Parameter(torch.randn(width, _DIMENSIONS) * spread) for spread in (0.05, 0.02)]
        hidden, back = nn.Linear(_DIMENSIONS, _HIDDEN), nn.Linear(_HIDDEN, _DIMENSIONS, bias=False)

    def summed(matrix: csr_array, table: torch.Tensor) -> torch.Tensor:
        columns, starts = (torch.from_numpy(own).long() for own in (matrix.indices, matrix.indptr[:-1]))
        return functional.embedding_bag(
            columns, table, starts, mode="sum", per_sample_weights=torch.from_numpy(matrix.data)
        )

    def loss(rows: Array) -> torch.Tensor:
        own = sets[rows]
        is_hidden = rng.random(own.nnz) > _SHOWN
        shown = csr_array((~is_hidden * np.float32(_INPUT_SCALE), own.indices, own.indptr), own.shape)
        sums = summed(shown @ family, tables[0])
        encoded = sums + back(hidden(sums).relu())
        positives, negatives = own.indices[is_hidden], np.flatnonzero(rng.random(width) < drawn)
        used, places = np.unique(np.append(positives, negatives), return_inverse=True)
        outputs = summed(family[used], tables[1]).index_select(0, torch.from_numpy(places))
        of_positives = encoded.index_select(0, torch.from_numpy(row_of_entries(own)[is_hidden]))
        right = (of_positives * outputs[: len(positives)]).sum(dim=1) + biases[positives]
        wrong = torch.addmm(biases[negatives], encoded, outputs[len(positives) :].T)
        assigned = own[:, negatives].tocoo()
        wrong[assigned.row, assigned.col] = -20
        of_wrong = functional.softplus(wrong) @ torch.from_numpy(1 / drawn[negatives]).float()
        return (functional.softplus(-right).sum() / (1 - _SHOWN) + of_wrong.sum()) / len(rows)

    order = np.concatenate([rng.permutation(records) for _ in range(_EPOCHS)])
    batches = np.array_split(order, max(len(order) // _BATCH, 1))
    optimiser = torch.optim.AdamW(
        [*tables, *hidden.parameters(), *back.parameters()], weight_decay=_DECAY, fused=True
    )
    schedule = linear_decay(_RATE, len(batches), _WARM_UP)
    descend(minimising(loss, optimiser), batches, schedule, progress, "Label network", range(len(batches)))

    (inputs, input_scales), (outputs, output_scales) = (
        coarse_steps(family @ table.detach().numpy()) for table in tables
    )
    layer = (own.detach().numpy() for own in (hidden.weight.T, hidden.bias, back.weight.T))
    return LabelNetwork(
        inputs, input_scales * np.float32(_INPUT_SCALE), outputs, output_scales, biases.numpy(), *layer
    )
