"""`encoder`: a pretrained sentence encoder compares the text with descriptors and with training citations.

The encoder itself is not changed. Training fits two linear maps, for texts and for definitions, into one
small space in which a citation lies near its headings.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_columns, sigmoid, top_columns, top_entries
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, Task
from meshtag.models.descriptions import ENCODED_LENGTH, definitions
from meshtag.models.options import Count, Even, Whole
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.vectors import Vectors
from meshtag.models.voters import Voters
from meshtag.models.witness import Candidates, Features, Testimony
from meshtag.text import Batch
from meshtag.text.encoder import MINILM, Encoder, Source

SHARPNESS = 20.0


@dataclass(frozen=True)
class EncoderOptions:
    model: str = MINILM.name
    file: str | None = None
    revision: str | None = None
    length: Count = 160
    dimensions: Even = 128
    records: Count = 18_000
    voters: Count = 32
    epochs: Count = 8
    seed: Whole = 0

    def source(self) -> Source:
        if self.model == MINILM.name and self.file is None and self.revision is None:
            return MINILM
        return Source(self.model, self.file or "onnx/model.onnx", self.revision)


@dataclass(frozen=True)
class EncoderModel:
    Options: ClassVar = EncoderOptions

    options: EncoderOptions
    encoder: Encoder
    maps: Array  # for texts and for definitions; the last row of each is added
    descriptors: Vectors
    citations: Vectors
    voters: Voters

    @classmethod
    def train(cls, task: Task, options: EncoderOptions) -> Self:
        from meshtag.models.encoder_maps import fit_maps
        from meshtag.models.prepared import Prepared

        corpus, encoder = Prepared.of(task).varied(options.records), Encoder(options.source())
        with task.progress.task("Encoding", len(corpus) + len(task.vocabulary)) as advance:
            texts = encoder.encode_all(
                [f"{c.title} {c.abstract}" for c in corpus], options.length, task.jobs, advance
            )
            defined = encoder.encode_all(definitions(task.vocabulary), ENCODED_LENGTH, task.jobs, advance)
        voters = Voters.of(corpus)
        maps = fit_maps(texts, defined, voters.labels, options, task.progress).astype(np.float16)
        return cls(
            options,
            encoder,
            maps,
            Vectors.coarse(_mapped(defined, maps[1])),
            Vectors.coarse(_mapped(texts, maps[0])),
            voters,
        )

    def scores(self, batch: Batch) -> csr_array:
        return self.testify(batch, RANKING_DEPTH).scores

    def testify(self, batch: Batch, depth: int) -> Testimony:
        pairs = zip(batch.titles, batch.abstracts, strict=True)
        encoded = self.encoder.encode_each(
            [f"{title} {abstract}" for title, abstract in pairs], self.options.length
        )
        has_words = np.bincount(batch.counts.rows, minlength=len(batch))[:, None] > 0
        texts = Vectors.of(_mapped(encoded, self.maps[0]) * has_words)
        cosines = texts.cosines(self.descriptors)
        best, values = top_columns(cosines, depth)
        tenth = values[:, :10][:, -1:]
        nearest, similarity = top_columns(texts.cosines(self.citations), self.options.voters)
        vote = self.voters.testify(
            from_columns(nearest, np.maximum(similarity, 0) ** 3, len(self.voters)), depth
        )

        def describe(candidates: Candidates) -> Features:
            cosine = candidates.pick(cosines)
            return vote.describe(candidates) | {"cosine": cosine, "behind_tenth": cosine - tenth}

        direct = from_columns(best, sigmoid(SHARPNESS * (values - tenth) - 1) * has_words, cosines.shape[1])
        return Testimony(
            top_entries((0.3 * direct + 0.7 * vote.scores).astype(np.float32), depth), describe, vote.explain
        )

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        added = self.encoder.encode_each(
            definitions(vocabulary)[len(self.descriptors.steps) :], ENCODED_LENGTH
        )
        descriptors = self.descriptors.joined(Vectors.of(_mapped(added, self.maps[1])))
        return replace(self, descriptors=descriptors, voters=self.voters.widened(len(vocabulary)))

    def save(self, folder: Path) -> None:
        (folder / "encoder.json").write_bytes(msgspec.json.format(msgspec.json.encode(self.encoder.source)))
        vectors = self.descriptors.arrays("descriptors") | self.citations.arrays("citations")
        save_arrays(folder, "encoder", {"maps": self.maps} | vectors | self.voters.arrays())

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: EncoderOptions) -> Self:
        arrays = load_arrays(folder, "encoder")
        encoder = Encoder(msgspec.json.decode((folder / "encoder.json").read_bytes(), type=Source))
        descriptors, citations = (Vectors.from_arrays(arrays, name) for name in ("descriptors", "citations"))
        return cls(
            options,
            encoder,
            arrays["maps"],
            descriptors,
            citations,
            Voters.from_arrays(arrays, len(vocabulary)),
        )


def _mapped(encoded: Array, mapping: Array) -> Array:
    """In double precision, so that the rounding that depends on the batch is lost in the final cast."""
    exact = mapping.astype(np.float64)
    mapped: Array = (encoded.reshape(-1, len(exact) - 1) @ exact[:-1] + exact[-1]).astype(np.float32)
    return mapped
