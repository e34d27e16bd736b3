"""Convolution along the words, and max pooling in chunks."""

import math
from collections.abc import Sequence
from itertools import islice

import torch
from torch import Tensor, nn

from meshtag.neural.lexicon import PADDING, Text


def pool_chunks(values: Tensor, lengths: Tensor, chunks: int) -> Tensor:
    """The maxima of equal parts of each record's own length, so that padding never counts.

    Takes records x places x features and gives records x chunks x features.
    """
    records, places, features = values.shape
    device = values.device
    bounds = torch.arange(chunks + 1, device=device) * lengths[:, None]
    first, last = bounds[:, :-1] // chunks, (bounds[:, 1:] - 1) // chunks
    reach = torch.arange(places // chunks + 2, device=device)
    within = torch.minimum(first[..., None] + reach, last[..., None])  # a short chunk repeats its last place
    rows = within + places * torch.arange(records, device=device)[:, None, None]
    flat = values.reshape(-1, features)
    with torch.no_grad():
        candidates = flat.index_select(0, rows.flatten()).view(records * chunks, 1, len(reach), features)
        # Pooling a channels-last image is torch's only vectorised arg max on a CPU.
        _, winners = nn.functional.max_pool2d(
            candidates.permute(0, 3, 1, 2), (1, len(reach)), return_indices=True
        )
        chosen = rows.view(records * chunks, -1).gather(1, winners.view(records * chunks, features))
    return flat.gather(0, chosen).view(records, chunks, features)


class Convolution(nn.Module):
    """Filters of several widths, pooled and rectified. A window starts at every word; zeros follow the last.

    Each distinct word of a batch meets the filters once, and a window then sums its words' products. That
    equals `Conv1d`, with about a quarter of the arithmetic on abstracts.
    """

    def __init__(self, dimensions: int, widths: Sequence[int], filters: int, chunks: int) -> None:
        super().__init__()
        self.widths, self.chunks = widths, chunks
        self.size = len(widths) * filters * chunks
        taps = [
            torch.randn(width, dimensions, filters) / math.sqrt(3 * width * dimensions) for width in widths
        ]
        self.taps = nn.Parameter(torch.cat(taps))
        self.bias = nn.Parameter(torch.zeros(len(widths) * filters))

    def forward(self, text: Text, embedding: nn.Embedding) -> Tensor:
        """Records x `size`."""
        records, places = text.words.shape
        overhang = max(self.widths) - 1
        padded = nn.functional.pad(text.words, (0, overhang), value=PADDING)
        distinct, inverse = torch.unique(padded, return_inverse=True)
        vectors = embedding(distinct).expand(len(self.taps), -1, -1)
        products = iter(torch.bmm(vectors, self.taps).unbind())  # each: distinct words x filters
        shifted = [inverse[:, shift : shift + places].flatten() for shift in range(overhang + 1)]
        pooled = []
        for width in self.widths:
            windows = next(products).index_select(0, shifted[0])
            for shift, product in enumerate(islice(products, width - 1), 1):
                windows += product.index_select(0, shifted[shift])
            pooled.append(pool_chunks(windows.view(records, places, -1), text.lengths, self.chunks))
        return (torch.cat(pooled, dim=2) + self.bias).relu().flatten(1)
