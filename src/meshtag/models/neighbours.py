"""`neighbours`: the vote of the most similar training citations.

Search is pruned three ways, so that its cost hardly grows with the corpus: a citation is indexed by its
heaviest features only, a feature keeps the citations in which it weighs most, and a query uses its heaviest
features.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import top_entries
from meshtag.citation import Evidence
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.knn_labels import KnnLabels, KnnPrediction
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.options import Count
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.features import Counts, FeatureSpace


@dataclass(frozen=True)
class NeighboursOptions:
    voters: Count = 32
    records: Count = 4_000_000
    record_features: Count = 24
    feature_records: Count = 400
    query_features: Count = 40


@dataclass(frozen=True)
class Neighbours(Model):
    Options: ClassVar = NeighboursOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY

    options: NeighboursOptions
    space: FeatureSpace
    index: QuantisedMatrix  # features by records
    labels: KnnLabels

    @classmethod
    def train(cls, task: Task, options: NeighboursOptions) -> Self:

        corpus = TokenizedCorpus.of(task).heaviest(options.records)
        space = corpus.frequencies().space(1_000_000, min_stem=2, min_pair=5)
        vectors = []
        with task.progress.task("Indexing neighbours", len(corpus)) as advance:
            for shard in corpus.shards():
                vectors.append(top_entries(space.vectors(Counts.of(shard.tokens)), options.record_features))
                advance(len(shard.places))
        index = top_entries(vstack(vectors, format="csr").T.tocsr(), options.feature_records)
        used = np.flatnonzero(np.diff(index.indptr))
        return cls(
            options,
            space.only(used),
            QuantisedMatrix.of(index[used] if len(used) else index),
            KnnLabels.of(corpus),
        )

    def nearest(self, batch: Batch) -> csr_array:
        """Each record's similarity to its nearest training citations, stored nearest first."""
        queries = top_entries(self.space.vectors(batch.counts), self.options.query_features)
        return self.index.top_product(queries, self.options.voters)

    def predict(self, batch: Batch, depth: int) -> KnnPrediction:
        return self.labels.vote(self.nearest(batch), depth)

    def features(self, batch: Batch, prediction: KnnPrediction, candidates: Candidates) -> Features:
        return self.labels.features(prediction, candidates)

    def explain(self, batch: Batch, prediction: KnnPrediction, row: int, label: int) -> Evidence:
        return self.labels.explain(prediction, row, label)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        return replace(self, labels=self.labels.widened(len(vocabulary)))

    def save(self, folder: Path) -> None:
        save_arrays(
            folder, "neighbours", self.space.arrays() | self.index.arrays("index") | self.labels.arrays()
        )

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: NeighboursOptions) -> Self:
        arrays = load_arrays(folder, "neighbours")
        space, index = FeatureSpace.from_arrays(arrays), QuantisedMatrix.from_arrays(arrays, "index")
        return cls(options, space, index, KnnLabels.from_arrays(arrays, len(vocabulary)))
