"""The embedding at prediction time."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from meshtag.arrays import Array, from_columns, padded, sigmoid, weighted_sums
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.descriptions import definitions
from meshtag.models.common.quantised_vectors import (
    QuantisedVectors,
    VectorSearch,
    coarse_steps,
    packed,
    unpacked,
)
from meshtag.models.embedding.options import SHARPNESS, EmbeddingOptions
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.features import Counts, FeatureSpace
from meshtag.text.tokens import TEXT_VERSION, Tokens


@dataclass(frozen=True, kw_only=True)
class EmbeddingPrediction(Prediction):
    texts: QuantisedVectors
    tenth: Array  # each record's tenth best sum of cosine and bias


@dataclass(frozen=True)
class Embedding(Model):
    Options: ClassVar = EmbeddingOptions
    capabilities: ClassVar = Capability.NEW_VOCABULARY | Capability.LABEL_VECTORS

    space: FeatureSpace
    words: Array  # int8, features by dimensions
    word_scales: Array
    descriptors: QuantisedVectors
    biases: Array
    proposed: int  # only so many, the commonest, are compared with every text; any may be a candidate
    text_version: int = TEXT_VERSION

    @classmethod
    def train(cls, task: Task, options: EmbeddingOptions) -> Self:
        from meshtag.models.embedding.fit import fit

        space, words, descriptors, biases = fit(task, options)
        steps, scales = coarse_steps(words)
        return cls(
            space,
            steps,
            (scales / scales.max()).astype(np.float16),
            QuantisedVectors.coarse(descriptors),
            biases.astype(np.float16),
            options.proposed,
        )

    def embed(self, counts: Counts) -> QuantisedVectors:
        tfidf = self.space.vectors(counts)
        tfidf.data *= self.word_scales[tfidf.indices]
        return QuantisedVectors.of(weighted_sums(tfidf, self.words))

    @cached_property
    def _commonest(self) -> tuple[Array, VectorSearch, Array]:
        """The numbers and vectors to propose, and every descriptor's bias on the scale of cosines."""
        numbers = np.sort(np.argsort(-self.biases, kind="stable")[: self.proposed])
        biases = self.biases.astype(np.float32) / SHARPNESS
        return numbers, VectorSearch(self.descriptors.only(numbers), biases[numbers]), biases

    def predict(self, batch: Batch, depth: int) -> EmbeddingPrediction:
        texts = self.embed(batch.counts)
        numbers, search, biases = self._commonest
        best, values = search.nearest(texts, depth)
        tenth = values[:, :10][:, -1:]
        scores = sigmoid(SHARPNESS * (values - tenth) - 1) * texts.steps.any(axis=1, keepdims=True)
        return EmbeddingPrediction(
            scores=from_columns(numbers[best], scores, len(biases)), texts=texts, tenth=tenth
        )

    def features(self, batch: Batch, prediction: EmbeddingPrediction, candidates: Candidates) -> Features:
        cosine, biases = (
            prediction.texts.chosen_cosines(self.descriptors, candidates.labels),
            self._commonest[2],
        )
        return {"cosine": cosine, "behind_tenth": cosine + biases[candidates.labels] - prediction.tenth}

    def label_vectors(self) -> QuantisedVectors:
        return self.descriptors

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        added = self.embed(
            Counts.of(Tokens.of_terms(definitions(vocabulary)[len(self.biases) :], self.text_version))
        )
        return replace(
            self,
            descriptors=self.descriptors.joined(added),
            biases=padded(self.biases, len(vocabulary), np.quantile(self.biases, 0.1)),
        )

    def save(self, folder: Path) -> None:
        own = {"words": packed(self.words), "word_scales": self.word_scales, "biases": self.biases}
        own["text_version"] = np.array([self.text_version])
        save_arrays(folder, "embedding", own | self.space.arrays() | self.descriptors.arrays("descriptors"))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: EmbeddingOptions) -> Self:
        arrays = load_arrays(folder, "embedding")
        space, descriptors = (
            FeatureSpace.from_arrays(arrays),
            QuantisedVectors.from_arrays(arrays, "descriptors"),
        )
        return cls(
            space,
            unpacked(arrays["words"]),
            arrays["word_scales"],
            descriptors,
            arrays["biases"],
            options.proposed,
            int(arrays.get("text_version", [1])[0]),
        )
