"""`neighbours`: the vote of the most similar training citations.

Search is pruned three ways, so that its cost hardly grows with the corpus: a citation is indexed by its
heaviest features only, a feature keeps the citations in which it weighs most, and a query uses its heaviest
features.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, ranges, row_of_entries, top_entries
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, Task
from meshtag.models.options import Count
from meshtag.models.postings import Postings
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.witness import Candidates, Features, Testimony
from meshtag.text import Batch
from meshtag.text.features import Counts, FeatureSpace


@dataclass(frozen=True)
class NeighboursOptions:
    voters: Count = 24
    records: Count = 4_000_000
    record_features: Count = 24
    feature_records: Count = 400
    query_features: Count = 48


@dataclass(frozen=True)
class Neighbours:
    Options: ClassVar = NeighboursOptions

    options: NeighboursOptions
    space: FeatureSpace
    index: Postings  # features by records
    labels: csr_array  # records by descriptors
    weights: Array
    pmids: Array  # 0 for a record without one

    @classmethod
    def train(cls, task: Task, options: NeighboursOptions) -> Self:
        from meshtag.models.prepared import Prepared

        corpus = Prepared.of(task).heaviest(options.records)
        space = corpus.frequencies().space(1_000_000, min_stem=1, min_pair=3)
        vectors, pmids = [], []
        with task.progress.task("Indexing neighbours", len(corpus)) as advance:
            for shard in corpus.shards():
                vectors.append(top_entries(space.vectors(Counts.of(shard.tokens)), options.record_features))
                pmids.append(np.array([_pmid(citation.id) for citation in shard.citations()], np.uint32))
                advance(len(shard.places))
        index = top_entries(vstack(vectors, format="csr").T.tocsr(), options.feature_records)
        used = np.flatnonzero(np.diff(index.indptr))
        return cls(
            options,
            space.only(used),
            Postings.of(index[used] if len(used) else index),
            corpus.labels(),
            corpus.weights[corpus.chosen].astype(np.float16),
            np.concatenate(pmids),
        )

    def nearest(self, batch: Batch) -> csr_array:
        """Each record's similarity to its nearest training citations, stored nearest first."""
        queries = top_entries(self.space.vectors(batch.counts), self.options.query_features)
        return top_entries(self.index.product(queries), self.options.voters)

    def scores(self, batch: Batch) -> csr_array:
        return self.testify(batch, RANKING_DEPTH).scores

    def testify(self, batch: Batch, depth: int) -> Testimony:
        nearest = self.nearest(batch)
        rows, voters, similarity = row_of_entries(nearest), nearest.indices, nearest.data
        say = similarity**2 * self.weights[voters]
        say /= np.bincount(rows, say)[rows].astype(np.float32)
        votes = csr_array((say, voters, nearest.indptr), nearest.shape) @ self.labels
        np.minimum(votes.data, 1, out=votes.data)

        def describe(candidates: Candidates) -> Features:
            starts = self.labels.indptr[voters]
            sizes = self.labels.indptr[voters + 1] - starts
            voter = np.repeat(np.arange(len(voters)), sizes)
            cells = candidates.cells(rows[voter], self.labels.indices[ranges(starts, sizes)])
            return {
                "vote": np.sqrt(candidates.total(cells, say[voter])),
                "voters": np.log1p(candidates.total(cells)),
                "typical_voters": np.log1p(candidates.total(cells, (self.weights[voters] == 1)[voter])),
                "nearest_voter": candidates.most(cells, similarity[voter]),
                "mean_similarity": np.bincount(rows, similarity, len(batch))[:, None] / self.options.voters,
                "mean_headings": np.log1p(np.bincount(rows, say * sizes, len(batch)))[:, None],
            }

        return Testimony(top_entries(votes, depth), describe, nearest)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        labels = csr_array(
            (self.labels.data, self.labels.indices, self.labels.indptr), (len(self.pmids), len(vocabulary))
        )
        return type(self)(self.options, self.space, self.index, labels, self.weights, self.pmids)

    def save(self, folder: Path) -> None:
        arrays = self.space.arrays() | self.index.arrays("index") | {"weights": self.weights, "pmids": self.pmids}
        arrays["sizes"] = np.diff(self.labels.indptr).astype(np.uint16)
        arrays["labels"] = self.labels.indices.astype(np.min_scalar_type(self.labels.shape[1]))
        save_arrays(folder, "neighbours", arrays)

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: NeighboursOptions) -> Self:
        arrays = load_arrays(folder, "neighbours")
        columns = arrays["labels"].astype(np.int32)
        indptr = np.append(0, np.cumsum(arrays["sizes"])).astype(np.int32)
        labels = csr_array((np.ones(len(columns), np.float32), columns, indptr), (len(indptr) - 1, len(vocabulary)))
        index = Postings.from_arrays(arrays, "index")
        return cls(options, FeatureSpace.from_arrays(arrays), index, labels, arrays["weights"], arrays["pmids"])


def _pmid(identifier: str | None) -> int:
    return int(identifier) if identifier and identifier.isdecimal() and len(identifier) < 10 else 0
