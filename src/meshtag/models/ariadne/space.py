"""The shared space of words and headings.

With X the damped document-term matrix (headings count as terms) and R random signs, a term's vector is its
row of X'(XR): a random projection of its co-occurrences. The average of these vectors is then taken out of
each, and a term weighs the less, the closer it stood to that average. Whitening is an addition to the
published outline: without it, a few broad topics take up most of every cosine.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Self
from zlib import crc32

import msgspec
import numpy as np
from scipy.sparse import csr_array, hstack

from meshtag.arrays import Array, batched, row_of_entries
from meshtag.citation import Citation
from meshtag.corpus.labelled import label_matrix
from meshtag.errors import UsageError
from meshtag.models.ariadne.stages import stage
from meshtag.models.base import Task
from meshtag.models.options import Count, Fraction, Positive, Whole
from meshtag.text import Batch
from meshtag.text.features import TITLE_WEIGHT, Counts, DocumentFrequencies
from meshtag.text.tokens import BREAK

CHUNK = 2048  # records read at a time
_BYTES_PER_COUNTED_WORD = 200
_NOISE = 1e-5  # a direction with less than this share of the largest spread is rounding error
_TABLE_COPIES = 4  # of the terms' vectors, at the peak of training


@dataclass(frozen=True)
class SpaceOptions:
    dimensions: Annotated[int, msgspec.Meta(ge=2, le=4096)] = 256
    words: Count = 100_000  # the commonest are kept
    min_records: Count = 2  # that a word must occur in
    whitening: Fraction = 1.0
    memory_gb: Positive = 4.0
    seed: Whole = 0


def unit_rows(vectors: Array) -> Array:
    """Each row at length 1; a row of zeros stays so."""
    lengths = np.sqrt(np.square(vectors).sum(axis=1, keepdims=True))
    units: Array = vectors / np.where(lengths > 0, lengths, 1)
    return units


def _damped(batch: Batch) -> Counts:
    """1 + log(occurrences) of each word of each document. Stop words count too."""
    tokens = batch.tokens
    places = np.flatnonzero(tokens.flags & BREAK == 0)
    places = np.repeat(places, np.where(tokens.in_title[places], TITLE_WEIGHT, 1))
    pairs = tokens.word[places].astype(np.uint64) << np.uint64(32) | tokens.row[places].astype(np.uint64)
    pairs, occurrences = np.unique(pairs, return_counts=True)
    keys, rows = (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32).astype(np.int32)
    return Counts(keys, rows, (1 + np.log(occurrences)).astype(np.float32), len(batch))


@dataclass(frozen=True)
class WordTable:
    """The words that have a vector, as the sorted hashes that `Tokens.word` holds."""

    keys: Array

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Whether each key is known, and the numbers of those that are."""
        numbers = np.searchsorted(self.keys, keys)
        known = numbers < len(self)
        known[known] = self.keys[numbers[known]] == keys[known]
        return known, numbers[known]

    def counts(self, batch: Batch) -> csr_array:
        """Damped counts, documents by words."""
        found = _damped(batch)
        known, numbers = self.find(found.keys)
        return csr_array((found.weights[known], (found.rows[known], numbers)), shape=(len(batch), len(self)))


@dataclass(frozen=True)
class Space:
    """QuantisedVectors have length 1, or 0 for a descriptor that no training record has."""

    lexicon: WordTable
    word_vectors: Array
    word_weights: Array
    heading_vectors: Array

    @classmethod
    def learn(cls, task: Task, options: SpaceOptions) -> Self:
        """Read the corpus twice, a chunk at a time. Each pass is checkpointed in the task's workspace."""
        name = "-".join(str(getattr(options, field.name)) for field in fields(SpaceOptions))
        counted = stage(task.workspace, f"words-{name}", lambda: _count(task, options))
        lexicon = WordTable(counted["words"])
        _check_budget(len(lexicon) + len(task.vocabulary), options)
        arrays = stage(task.workspace, f"space-{name}", lambda: _project(task, lexicon, counted, options))
        return cls.of(arrays)

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(
            WordTable(arrays["words"]),
            arrays["word_vectors"].astype(np.float32),
            arrays["word_weights"],
            arrays["heading_vectors"].astype(np.float32),
        )

    def arrays(self) -> dict[str, Array]:
        return _stored(self.lexicon, self.word_vectors, self.word_weights, self.heading_vectors)

    def vectors_of(self, wanted: Iterable[str]) -> Array:
        """A row for each word, as `meshtag.text.words` spells it; zeros for one that has no vector."""
        known, numbers = self.lexicon.find(np.array([crc32(word.encode()) for word in wanted], np.uint32))
        vectors = np.zeros((len(known), self.word_vectors.shape[1]), np.float32)
        vectors[known] = self.word_vectors[numbers]
        return vectors

    def documents(self, batch: Batch) -> Array:
        """The weighted mean of each document's words, at length 1; zeros if it has no known word."""
        counts = self.lexicon.counts(batch)
        counts.data *= self.word_weights[counts.indices]
        return unit_rows(counts @ self.word_vectors)


