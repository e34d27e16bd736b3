"""What every method must offer, and what it may declare beyond that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, top_entries
from meshtag.citation import Citation, Evidence, Qualifier
from meshtag.mesh import Vocabulary
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.quantised_vectors import QuantisedVectors
from meshtag.progress import SILENT, Progress
from meshtag.text import Batch
from meshtag.text.terms import Mentions

DEFAULT_PROFILE = "default"
RANKING_DEPTH = 100  # a model should score at least this many descriptors a citation, where it can
# Gives `function(shard, shared)` for each shard, in order.
ShardMapper = Callable[[Callable[[Any, Any], Any], Iterable[Any], Any], Iterator[Any]]


@dataclass(frozen=True)
class Task:
    """What a method learns from. Each collection can be iterated many times, always in the same order.

    Citations of `corpus` and `valid` have text and at least one heading, each with a UI of `vocabulary`.
    """

    corpus: Iterable[Citation]
    valid: Iterable[Citation]
    vocabulary: Vocabulary
    workspace: Path  # for checkpoints: it survives a killed run, for the same data and options only
    unlabelled: Iterable[Citation] = ()
    jobs: int = 1
    progress: Progress = SILENT
    map_shards: ShardMapper | None = None  # a cluster to use in place of `jobs` threads
    heading_sets: Iterable[Citation] = ()  # further indexed citations, of which only the headings are known


class Capability(Flag):
    """What a model can do beyond scoring descriptors. Each names the methods that the model overrides."""

    NONE = 0
    EXPLAIN = auto()  # `explain`, and `explain_supplementary` if it gives such concepts
    NEW_VOCABULARY = auto()  # `with_vocabulary`
    QUALIFIERS = auto()  # `annotate` and `commonest_qualifiers`
    LABEL_VECTORS = auto()  # `label_vectors`
    # These two say what the scores mean, for the stack's abstention.
    TERM_MATCHING = auto()  # a score stands for a MeSH term found in the text
    CLASSIFICATION = auto()  # a score is low unless the text's words speak for the descriptor


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """A model's output for a batch. A method adds, in a subclass, what its `features` and `explain` need."""

    scores: csr_array  # citations by descriptors, each row stored best first
    supplementary: csr_array | None = None  # the same for supplementary concepts
    mentions: Mentions | None = None  # of descriptors
    publication_types: list[list[str]] | None = None


@dataclass(frozen=True)
class Annotations:
    """The stars and qualifiers of some suggested headings, with an item for each."""

    major: list[bool]
    qualifiers: list[tuple[Qualifier, ...]]


class Model(ABC):
    """A trained method. `Options` is a frozen dataclass whose fields all have defaults.

    The four abstract methods make it work in every command, and as a candidate generator of the stack.
    A citation's results never depend on the rest of its batch, and several threads may predict at once.
    """

    Options: ClassVar[type[Any]]
    capabilities: ClassVar[Capability] = Capability.NONE

    @classmethod
    @abstractmethod
    def train(cls, task: Task, options: Any) -> Self: ...

    @abstractmethod
    def predict(self, batch: Batch, depth: int) -> Prediction:
        """Float32 scores in (0, 1] for each citation's best descriptors, about `depth` of them."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the model's own files into an existing folder. Options and vocabulary are stored for it."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: Any) -> Self: ...

    def scores(self, batch: Batch) -> csr_array:
        return self.predict(batch, RANKING_DEPTH).scores

    def predict_above(self, batch: Batch, depth: int, least: float) -> Prediction:
        """`predict`, for a caller that needs no score below `least`. The others must be the same."""
        return self.predict(batch, depth)

    def features(self, batch: Batch, prediction: Any, candidates: Candidates) -> Features:
        """Named features of the stack's candidates, beyond their score and rank in `prediction`."""
        return {}

    def explain(self, batch: Batch, prediction: Any, row: int, label: int) -> Evidence:
        return Evidence()

    def explain_supplementary(self, batch: Batch, prediction: Any, row: int, concept: int) -> Evidence:
        return Evidence()

    def annotate(self, prediction: Any, rows: Array, labels: Array, threshold: float) -> Annotations:
        """Stars and qualifiers for these headings. `threshold` is the model's own."""
        return Annotations([False] * len(rows), [()] * len(rows))

    def commonest_qualifiers(self) -> Array:
        """For each descriptor, the qualifier that it is likeliest to take whatever the text, or -1."""
        return np.zeros(0, np.intp)

    def label_vectors(self) -> QuantisedVectors | None:
        return None

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        """This model for a vocabulary that numbers the known descriptors alike, and may have more."""
        return self

    @property
    def profiles(self) -> tuple[str, ...]:
        return (DEFAULT_PROFILE,)

    def in_profile(self, profile: str) -> Self:
        """This model as it predicts in one of its `profiles`."""
        return self


class ScoringModel(Model):
    """A method that has nothing to give but a score matrix."""

    @abstractmethod
    def scores(self, batch: Batch) -> csr_array:
        """Float32 scores in (0, 1], citations by descriptors."""

    def predict(self, batch: Batch, depth: int) -> Prediction:
        return Prediction(scores=top_entries(self.scores(batch), depth))
