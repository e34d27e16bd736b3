"""Ariadne as an indexer: a heading scores by its cosine to the document and by the neighbours' vote."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, batched, from_columns, top_columns
from meshtag.corpus.filters import sampled
from meshtag.corpus.labelled import label_matrix
from meshtag.mesh import Vocabulary
from meshtag.models.ariadne.cells import InvertedIndex, cosines, dots, quantise
from meshtag.models.ariadne.space import CHUNK, Space, SpaceOptions
from meshtag.models.ariadne.stages import stage
from meshtag.models.base import RANKING_DEPTH, ScoringModel, Task
from meshtag.models.options import Count, Fraction, Positive
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch

_FILE = "ariadne"
_BYTES_FOR_HEADINGS = 80  # of one training document
_DOCUMENT_COPIES = 4  # at the peak, while they are sorted into cells and written


@dataclass(frozen=True)
class AriadneOptions(SpaceOptions):
    neighbours: Count = 20
    sharpness: Positive = 4.0  # a neighbour's vote weighs cosine ** sharpness
    cosine_share: Fraction = 0.8  # of the score; the rest is the vote
    frequency_power: Fraction = (
        0.15  # a squared cosine is multiplied by the heading's frequency to this power
    )
    exact_up_to: Count = 30_000  # training documents; more are sorted into cells
    probes: Count = 32  # cells searched for each document


class Ariadne(ScoringModel):
    Options: ClassVar[type[Any]] = AriadneOptions

    def __init__(self, space: Space, documents: dict[str, Array], options: AriadneOptions) -> None:
        self.space, self.options = space, options
        self._documents = documents
        self.cells = InvertedIndex(documents["vectors"], documents["centres"], documents["starts"])
        self._width = len(space.heading_vectors)
        self._seen = np.flatnonzero(space.heading_vectors.any(axis=1))
        self._headings = quantise(space.heading_vectors[self._seen]).astype(np.float32)
        indices = documents["indices"]
        self._labels = csr_array(
            (np.ones(len(indices), np.int8), indices, documents["indptr"]),
            shape=(len(self.cells.vectors), self._width),
        )
        records = np.maximum(np.bincount(indices, minlength=self._width)[self._seen], 1)
        self._priors = ((records / len(self.cells.vectors)) ** options.frequency_power).astype(np.float32)

    @classmethod
    def train(cls, task: Task, options: AriadneOptions) -> Self:
        space = Space.learn(task, options)
        return cls(space, stage(task.workspace, "documents", lambda: _place(task, space, options)), options)

    def scores(self, batch: Batch) -> csr_array:
        options = self.options
        queries = quantise(self.space.documents(batch))
        closeness = cosines(dots(queries, self._headings), options.dimensions) ** 2 * self._priors
        votes = self._votes(queries)[:, self._seen].toarray()
        mixed = options.cosine_share * closeness + (1 - options.cosine_share) * votes
        columns, values = top_columns(np.minimum(mixed, 1, dtype=np.float32), RANKING_DEPTH)
        return from_columns(self._seen[columns], values, self._width)

    def _votes(self, queries: Array) -> csr_array:
        """The share of each query's neighbours, by weight, that have each descriptor."""
        places, similarity = self.cells.search(queries, self.options.neighbours, self.options.probes)
        weights = (similarity / np.maximum(similarity[:, :1], 1e-9)) ** self.options.sharpness
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
        voters = np.arange(places.size).reshape(places.shape)
        return from_columns(voters, weights, places.size) @ self._labels[places.ravel()]

    def save(self, folder: Path) -> None:
        save_arrays(folder, _FILE, self.space.arrays() | self._documents)

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: AriadneOptions) -> Self:
        arrays = load_arrays(folder, _FILE)
        documents = {name: arrays[name] for name in ("vectors", "centres", "starts", "indices", "indptr")}
        return cls(Space.of(arrays), documents, options)


def _place(task: Task, space: Space, options: AriadneOptions) -> dict[str, Array]:
    """Embed the training documents, or as many as the budget holds, and sort them into cells."""
    spare = options.memory_gb * 1e9 - 2 * (space.word_vectors.nbytes + space.heading_vectors.nbytes)
    room = max(int(spare / _DOCUMENT_COPIES / (options.dimensions + _BYTES_FOR_HEADINGS)), 1)
    voters = sampled(task.corpus, room, options.seed)
    if voters is not task.corpus:
        task.progress.note(f"memory_gb={options.memory_gb:g} holds {room:,} records as neighbours: a sample")
    vectors, labels = [], []
    with task.progress.task("Placing documents") as advance:
        for chunk in batched(voters, CHUNK):
            vectors.append(quantise(space.documents(Batch(chunk))))
            labels.append(label_matrix(chunk, task.vocabulary).astype(np.int8))
            advance(len(chunk))
    cells, order = InvertedIndex.build(np.concatenate(vectors), options.exact_up_to, options.seed)
    ordered = vstack(labels, format="csr")[order]
    return vars(cells) | {"indices": ordered.indices, "indptr": ordered.indptr}
