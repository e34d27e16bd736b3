"""Scoring the supplementary concepts that a text mentions."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from safetensors.numpy import load, save
from scipy.sparse import csr_array

from meshtag.arrays import Array, find_sorted, ranges, top_entries
from meshtag.citation import Evidence
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.supplementary.features import Pairs, features
from meshtag.models.supplementary.index import labels_of
from meshtag.models.supplementary.lexicon import ConceptLexicon
from meshtag.models.supplementary.scorer import ConceptScorer
from meshtag.models.supplementary.statistics import ConceptStatistics
from meshtag.text import Batch

_LIKELY = 0.3  # a less probable concept is not quoted as evidence for its descriptors
_LEAST = 0.01  # a less probable concept is not reported, and proposes nothing


@dataclass(frozen=True)
class SupplementaryOptions:
    pass


@dataclass(frozen=True, kw_only=True)
class SupplementaryPrediction(Prediction):
    """`proposers` and `proposed` pair each reported concept, as a place in `pairs`, with its descriptors."""

    supplementary: csr_array
    pairs: Pairs
    probabilities: Array  # for each of the pairs
    proposers: Array
    proposed: Array


@dataclass(frozen=True)
class Supplementary(Model):
    Options: ClassVar = SupplementaryOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY

    vocabulary: Vocabulary
    lexicon: ConceptLexicon
    statistics: ConceptStatistics
    scorer: ConceptScorer
    promoted: tuple[int, ...] = ()  # concepts that have become descriptors since the lexicon was made

    @classmethod
    def train(cls, task: Task, options: SupplementaryOptions) -> "Supplementary":
        from meshtag.models.supplementary.fit import fit

        return fit(task)

    @cached_property
    def ignored(self) -> Array:
        """For each term's key, whether its mentions are passed over."""
        ignored = np.zeros(2 * len(self.lexicon.index.entries), bool)
        if self.promoted:
            ignored |= np.repeat(np.isin(labels_of(self.lexicon.index.entries), self.promoted), 2)
        ignored[self.statistics.common_words()] = True
        return ignored

    @cached_property
    def _mapping(self) -> csr_array:
        return self.vocabulary.supplementary.mapping(self.vocabulary.numbers, len(self.vocabulary))

    def predict(self, batch: Batch, depth: int) -> SupplementaryPrediction:
        pairs, mapping = Pairs.find(batch.tokens, self.lexicon, self.ignored), self._mapping
        probabilities = np.zeros(0, np.float32)
        if len(pairs):
            years = np.array([year or 0 for year in batch.years])
            evidence = features(pairs, years, self.lexicon, self.statistics)
            probabilities = self.scorer.probabilities(pairs, evidence)
        kept = np.flatnonzero(probabilities >= _LEAST)
        rows, concepts = pairs.rows[kept], pairs.concepts[kept]
        found = csr_array((probabilities[kept], (rows, concepts)), shape=(len(batch), mapping.shape[0]))
        sizes = mapping.indptr[concepts + 1] - mapping.indptr[concepts]
        proposers, proposed = np.repeat(kept, sizes), mapping.indices[ranges(mapping.indptr[concepts], sizes)]
        # A descriptor takes the probability of its likeliest concept.
        order = np.argsort(-probabilities[proposers], kind="stable")
        best = order[np.unique((pairs.rows[proposers] << 32 | proposed)[order], return_index=True)[1]]
        places = (pairs.rows[proposers[best]], proposed[best])
        scores = csr_array((probabilities[proposers[best]], places), shape=(len(batch), mapping.shape[1]))
        return SupplementaryPrediction(
            scores=top_entries(scores, depth),
            supplementary=top_entries(found, depth),
            pairs=pairs,
            probabilities=probabilities,
            proposers=proposers,
            proposed=proposed,
        )

    def features(self, batch: Batch, prediction: SupplementaryPrediction, candidates: Candidates) -> Features:
        pairs, proposers = prediction.pairs, prediction.proposers
        cells = candidates.cells(pairs.rows[proposers], prediction.proposed)
        probabilities = prediction.probabilities[proposers]
        in_title = batch.tokens.in_title[pairs.mentions.start[pairs.first[proposers]]]
        of_gene = self.lexicon.organisms[pairs.concepts[proposers]] > 0
        return {
            "concept_log_probability": candidates.scatter_max(cells, np.log(probabilities / _LEAST)),
            "concepts_expected": np.log1p(candidates.scatter_sum(cells, probabilities)),
            "concept_in_title": candidates.scatter_max(cells, probabilities * in_title),
            "concept_of_gene": candidates.scatter_max(cells, probabilities * of_gene),
        }

    def explain(self, batch: Batch, prediction: SupplementaryPrediction, row: int, label: int) -> Evidence:
        """The mentions of the likely concepts that map to a descriptor."""
        proposers = prediction.proposers[prediction.proposed == label]
        likely = prediction.probabilities[proposers] >= _LIKELY
        return _evidence(
            batch, prediction.pairs, proposers[likely & (prediction.pairs.rows[proposers] == row)]
        )

    def explain_supplementary(
        self, batch: Batch, prediction: SupplementaryPrediction, row: int, concept: int
    ) -> Evidence:
        pairs = prediction.pairs
        return _evidence(batch, pairs, np.flatnonzero((pairs.rows == row) & (pairs.concepts == concept)))

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        old, new = self.vocabulary.supplementary, vocabulary.supplementary
        if old.content == new.content:
            added = set(vocabulary.names).difference(self.vocabulary.names)
            promoted = {number for number in map(new.resolve, added) if number is not None}
            return replace(self, vocabulary=vocabulary, promoted=tuple(promoted.union(self.promoted)))
        lexicon = ConceptLexicon.of(vocabulary)
        numbers, found = find_sorted(new.codes, old.codes)
        statistics = self.statistics.renumbered(
            self.lexicon.index, lexicon.index, np.where(found, numbers, -1)
        )
        return replace(self, vocabulary=vocabulary, lexicon=lexicon, statistics=statistics, promoted=())

    def save(self, folder: Path) -> None:
        """The hashes are stored as they are. All else is mostly zeros, and is compressed."""
        arrays = self.lexicon.arrays() | self.statistics.arrays() | self.scorer.arrays()
        arrays["promoted"] = np.array(self.promoted, np.int32)
        entries = arrays.pop("entries")
        rest = zlib.compress(save({name: np.ascontiguousarray(array) for name, array in arrays.items()}))
        save_arrays(folder, "supplementary", {"entries": entries, "rest": np.frombuffer(rest, np.uint8)})

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: SupplementaryOptions) -> Self:
        arrays = load_arrays(folder, "supplementary")
        arrays |= load(zlib.decompress(arrays.pop("rest").data))
        if len(arrays["organisms"]) != len(vocabulary.supplementary):
            raise ValueError("the vocabulary has other supplementary concepts than the model")
        return cls(
            vocabulary,
            ConceptLexicon.from_arrays(arrays),
            ConceptStatistics.from_arrays(arrays),
            ConceptScorer.from_arrays(arrays),
            tuple(arrays["promoted"].tolist()),
        )


def _evidence(batch: Batch, pairs: Pairs, chosen: Array) -> Evidence:
    mentions = pairs.mentions[np.flatnonzero(np.isin(pairs.of_mention, chosen))]
    order = np.lexsort((-mentions.end, mentions.start))
    return Evidence(matches=batch.matches(mentions.start[order], mentions.end[order]))
