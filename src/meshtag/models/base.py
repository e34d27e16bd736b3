"""What every method must offer."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from scipy.sparse import csr_array

from meshtag.citation import Citation
from meshtag.mesh import Vocabulary
from meshtag.progress import SILENT, Progress
from meshtag.text import Batch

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


class Model(Protocol):
    """A trained method. `Options` is a frozen dataclass whose fields all have defaults."""

    Options: ClassVar[type[Any]]

    @classmethod
    def train(cls, task: Task, options: Any) -> Self: ...

    def scores(self, batch: Batch) -> csr_array:
        """Float32 scores in (0, 1], citations by descriptors.

        A row depends on that citation's title and abstract alone. Several threads may call this at once.
        """

    def save(self, folder: Path) -> None:
        """Write the model's own files into an existing folder. Options and vocabulary are stored for it."""

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: Any) -> Self: ...
