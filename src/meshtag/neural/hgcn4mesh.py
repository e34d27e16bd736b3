"""HGCN4MeSH, of Yu, Li and Yang 2020."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from scipy.sparse import eye_array
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, leaky_relu, scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from meshtag.arrays import Array, from_rows
from meshtag.neural.corpus import Corpus
from meshtag.neural.graph import WeightedMeans, implications, row_means
from meshtag.neural.lexicon import Text
from meshtag.neural.memory import check_attention
from meshtag.neural.model import NetworkModel
from meshtag.neural.objective import Network, Objective
from meshtag.neural.options import HgcnOptions
from meshtag.neural.records import Examples
from meshtag.neural.recurrent import BiGru
from meshtag.neural.shortlist import Proposer, draw

NEGATIVE_SLOPE = 0.2


class Field(NamedTuple):
    states: Tensor  # records x places x 2 dimensions
    mask: Tensor  # records x places


def mean_state(fields: Sequence[Field]) -> Tensor:
    """The context of a heading that attends to all words alike."""
    means = [(mask / mask.sum(dim=1, keepdim=True))[:, None] @ states for states, mask in fields]
    return torch.cat(means, dim=1).sum(dim=1)


def attend(fields: Sequence[Field], queries: Tensor, weights: Tensor) -> Tensor:
    """Logits, records x headings. The headings' vectors are each record's own, or shared by all."""
    queries = queries.expand(len(fields[0].states), -1, -1)[:, None]
    first, *others = (
        scaled_dot_product_attention(queries, states[:, None], states[:, None], mask[:, None, None], scale=1)
        for states, mask in fields
    )
    return (sum(others, first)[:, 0] * weights).sum(dim=2)


class HgcnNetwork(Network):
    def __init__(self, options: HgcnOptions, words: int, tables: Mapping[str, Array]) -> None:
        super().__init__(words, options.dimensions)
        size, headings = options.dimensions, len(tables["descriptors"])
        self.options = options
        self.dropout = nn.Dropout(options.dropout)
        self.encoder = BiGru(size, options.gru_layers, options.dropout)
        self.names, self.graph = WeightedMeans("names", tables), WeightedMeans("graph", tables)
        self.gcn = nn.ModuleList(nn.Linear(size, size, bias=False) for _ in range(options.gcn_layers))
        # A heading's row of the output layer is `offsets + tie * its vector`, which a rare heading can use.
        self.offsets = nn.Parameter(torch.zeros(headings, 2 * size))
        self.tie = nn.Parameter(torch.full((2 * size,), 0.1))
        self.bias = nn.Parameter(torch.zeros(headings))
        self.proposer = Proposer(2 * size, words, headings) if options.attention == "shortlist" else None

    def start_from(self, prior_logits: Tensor) -> None:
        self.bias.data.copy_(prior_logits)
        if self.proposer is not None:
            self.proposer.output.bias.data.copy_(prior_logits)

    def encode(self, texts: Sequence[Text]) -> list[Field]:
        return [Field(self.encoder(self.dropout(self.embedding(t.words)), t.lengths), t.mask) for t in texts]

    def heading_vectors(self) -> Tensor:
        """Headings x 2 dimensions: the GCN's output, then the name's mean word vector."""
        named = hidden = self.names(self.embedding.weight)
        for layer in self.gcn:
            hidden = leaky_relu(layer(self.graph(hidden)), NEGATIVE_SLOPE)
        return torch.cat([hidden, named], dim=1)

    def all_logits(self, fields: Sequence[Field]) -> Tensor:
        vectors = self.heading_vectors()
        weights = self.offsets + self.tie * vectors
        if self.options.attention == "none":
            return mean_state(fields) @ weights.T + self.bias
        # Each chunk is computed again in the backward pass, so that only one is in memory at a time.
        chunks = zip(*(torch.split(table, self.options.chunk) for table in (vectors, weights)), strict=True)
        parts = [
            checkpoint(attend, fields, *chunk, use_reentrant=False)
            if self.training
            else attend(fields, *chunk)
            for chunk in chunks
        ]
        return torch.cat(parts, dim=1) + self.bias

    def logits_at(self, fields: Sequence[Field], columns: Tensor) -> Tensor:
        """What `all_logits` gives in each record's `columns`."""
        vectors = self.heading_vectors()
        queries, weights = (
            table.index_select(0, columns.flatten()).view(*columns.shape, -1)
            for table in (vectors, self.offsets + self.tie * vectors)
        )
        return attend(fields, queries, weights) + self.bias.expand(len(columns), -1).gather(1, columns)

    def forward(self, texts: Sequence[Text]) -> Tensor:
        fields = self.encode(texts)
        if self.proposer is None:
            return self.all_logits(fields)
        proposed = self.proposer(mean_state(fields), texts, self.names)
        columns = proposed.topk(min(self.options.candidates, len(self.bias))).indices
        return torch.full_like(proposed, -torch.inf).scatter(1, columns, self.logits_at(fields, columns))


class HgcnObjective(Objective):
    network: HgcnNetwork

    def __init__(self, network: HgcnNetwork, corpus: Corpus) -> None:
        super().__init__()
        self.network = network
        self.outputs = eye_array(corpus.width, corpus.headings, dtype=np.float32, format="csr")
        self.total_weight = corpus.headings

    def forward(self, examples: Examples) -> Tensor:
        network, options = self.network, self.network.options
        fields, targets = network.encode(examples.texts), examples.targets(self.outputs.shape[1])
        if network.proposer is None:
            return _cross_entropy(network.all_logits(fields), targets)
        proposed = network.proposer(mean_state(fields), examples.texts, network.names)
        negatives = options.shortlist if self.training else options.candidates
        columns, weights = draw(proposed, targets, negatives, at_random=self.training)
        loss = _cross_entropy(network.logits_at(fields, columns), targets.gather(1, columns), weights)
        return loss + _cross_entropy(proposed, targets) if self.training else loss


def _cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor | None = None) -> Tensor:
    return binary_cross_entropy_with_logits(logits.float(), targets, weights, reduction="sum")


class Hgcn4Mesh(NetworkModel):
    Options: ClassVar[type[Any]] = HgcnOptions

    @classmethod
    def check_memory(cls, corpus: Corpus, options: HgcnOptions, device: torch.device) -> None:
        check_attention(corpus, options, device)

    @classmethod
    def lay_out(cls, corpus: Corpus, options: HgcnOptions) -> dict[str, Array]:
        if options.gcn_layers and corpus.counts.max() <= options.frequent:
            corpus.task.progress.note(
                f"warning: no heading is on more than frequent={options.frequent} records: the graph is empty"
            )
        blocks = (labels[:, : corpus.headings] for labels in corpus.train.label_blocks())
        graph = implications(blocks, corpus.counts, options.frequent, options.tau)
        names = from_rows(map(corpus.lexicon.encode_name, corpus.names), len(corpus.lexicon))
        return row_means("graph", graph) | row_means("names", names)

    @classmethod
    def build(cls, options: HgcnOptions, words: int, tables: Mapping[str, Array]) -> HgcnNetwork:
        return HgcnNetwork(options, words, tables)

    @classmethod
    def objective(cls, network: HgcnNetwork, corpus: Corpus, options: HgcnOptions) -> HgcnObjective:
        return HgcnObjective(network, corpus)