def _stored(
    lexicon: WordTable, word_vectors: Array, weights: Array, heading_vectors: Array
) -> dict[str, Array]:
    return {
        "words": lexicon.keys,
        "word_vectors": word_vectors.astype(np.float16),
        "word_weights": weights.astype(np.float32),
        "heading_vectors": heading_vectors.astype(np.float16),
    }


def _check_budget(terms: int, options: SpaceOptions) -> None:
    needed = terms * options.dimensions * 4 * _TABLE_COPIES / 1e9
    if needed > options.memory_gb:
        raise UsageError(
            f"{terms:,} words and headings in {options.dimensions} dimensions do not fit in "
            f"memory_gb={options.memory_gb:g}; set memory_gb={needed * 1.05:.2g}, or fewer dimensions"
        )


def _count(task: Task, options: SpaceOptions) -> dict[str, Array]:
    """Choose the words, and count the records of each word and descriptor."""
    headings = np.zeros(len(task.vocabulary), np.int64)

    def parts() -> Iterator[Counts]:
        for chunk, labels in _chunks(task, "Counting words"):
            np.add.at(headings, labels.indices, 1)
            yield _damped(Batch(chunk))

    seen = DocumentFrequencies(parts(), max(int(options.memory_gb * 1e9 / _BYTES_PER_COUNTED_WORD), 1))
    commonest = np.sort(np.argsort(-seen.counts, kind="stable")[: options.words])
    kept = commonest[seen.counts[commonest] >= options.min_records]
    counts = np.concatenate([seen.counts[kept], headings])
    return {
        "words": seen.keys[kept],
        "records": counts.astype(np.float32),
        "rarity": np.log((seen.records + 1) / (counts + 0.5)).astype(np.float32),
    }


def _chunks(task: Task, description: str) -> Iterator[tuple[Sequence[Citation], csr_array]]:
    """The indexed citations with their headings, then the unlabelled ones with none."""
    with task.progress.task(description) as advance:
        for chunk in batched(task.corpus, CHUNK):
            yield chunk, label_matrix(chunk, task.vocabulary)
            advance(len(chunk))
        for chunk in batched(task.unlabelled, CHUNK):
            yield chunk, csr_array((len(chunk), len(task.vocabulary)), dtype=np.float32)
            advance(len(chunk))


def _project(
    task: Task, lexicon: WordTable, counted: Mapping[str, Array], options: SpaceOptions
) -> dict[str, Array]:
    rarity = counted["rarity"]
    shape = (len(rarity), options.dimensions)
    signs = np.random.default_rng(options.seed).integers(0, 2, shape, np.int8) * np.int8(2) - np.int8(1)
    vectors = np.zeros(shape, np.float32)
    for chunk, labels in _chunks(task, "Projecting co-occurrences"):
        terms = hstack([lexicon.counts(Batch(chunk)), labels], format="csr")
        terms.data *= rarity[terms.indices]
        terms.data /= np.sqrt(terms.power(2).sum(axis=1))[row_of_entries(terms)]
        used = np.unique(terms.indices)
        terms = terms[:, used]
        vectors[used] += terms.T @ (terms @ signs[used].astype(np.float32))
    vectors, weights = without_average(vectors)
    if options.whitening:
        vectors = whitened(vectors, counted["records"] * weights, options.whitening)
    size = len(lexicon)
    return _stored(lexicon, vectors[:size], weights[:size], vectors[size:])


def without_average(vectors: Array) -> tuple[Array, Array]:
    """Unit vectors at right angles to the average vector, and the weights 1 - cos(vector, average)."""
    average = unit_rows(vectors.mean(axis=0, keepdims=True))
    units = unit_rows(vectors)
    cosines = units @ average.T
    units -= cosines * average
    return unit_rows(units), np.maximum(1 - cosines.ravel(), 0)


def whitened(vectors: Array, importance: Array, strength: float) -> Array:
    """Shrink each principal axis by its spread ** `strength`, then bring the rows back to length 1."""
    spreads, axes = np.linalg.eigh((vectors.T @ (vectors * importance[:, None])).astype(np.float64))
    real = spreads > _NOISE * spreads.max()
    axes = axes[:, real]
    return unit_rows(vectors @ ((axes * spreads[real] ** (-strength / 2)) @ axes.T).astype(np.float32))
