"""Choosing the few headings of a record for which attention is computed."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from meshtag.neural.graph import WeightedMeans
from meshtag.neural.lexicon import Text

MAX_WEIGHT = 32.0  # of a drawn negative: a little bias, for gradients without spikes
_NAME_SCALE = 4.0


class Proposer(nn.Module):
    """Cheap logits for all headings, from a record's mean state and the share of each name that it holds.

    It learns beside the network and sends it no gradient.
    """

    def __init__(self, size: int, words: int, headings: int) -> None:
        super().__init__()
        self.words = words
        self.output = nn.Linear(size, headings)
        self.name_weight = nn.Parameter(torch.ones(()))

    def forward(self, mean_state: Tensor, texts: Sequence[Text], names: WeightedMeans) -> Tensor:
        present = torch.zeros(self.words, len(mean_state), device=mean_state.device)
        for text in texts:
            present.scatter_(0, text.words.T, 1.0)
        named = names(present).T.square()
        logits: Tensor = self.output(mean_state.detach()).float() + _NAME_SCALE * self.name_weight * named
        return logits


@torch.no_grad()
def draw(proposed: Tensor, targets: Tensor, negatives: int, *, at_random: bool) -> tuple[Tensor, Tensor]:
    """Each record's true headings and at least `negatives` hard ones: their columns and loss weights.

    With `at_random` this is priority sampling: a heading is drawn with a probability in proportion to its
    proposed probability, and weighted by the inverse, so the loss estimates that over all headings.
    Taking only the hardest would teach the network that a rare heading, once seen, is always true.
    """
    size = negatives + int(targets.sum(dim=1).max())
    if size >= proposed.shape[1]:
        everything = torch.arange(proposed.shape[1], device=proposed.device)
        return everything.expand_as(proposed), torch.ones_like(proposed)
    probabilities = proposed.sigmoid().clamp_(min=1e-8).masked_fill_(targets > 0, torch.inf)
    priorities = probabilities / (1 - torch.rand_like(probabilities)) if at_random else probabilities
    first = priorities.topk(size + 1)
    columns = first.indices[:, :-1]
    return columns, (first.values[:, -1:] / probabilities.gather(1, columns)).clamp_(1, MAX_WEIGHT)
