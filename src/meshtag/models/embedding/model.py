"""The embedding at prediction time."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_columns, padded, sigmoid, top_columns
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, Task
from meshtag.models.descriptions import definitions
from meshtag.models.options import Count, Even, Positive, Whole
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.vectors import Vectors, coarse_steps, packed, unpacked
from meshtag.models.witness import Candidates, Features, Testimony
from meshtag.text import Batch
from meshtag.text.features import Counts, FeatureSpace
from meshtag.text.tokens import Tokens

SHARPNESS = 14.0  # a descriptor's logit is this times its cosine, plus its bias


@dataclass(frozen=True)
class EmbeddingOptions:
    dimensions: Even = 128
    features: Count = 48_000
    proposed: Count = 8000
    epochs: Count = 3
    learning_rate: Positive = 0.8
    records: Count = 500_000
    seed: Whole = 0


@dataclass(frozen=True)
class Embedding:
    Options: ClassVar = EmbeddingOptions

    space: FeatureSpace
    words: Array  # int8, features by dimensions
    word_scales: Array
    descriptors: Vectors
    biases: Array
    proposed: int  # only so many, the commonest, are compared with every text; any may be a candidate

    @classmethod
    def train(cls, task: Task, options: EmbeddingOptions) -> Self:
        from meshtag.models.embedding.fit import fit

        space, words, descriptors, biases = fit(task, options)
        steps, scales = coarse_steps(words)
        return cls(
            space,
            steps,
            (scales / scales.max()).astype(np.float16),
            Vectors.coarse(descriptors),
            biases.astype(np.float16),
            options.proposed,
        )

    def embed(self, counts: Counts) -> Vectors:
        tfidf = self.space.vectors(counts)
        factors = tfidf.data * self.word_scales[tfidf.indices]
        picker = csr_array(
            (factors, np.arange(tfidf.nnz, dtype=np.int32), tfidf.indptr), (tfidf.shape[0], tfidf.nnz)
        )
        return Vectors.of(picker @ self.words.take(tfidf.indices, axis=0).astype(np.float32))

    @cached_property
    def _commonest(self) -> tuple[Array, Vectors, Array]:
        """The numbers and vectors to propose, and every descriptor's bias on the scale of cosines."""
        numbers = np.sort(np.argsort(-self.biases, kind="stable")[: self.proposed])
        return numbers, self.descriptors.only(numbers), self.biases.astype(np.float32) / SHARPNESS

    def scores(self, batch: Batch) -> csr_array:
        return self.testify(batch, RANKING_DEPTH).scores

    def testify(self, batch: Batch, depth: int) -> Testimony:
        texts = self.embed(batch.counts)
        numbers, vectors, biases = self._commonest
        merits = texts.cosines(vectors)
        merits += biases[numbers]
        best, values = top_columns(merits, depth)
        tenth = values[:, :10][:, -1:]

        def describe(candidates: Candidates) -> Features:
            cosine = texts.chosen_cosines(self.descriptors, candidates.descriptors)
            return {"cosine": cosine, "behind_tenth": cosine + biases[candidates.descriptors] - tenth}

        scores = sigmoid(SHARPNESS * (values - tenth) - 1) * texts.steps.any(axis=1, keepdims=True)
        return Testimony(from_columns(numbers[best], scores, len(biases)), describe)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        added = self.embed(Counts.of(Tokens.of_terms(definitions(vocabulary)[len(self.biases) :])))
        return replace(
            self,
            descriptors=self.descriptors.joined(added),
            biases=padded(self.biases, len(vocabulary), np.quantile(self.biases, 0.1)),
        )

    def save(self, folder: Path) -> None:
        own = {"words": packed(self.words), "word_scales": self.word_scales, "biases": self.biases}
        save_arrays(folder, "embedding", own | self.space.arrays() | self.descriptors.arrays("descriptors"))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: EmbeddingOptions) -> Self:
        arrays = load_arrays(folder, "embedding")
        space, descriptors = FeatureSpace.from_arrays(arrays), Vectors.from_arrays(arrays, "descriptors")
        return cls(
            space,
            unpacked(arrays["words"]),
            arrays["word_scales"],
            descriptors,
            arrays["biases"],
            options.proposed,
        )
