"""XML-CNN, as in Bhat 2019, section 4.1."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from torch import Tensor, nn

from meshtag.arrays import Array
from meshtag.neural.convolution import Convolution
from meshtag.neural.corpus import Corpus
from meshtag.neural.lexicon import Text
from meshtag.neural.model import NetworkModel
from meshtag.neural.objective import FlatNetwork, FlatObjective, Nodes
from meshtag.neural.options import XmlCnnOptions


class XmlCnnNetwork(FlatNetwork):
    def __init__(self, options: XmlCnnOptions, words: int, headings: int) -> None:
        super().__init__(words, options.dimensions)
        self.convolution = Convolution(options.dimensions, options.widths, options.filters, options.chunks)
        self.bottleneck = nn.Linear(self.convolution.size, options.bottleneck)
        self.dropout = nn.Dropout(options.dropout)
        self.output = nn.Linear(options.bottleneck, headings)

    def features(self, texts: Sequence[Text]) -> Tensor:
        pooled = self.convolution(texts[0], self.embedding)
        # Maxima are all positive, so Adam would move a unit's weights together until it answers the same
        # for every record. Centred inputs and tanh keep the units in use; rectified ones nearly all die.
        centred = pooled - pooled.mean(dim=1, keepdim=True)
        hidden: Tensor = self.dropout(self.bottleneck(self.dropout(centred)).tanh())  # records x bottleneck
        return hidden


class XmlCnn(NetworkModel):
    Options: ClassVar[type[Any]] = XmlCnnOptions

    @classmethod
    def build(cls, options: XmlCnnOptions, words: int, tables: Mapping[str, Array]) -> XmlCnnNetwork:
        return XmlCnnNetwork(options, words, len(tables["descriptors"]))

    @classmethod
    def objective(cls, network: FlatNetwork, corpus: Corpus, options: Any) -> FlatObjective:
        return FlatObjective(network, corpus, options, Nodes.flat(corpus.headings))
