"""A model's scores for its validation records, beside their true headings. Counts are calibrated on these."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, batched, from_rows, top_entries
from meshtag.citation import Citation
from meshtag.corpus.labelled import Labelled, label_matrix
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, Model
from meshtag.text import Batch

NAME = "validation_scores"  # of the file in a model folder
FORMAT_VERSION = 1
MOST_RECORDS = 5000
_FLOOR = 1 / 30  # of the model's threshold


def score_floor(threshold: float) -> float:
    """The lowest score that is worth counting, for a model with this threshold."""
    return threshold * _FLOOR


def at_least(scores: csr_array, floor: float) -> csr_array:
    """The entries that reach `floor`."""
    kept = scores.data >= np.float32(floor)
    indptr = np.append(0, np.cumsum(kept))[scores.indptr].astype(scores.indptr.dtype)
    return csr_array((scores.data[kept], scores.indices[kept], indptr), scores.shape)


@dataclass(frozen=True)
class ValidationScores:
    """Two matrices of records by `uis`. They hold no text and no identifier of a record."""

    uis: list[str]
    scores: csr_array
    labels: csr_array

    @classmethod
    def of(cls, model: Model, threshold: float, valid: Iterable[Citation], vocabulary: Vocabulary) -> Self:
        """From the first `MOST_RECORDS` indexed records of `valid`, none of which the model trained on."""
        citations = list(islice(Labelled(valid, vocabulary), MOST_RECORDS))
        batches = (top_entries(model.scores(Batch(batch)), RANKING_DEPTH) for batch in batched(citations, 64))
        scores = vstack(list(batches), format="csr")
        return cls.of_matrices(scores, label_matrix(citations, vocabulary), threshold, vocabulary)

    @classmethod
    def of_matrices(
        cls, scores: csr_array, labels: csr_array, threshold: float, vocabulary: Vocabulary
    ) -> Self:
        scores = at_least(scores, score_floor(threshold))
        used = np.union1d(scores.indices, labels.indices)
        return cls([vocabulary.uis[number] for number in used], scores[:, used], labels[:, used])

    def numbered_by(self, vocabulary: Vocabulary) -> tuple[csr_array, csr_array]:
        """The scores and the labels, with a column for each descriptor of `vocabulary`."""
        numbers = vocabulary.numbers
        moved = from_rows(([numbers[ui]] if ui in numbers else [] for ui in self.uis), len(vocabulary))
        return self.scores @ moved, self.labels @ moved

    def to_arrays(self) -> dict[str, Array]:
        column_type = np.uint16 if len(self.uis) < 2**16 else np.int32
        return {
            "format_version": np.array([FORMAT_VERSION], np.int32),
            "uis": np.frombuffer("\n".join(self.uis).encode(), np.uint8),
            "scores.data": self.scores.data.astype(np.float16),
            "scores.indices": self.scores.indices.astype(column_type),
            "scores.indptr": self.scores.indptr.astype(np.int32),
            "labels.indices": self.labels.indices.astype(column_type),
            "labels.indptr": self.labels.indptr.astype(np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self | None:
        """None for a newer version: the model itself is of use without them."""
        if arrays["format_version"][0] > FORMAT_VERSION:
            return None
        uis = arrays["uis"].tobytes().decode().split("\n")

        def matrix(name: str, data: Array) -> csr_array:
            indices, indptr = arrays[f"{name}.indices"].astype(np.int32), arrays[f"{name}.indptr"]
            found = csr_array((data.astype(np.float32), indices, indptr), (len(indptr) - 1, len(uis)))
            found.check_format()
            return found

        ones = np.ones(len(arrays["labels.indices"]))
        return cls(uis, matrix("scores", arrays["scores.data"]), matrix("labels", ones))
