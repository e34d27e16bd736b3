"""The linear model at prediction time."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_columns, padded, sigmoid
from meshtag.citation import Evidence
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.quantised_matrix import DenseProduct
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.common.word_evidence import word_evidence
from meshtag.models.linear.classifiers import NEVER, Classifiers
from meshtag.models.linear.options import LinearOptions
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.features import FeatureSpace

_SHARPNESS = 3.0  # makes the logistic of a margin roughly a probability


@dataclass(frozen=True, kw_only=True)
class LinearPrediction(Prediction):
    vectors: csr_array  # TF-IDF
    margins: DenseProduct  # records by descriptors
    tenth: Array  # each record's tenth best margin


@dataclass(frozen=True)
class Linear(Model):
    Options: ClassVar = LinearOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY | Capability.CLASSIFICATION

    space: FeatureSpace
    classifiers: Classifiers

    @classmethod
    def train(cls, task: Task, options: LinearOptions) -> Self:
        from meshtag.models.linear.fit import fit_classifiers

        corpus = TokenizedCorpus.of(task)
        space = corpus.frequencies().space(options.features, min_stem=2, min_pair=4)
        return cls(
            space, fit_classifiers(task, corpus, space, TokenizedCorpus.labels, options, "Linear classifiers")
        )

    def predict(self, batch: Batch, depth: int) -> LinearPrediction:
        vectors = self.space.vectors(batch.counts)
        biases = self.classifiers.biases
        margins = self.classifiers.weights.dense_product(vectors, biases)
        best, values = margins.top(depth)
        trained = (np.diff(vectors.indptr) > 0)[:, None] & (biases[best] > NEVER)
        scores = from_columns(best, sigmoid(_SHARPNESS * values) * trained, len(biases))
        return LinearPrediction(scores=scores, vectors=vectors, margins=margins, tenth=values[:, :10][:, -1:])

    def features(self, batch: Batch, prediction: LinearPrediction, candidates: Candidates) -> Features:
        margin, bias = prediction.margins.at(candidates.labels), self.classifiers.biases[candidates.labels]
        return {
            "margin": np.maximum(margin, -1.5),
            "words": margin - bias,
            "behind_tenth": np.maximum(margin - prediction.tenth, -1),
        }

    def explain(self, batch: Batch, prediction: LinearPrediction, row: int, label: int) -> Evidence:
        vectors = prediction.vectors
        own = slice(*vectors.indptr[row : row + 2])
        features = vectors.indices[own]
        terms = vectors.data[own] * self.classifiers.weights.column(label, features)
        return word_evidence(batch, row, self.space.keys[features], terms)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        weights, biases = self.classifiers.weights, self.classifiers.biases
        width = len(vocabulary)
        return type(self)(
            self.space,
            Classifiers(weights.resized(weights.steps.shape[0], width), padded(biases, width, NEVER)),
        )

    def save(self, folder: Path) -> None:
        save_arrays(folder, "linear", self.space.arrays() | self.classifiers.arrays("weights"))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: LinearOptions) -> Self:
        arrays = load_arrays(folder, "linear")
        return cls(FeatureSpace.from_arrays(arrays), Classifiers.from_arrays(arrays, "weights"))
