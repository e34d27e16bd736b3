"""The hybrid co-occurrence graph of HGCN4MeSH, and sparse matrices inside a network."""

from collections.abc import Iterable, Mapping

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from meshtag.arrays import Array, row_of_entries


def implications(blocks: Iterable[csr_array], counts: Array, frequent: int, tau: float) -> csr_array:
    """Receivers x senders: P(sender | receiver), where that exceeds `tau`.

    Only headings on more than `frequent` records send. Every heading receives, from the frequent headings
    that it implies: Mice implies Animals, so Mice hears Animals at full weight, but Animals hears Mice only
    as far as animal studies are about mice. `blocks` are records x headings; `counts` their column sums.
    """
    together = csr_array((len(counts), len(counts)), dtype=np.float64)
    for labels in blocks:
        together += labels.T @ (labels * (counts > frequent))
    together.data /= counts[row_of_entries(together)]
    together.data[together.data <= tau] = 0
    together.eliminate_zeros()
    return together


def row_means(name: str, matrix: csr_array) -> dict[str, Array]:
    """The tables of a `WeightedMeans`: `matrix` with each row scaled to a sum of 1."""
    return {
        f"{name}.columns": matrix.indices.astype(np.int64),
        f"{name}.starts": matrix.indptr[:-1].astype(np.int64),
        f"{name}.weights": (matrix.data / matrix.sum(axis=1)[row_of_entries(matrix)]).astype(np.float32),
    }


class WeightedMeans(nn.Module):
    """Multiplies by a fixed sparse matrix from the left."""

    columns: Tensor
    starts: Tensor
    weights: Tensor

    def __init__(self, name: str, tables: Mapping[str, Array]) -> None:
        super().__init__()
        for part in ("columns", "starts", "weights"):
            self.register_buffer(part, torch.tensor(tables[f"{name}.{part}"]), persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.embedding_bag(
            self.columns, rows.float(), self.starts, mode="sum", per_sample_weights=self.weights
        )
