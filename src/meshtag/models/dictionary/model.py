"""Scoring mentions of terms."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, find_sorted, padded, top_entries
from meshtag.citation import Evidence
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.dictionary.mention_features import mention_features
from meshtag.models.dictionary.scattered import ScatteredMentions, ScatteredTerms
from meshtag.models.dictionary.statistics import TermStatistics
from meshtag.models.dictionary.terms import ENTRY_TERM, NAME, SYNONYM, TermEntries
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.terms import Mentions, TermIndex
from meshtag.text.tokens import TEXT_VERSION


@dataclass(frozen=True)
class DictionaryOptions:
    pass


@dataclass(frozen=True, kw_only=True)
class DictionaryPrediction(Prediction):
    mentions: Mentions
    precision: Array  # of each mention's term
    scattered: ScatteredMentions


@dataclass(frozen=True)
class Dictionary(Model):
    Options: ClassVar = DictionaryOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY | Capability.TERM_MATCHING

    index: TermIndex
    origins: Array  # of each entry
    statistics: TermStatistics
    scattered: ScatteredTerms
    text_version: int = TEXT_VERSION

    @classmethod
    def train(cls, task: Task, options: DictionaryOptions) -> Self:
        corpus, terms = TokenizedCorpus.of(task), TermEntries.of(task.vocabulary, TEXT_VERSION)
        statistics = TermStatistics.count(TermIndex(terms.entries), terms.origins, corpus, task)
        kept = (terms.origins < SYNONYM) | ~statistics.misleading()
        return cls(
            TermIndex(terms.entries[kept]),
            terms.origins[kept],
            replace(statistics, by_entry=statistics.by_entry[kept]),
            ScatteredTerms.of(terms.terms, corpus, len(task.vocabulary)),
        )

    def predict(self, batch: Batch, depth: int) -> DictionaryPrediction:
        tokens = batch.tokens
        mentions = self.index.find(tokens)
        in_title = tokens.in_title[mentions.start]
        precision = self.statistics.term_precision(mentions, self.origins[mentions.entry])
        # Each mention is further evidence that the heading is right, weaker with each repetition.
        groups = mentions.groups()
        odds = precision / (1 - precision) * np.where(in_title, 5, 0.5) * np.where(mentions.covered, 0.3, 1)
        summed = np.add.reduceat(odds, groups).astype(np.float32)
        places = (mentions.row[groups], mentions.label[groups])
        found = csr_array((summed / (1 + summed), places), (len(batch), self.statistics.descriptors))
        scattered = self.scattered.find(tokens)
        scores = top_entries(found.maximum(scattered.scores * np.float32(0.02)), depth)
        return DictionaryPrediction(
            scores=scores, mentions=mentions, precision=precision, scattered=scattered
        )

    def features(self, batch: Batch, prediction: DictionaryPrediction, candidates: Candidates) -> Features:
        every = prediction.mentions
        cells = candidates.cells(every.row, every.label)
        kept = np.flatnonzero(candidates.places(cells) >= 0)
        mentions, cells = every[kept], cells[kept]
        return (
            mention_features(batch.tokens, every, mentions, self.origins[mentions.entry], candidates, cells)
            | self.scattered.features(prediction.scattered, candidates)
            | self.statistics.features(mentions, prediction.precision[kept], candidates, cells)
        )

    def explain(self, batch: Batch, prediction: DictionaryPrediction, row: int, label: int) -> Evidence:
        mentions = prediction.mentions
        own = np.flatnonzero((mentions.row == row) & (mentions.label == label))
        return Evidence(matches=batch.matches(mentions.start[own], mentions.end[own]))

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        """Add the terms that only `vocabulary` has. It must number the old descriptors alike."""
        added = TermEntries.of(vocabulary, self.text_version)
        # Training has judged the synonyms and key words of the descriptors that it knew.
        kept = (added.origins < SYNONYM) | (TermIndex(added.entries).labels >= self.statistics.descriptors)
        distinct = np.union1d(self.index.entries, added.entries[kept])
        old, new = (find_sorted(distinct, part)[0] for part in (self.index.entries, added.entries[kept]))
        origins = np.full(len(distinct), 255, np.uint8)
        origins[new] = added.origins[kept]
        origins[old] = np.minimum(origins[old], self.origins)
        return replace(
            self,
            index=TermIndex(distinct),
            origins=origins,
            statistics=self.statistics.renumbered(old, len(distinct), len(vocabulary)),
            scattered=replace(self.scattered, names=padded(self.scattered.names, len(vocabulary), -1)),
        )

    def save(self, folder: Path) -> None:
        own = {
            "entries": self.index.entries,
            "origins": self.origins,
            "text_version": np.array([self.text_version]),
        }
        save_arrays(folder, "dictionary", own | self.statistics.arrays() | self.scattered.arrays())

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: DictionaryOptions) -> Self:
        arrays = load_arrays(folder, "dictionary")
        index = TermIndex(arrays["entries"])
        size = len(index.entries)
        if "is_name" in arrays:  # format 1
            is_name = np.unpackbits(arrays["is_name"], count=size)
            arrays |= {
                "origins": np.where(is_name, NAME, ENTRY_TERM).astype(np.uint8),
                "text_version": np.ones(1),
            }
        statistics, scattered = TermStatistics.from_arrays(arrays, size), ScatteredTerms.from_arrays(arrays)
        return cls(index, arrays["origins"], statistics, scattered, int(arrays["text_version"][0]))
