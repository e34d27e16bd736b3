"""The multichannel TextCNN that Yu, Li and Yang 2020 compare with: a channel each for title and abstract."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from meshtag.arrays import Array
from meshtag.neural.convolution import Convolution
from meshtag.neural.corpus import Corpus
from meshtag.neural.lexicon import Text
from meshtag.neural.model import NetworkModel
from meshtag.neural.objective import FlatNetwork, FlatObjective, Nodes
from meshtag.neural.options import TextCnnOptions


class TextCnnNetwork(FlatNetwork):
    def __init__(self, options: TextCnnOptions, words: int, headings: int) -> None:
        super().__init__(words, options.dimensions)
        self.title = Convolution(options.dimensions, options.widths, options.filters, chunks=1)
        self.abstract = Convolution(options.dimensions, options.widths, options.filters, chunks=1)
        self.dropout = nn.Dropout(options.dropout)
        self.output = nn.Linear(self.title.size + self.abstract.size, headings)

    def features(self, texts: Sequence[Text]) -> Tensor:
        title, abstract = texts
        channels = [self.title(title, self.embedding), self.abstract(abstract, self.embedding)]
        joined: Tensor = self.dropout(torch.cat(channels, dim=1))
        return joined


class TextCnn(NetworkModel):
    Options: ClassVar[type[Any]] = TextCnnOptions

    @classmethod
    def build(cls, options: TextCnnOptions, words: int, tables: Mapping[str, Array]) -> TextCnnNetwork:
        return TextCnnNetwork(options, words, len(tables["descriptors"]))

    @classmethod
    def objective(cls, network: FlatNetwork, corpus: Corpus, options: TextCnnOptions) -> FlatObjective:
        return FlatObjective(network, corpus, options, Nodes.flat(corpus.headings))
