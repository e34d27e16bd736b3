"""The encoder model at prediction time."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import msgspec
import numpy as np

from meshtag.arrays import Array, from_columns, sigmoid, top_columns, top_entries
from meshtag.citation import Evidence
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.descriptions import ENCODED_LENGTH, definitions
from meshtag.models.common.knn_labels import KnnLabels, KnnPrediction
from meshtag.models.common.quantised_vectors import QuantisedVectors
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.encoder.options import SHARPNESS, EncoderOptions
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.encoder import Encoder, EncoderSource
from meshtag.text.words import CHUNK, STOP_WORDS


@dataclass(frozen=True, kw_only=True)
class EncoderPrediction(Prediction):
    vote: KnnPrediction
    cosines: Array  # records by descriptors
    tenth: Array  # each record's tenth best cosine


@dataclass(frozen=True)
class EncoderModel(Model):
    Options: ClassVar = EncoderOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY

    options: EncoderOptions
    encoder: Encoder
    maps: Array  # for texts and for definitions; the last row of each is added
    descriptors: QuantisedVectors
    citations: QuantisedVectors
    knn: KnnLabels

    @classmethod
    def train(cls, task: Task, options: EncoderOptions) -> Self:
        from meshtag.models.encoder.fit import fit_maps

        corpus, encoder = TokenizedCorpus.of(task).varied(options.records), Encoder(options.source())
        with task.progress.task("Encoding", len(corpus) + len(task.vocabulary)) as advance:
            texts = encoder.encode_all(
                [_text(c.title, c.abstract, options) for c in corpus], options.length, task.jobs, advance
            )
            defined = encoder.encode_all(definitions(task.vocabulary), ENCODED_LENGTH, task.jobs, advance)
        knn = KnnLabels.of(corpus)
        maps = fit_maps(texts, defined, knn.labels, options, task.progress).astype(np.float16)
        return cls(
            options,
            encoder,
            maps,
            QuantisedVectors.coarse(_mapped(defined, maps[1])),
            QuantisedVectors.coarse(_mapped(texts, maps[0])),
            knn,
        )

    def predict(self, batch: Batch, depth: int) -> EncoderPrediction:
        pairs = zip(batch.titles, batch.abstracts, strict=True)
        encoded = self.encoder.encode_each(
            [_text(title, abstract, self.options) for title, abstract in pairs], self.options.length
        )
        has_words = np.bincount(batch.counts.rows, minlength=len(batch))[:, None] > 0
        texts = QuantisedVectors.of(_mapped(encoded, self.maps[0]) * has_words)
        cosines = texts.cosines(self.descriptors)
        best, values = top_columns(cosines, depth)
        tenth = values[:, :10][:, -1:]
        nearest, similarity = top_columns(texts.cosines(self.citations), self.options.voters)
        vote = self.knn.vote(from_columns(nearest, np.maximum(similarity, 0) ** 3, len(self.knn)), depth)
        direct = from_columns(best, sigmoid(SHARPNESS * (values - tenth) - 1) * has_words, cosines.shape[1])
        scores = top_entries((0.3 * direct + 0.7 * vote.scores).astype(np.float32), depth)
        return EncoderPrediction(scores=scores, vote=vote, cosines=cosines, tenth=tenth)

    def features(self, batch: Batch, prediction: EncoderPrediction, candidates: Candidates) -> Features:
        cosine = candidates.pick(prediction.cosines)
        own = {"cosine": cosine, "behind_tenth": cosine - prediction.tenth}
        return self.knn.features(prediction.vote, candidates) | own

    def explain(self, batch: Batch, prediction: EncoderPrediction, row: int, label: int) -> Evidence:
        return self.knn.explain(prediction.vote, row, label)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        added = self.encoder.encode_each(
            definitions(vocabulary)[len(self.descriptors.steps) :], ENCODED_LENGTH
        )
        descriptors = self.descriptors.joined(QuantisedVectors.of(_mapped(added, self.maps[1])))
        return replace(self, descriptors=descriptors, knn=self.knn.widened(len(vocabulary)))

    def save(self, folder: Path) -> None:
        (folder / "encoder.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.encoder.source)))
        vectors = self.descriptors.arrays("descriptors") | self.citations.arrays("citations")
        save_arrays(folder, "encoder", {"maps": self.maps} | vectors | self.knn.arrays())

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: EncoderOptions) -> Self:
        arrays = load_arrays(folder, "encoder")
        encoder = Encoder(msgspec.json.decode((folder / "encoder.json").read_bytes(), type=EncoderSource))
        descriptors, citations = (
            QuantisedVectors.from_arrays(arrays, name) for name in ("descriptors", "citations")
        )
        return cls(
            options,
            encoder,
            arrays["maps"],
            descriptors,
            citations,
            KnnLabels.from_arrays(arrays, len(vocabulary)),
        )


def _text(title: str, abstract: str, options: EncoderOptions) -> str:
    text = f"{title} {abstract}"
    if not options.condensed:
        return text
    words = dict.fromkeys(CHUNK.findall(text[: 40 * options.length].lower()))
    return " ".join(word for word in words if word not in STOP_WORDS and not word.isdigit())


def _mapped(encoded: Array, mapping: Array) -> Array:
    """In double precision, so that the rounding that depends on the batch is lost in the final cast."""
    exact = mapping.astype(np.float64)
    mapped: Array = (encoded.reshape(-1, len(exact) - 1) @ exact[:-1] + exact[-1]).astype(np.float32)
    return mapped
