"""The baseline that reads nothing: every citation with text gets the commonest training headings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_columns, top_columns
from meshtag.corpus.statistics import Statistics
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, ScoringModel, Task
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch


@dataclass(frozen=True)
class FrequencyOptions:
    pass


class Frequency(ScoringModel):
    """A heading's score is the share of training records that have it."""

    Options: ClassVar[type[Any]] = FrequencyOptions

    def __init__(self, shares: Array) -> None:
        self.shares = shares
        self._best = top_columns(shares[None], RANKING_DEPTH)

    @classmethod
    def train(cls, task: Task, options: FrequencyOptions) -> Self:
        statistics = Statistics.of(task.corpus)
        counts = np.array([statistics.headings[ui] for ui in task.vocabulary.uis], np.float32)
        return cls(counts / statistics.records)

    def scores(self, batch: Batch) -> csr_array:
        columns, values = (np.repeat(row, len(batch), axis=0) for row in self._best)
        has_text = np.array(
            [bool((t + a).strip()) for t, a in zip(batch.titles, batch.abstracts, strict=True)], bool
        )
        return from_columns(columns, values * has_text[:, None], len(self.shares))

    def save(self, folder: Path) -> None:
        save_arrays(folder, "frequency", {"shares": self.shares})

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: FrequencyOptions) -> Self:
        return cls(load_arrays(folder, "frequency")["shares"])
