"""The linear model at prediction time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_columns, padded, sigmoid, top_columns
from meshtag.citation import Evidence, WeightedWords
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, Task
from meshtag.models.options import Count, Positive, Whole
from meshtag.models.postings import Postings
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.witness import Candidates, Features, Testimony
from meshtag.text import Batch
from meshtag.text.features import FeatureSpace, occurrences

NEVER = -3.0  # the bias of a label without a positive record
_EXPLAINING_WORDS = 5
_SHARPNESS = 3.0  # makes the logistic of a margin roughly a probability


@dataclass(frozen=True)
class LinearOptions:
    cost: Positive = 2.0
    features: Count = 200_000
    weights: Count = 1_500_000
    memory_gb: Positive = 8.0
    seed: Whole = 0


@dataclass(frozen=True)
class Classifiers:
    """Weights, features by labels, and biases."""

    weights: Postings
    biases: Array

    @classmethod
    def never(cls, features: int, labels: int) -> Self:
        weights = Postings.of(csr_array((max(features, 1), labels), dtype=np.float32))
        return cls(weights, np.full(labels, NEVER, np.float32))

    def margins(self, vectors: csr_array) -> Array:
        margins: Array = self.weights.gathered(vectors).toarray()
        margins += self.biases
        return margins

    def arrays(self, name: str) -> dict[str, Array]:
        return self.weights.arrays(name) | {f"{name}.biases": self.biases.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls(Postings.from_arrays(arrays, name), arrays[f"{name}.biases"].astype(np.float32))


@dataclass(frozen=True)
class Linear:
    Options: ClassVar = LinearOptions

    space: FeatureSpace
    classifiers: Classifiers

    @classmethod
    def train(cls, task: Task, options: LinearOptions) -> Self:
        from meshtag.models.linear.fit import fit_classifiers
        from meshtag.models.prepared import Prepared

        corpus = Prepared.of(task)
        space = corpus.frequencies().space(options.features, min_stem=2, min_pair=4)
        return cls(
            space, fit_classifiers(task, corpus, space, Prepared.labels, options, "Linear classifiers")
        )

    def scores(self, batch: Batch) -> csr_array:
        return self.testify(batch, RANKING_DEPTH).scores

    def testify(self, batch: Batch, depth: int) -> Testimony:
        vectors = self.space.vectors(batch.counts)
        biases = self.classifiers.biases
        margins = self.classifiers.margins(vectors)
        best, values = top_columns(margins, depth)
        meaningful = (np.diff(vectors.indptr) > 0)[:, None] & (biases[best] > NEVER)

        def describe(candidates: Candidates) -> Features:
            margin, bias = candidates.pick(margins), biases[candidates.descriptors]
            return {
                "margin": np.maximum(margin, -1.5),
                "words": margin - bias,
                "behind_tenth": np.maximum(margin - values[:, :10][:, -1:], -1),
            }

        scores = from_columns(best, sigmoid(_SHARPNESS * values) * meaningful, len(biases))
        return Testimony(scores, describe, partial(self._explain, batch, vectors))

    def _explain(self, batch: Batch, vectors: csr_array, row: int, descriptor: int) -> Evidence:
        own = slice(*vectors.indptr[row : row + 2])
        features = vectors.indices[own]
        terms = vectors.data[own] * self.classifiers.weights.column(descriptor, features)
        keys, places = occurrences(batch.tokens.of_row(row))
        words: dict[tuple[str, int, int, str], float] = {}
        for best in np.argsort(-terms, kind="stable")[:_EXPLAINING_WORDS]:
            if terms[best] > 0:
                key = self.space.keys[features[best]]
                start = int(batch.tokens.bounds[2 * row] + places[keys == key].min())
                quoted = batch.quote(start, start + 1 + int(key & 1))
                # The words of an abbreviation's long form share one place in the text.
                words[quoted] = words.get(quoted, 0) + float(terms[best])
        heaviest = sorted(words.items(), key=lambda item: -item[1])
        return Evidence(words=tuple(WeightedWords(*quoted, round(weight, 4)) for quoted, weight in heaviest))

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
