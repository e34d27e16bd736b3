"""The networks' options. A default is the paper's wherever the paper gives one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from meshtag.models.options import Count, Fraction, Positive, Whole

Fields = Literal["separate", "joined", "title", "abstract"]
Layering = Literal["bottom-up", "top-down"]
Alpha = Literal["one", "decay", "frequency", "count-frequency"]
Dropout = Annotated[float, Meta(ge=0, lt=1)]


@dataclass(frozen=True)
class NetworkOptions:
    """What every network shares, with the values of Yu et al."""

    min_records: Count = 1
    vocabulary_size: Count = 50_000
    max_words: Count = 2048
    stop_words: bool = True
    dimensions: Count = 200
    word_vectors: Literal["ariadne", "random"] = "ariadne"
    dropout: Dropout = 0.2
    batch_size: Count = 32
    learning_rate: Positive = 5e-4
    schedule: Literal["constant", "linear"] = "constant"
    epochs: Count = 50
    patience: Count = 5
    min_delta: Fraction = 0.0
    seed: Whole = 0
    device: Literal["auto", "cpu", "cuda"] = "auto"
    memory_gb: Positive | None = None

    @property
    def fields(self) -> Fields:
        """How the title and the abstract reach the network."""
        return "separate"


@dataclass(frozen=True)
class TextCnnOptions(NetworkOptions):
    widths: tuple[Count, ...] = (3, 4, 5)
    filters: Count = 128
    qualifier_weight: Annotated[float, Meta(ge=0, le=1000)] = 0.0
    frequency_power: Fraction = 0.0

    def __post_init__(self) -> None:
        if not self.widths:
            raise ValueError("option widths: give at least one, as in widths=2,4,8")


@dataclass(frozen=True)
class XmlCnnOptions(TextCnnOptions):
    min_records: Count = 10
    dimensions: Count = 256
    dropout: Dropout = 0.5
    batch_size: Count = 64
    learning_rate: Positive = 1e-3
    min_delta: Fraction = 1e-4
    widths: tuple[Count, ...] = (2, 4, 8)
    filters: Count = 32
    chunks: Count = 32
    bottleneck: Count = 512

    @property
    def fields(self) -> Fields:
        return "joined"


@dataclass(frozen=True)
class HxmlCnnOptions(XmlCnnOptions):
    hierarchy: Literal["hac", "mesh", "kmeans"] = "hac"
    layers: Layering = "bottom-up"
    alpha: Alpha = "decay"
    branching: Annotated[int, Meta(ge=2)] = 8
    unused_nodes: bool = True


@dataclass(frozen=True)
class HgcnOptions(NetworkOptions):
    text: Fields = "separate"
    gru_layers: Count = 2
    gcn_layers: Whole = 1
    frequent: Whole = 1000
    tau: Fraction = 0.1
    attention: Literal["exact", "shortlist", "none"] = "exact"
    chunk: Count = 1024
    shortlist: Count = 128
    candidates: Count = 512

    @property
    def fields(self) -> Fields:
        return self.text
