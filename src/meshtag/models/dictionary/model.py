"""Scoring mentions of terms."""

from collections.abc import Iterator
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
from meshtag.models.dictionary.scattered import ScatteredMentions, ScatteredTerms
from meshtag.models.dictionary.statistics import TermStatistics
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.terms import Mentions, TermIndex, entries, spellings
from meshtag.text.tokens import CAPITALS, CONTINUED, EXPANDED, PLURAL, Tokens


@dataclass(frozen=True)
class DictionaryOptions:
    pass


def _terms(vocabulary: Vocabulary) -> Iterator[tuple[str, int]]:
    """Each subject descriptor's terms, its name first."""
    for number, descriptor in enumerate(vocabulary):
        if vocabulary.is_subject[number]:
            extras = vocabulary.extras.get(descriptor.ui)
            terms = (descriptor.name, *descriptor.entry_terms, *(extras.more_terms if extras else ()))
            forms = dict.fromkeys(form for term in terms for form in spellings(term))
            yield from ((form, number) for form in forms)


def _entries(terms: list[tuple[str, int]]) -> tuple[Array, Array]:
    """The distinct entries of the terms, and whether each comes from a descriptor's name."""
    found, origins = entries(terms)
    is_name = np.diff([-1, *(number for _, number in terms)]) != 0
    distinct = np.unique(found)
    return distinct, np.isin(distinct, found[is_name[origins]])


@dataclass(frozen=True, kw_only=True)
class DictionaryPrediction(Prediction):
    mentions: Mentions
    scattered: ScatteredMentions


@dataclass(frozen=True)
class Dictionary(Model):
    Options: ClassVar = DictionaryOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY | Capability.TERM_MATCHING

    index: TermIndex
    is_name: Array  # for each entry
    statistics: TermStatistics
    scattered: ScatteredTerms

    @classmethod
    def train(cls, task: Task, options: DictionaryOptions) -> Self:

        corpus, vocabulary = TokenizedCorpus.of(task), task.vocabulary
        terms = list(_terms(vocabulary))
        distinct, is_name = _entries(terms)
        index = TermIndex(distinct)
        statistics = TermStatistics.count(index, corpus, task)
        return cls(index, is_name, statistics, ScatteredTerms.of(terms, corpus, len(vocabulary)))

    def predict(self, batch: Batch, depth: int) -> DictionaryPrediction:
        tokens = batch.tokens
        mentions = self.index.find(tokens)
        in_title = tokens.in_title[mentions.start]
        precision = self.statistics.term_precision(mentions)
        # Each mention is further evidence that the heading is right, weaker with each repetition.
        groups = mentions.groups()
        odds = precision / (1 - precision) * np.where(in_title, 5, 0.5) * np.where(mentions.covered, 0.3, 1)
        summed = np.add.reduceat(odds, groups).astype(np.float32)
        places = (mentions.row[groups], mentions.label[groups])
        found = csr_array((summed / (1 + summed), places), (len(batch), self.statistics.descriptors))
        scattered = self.scattered.find(tokens)
        scores = top_entries(found.maximum(scattered.scores * np.float32(0.02)), depth)
        return DictionaryPrediction(scores=scores, mentions=mentions, scattered=scattered)

    def features(self, batch: Batch, prediction: DictionaryPrediction, candidates: Candidates) -> Features:
        mentions = prediction.mentions
        cells = candidates.cells(mentions.row, mentions.label)
        return (
            self._of_mentions(batch.tokens, mentions, candidates, cells)
            | self.scattered.features(prediction.scattered, candidates)
            | self.statistics.features(mentions, candidates, cells)
        )

    def explain(self, batch: Batch, prediction: DictionaryPrediction, row: int, label: int) -> Evidence:
        mentions = prediction.mentions
        own = np.flatnonzero((mentions.row == row) & (mentions.label == label))
        return Evidence(matches=batch.matches(mentions.start[own], mentions.end[own]))

    def _of_mentions(
        self, tokens: Tokens, mentions: Mentions, candidates: Candidates, cells: Array
    ) -> Features:
        start, end, free = mentions.start, mentions.end, ~mentions.covered
        in_title, flags = tokens.in_title[start], tokens.flags
        title_start, abstract_start, record_end = (tokens.bounds[2 * mentions.row + n] for n in range(3))
        place = np.where(in_title, 0, (start - abstract_start + 1) / (record_end - abstract_start))
        whole = (flags[start] | flags[end]) & CONTINUED == 0
        return {
            "mentions": np.log1p(candidates.scatter_sum(cells)),
            "free_mentions": np.log1p(candidates.scatter_sum(cells, free)),
            "in_title": candidates.scatter_max(cells, in_title),
            "free_in_title": candidates.scatter_max(cells, in_title & free),
            "title_share": candidates.scatter_max(
                cells, in_title * (end - start) / (abstract_start - title_start)
            ),
            "earliest": candidates.scatter_max(cells, (1 - place) * ~in_title),
            "latest": candidates.scatter_max(cells, place),
            "loose": candidates.scatter_max(cells, mentions.loose),
            "by_name": candidates.scatter_max(cells, self.is_name[mentions.entry]),
            "words": np.log1p(candidates.scatter_max(cells, end - start)),
            "whole_words": candidates.scatter_max(cells, whole),
            "acronym": candidates.scatter_max(cells, flags[start] & CAPITALS != 0),
            "plural": candidates.scatter_max(cells, flags[end - 1] & PLURAL != 0),
            "abbreviated": candidates.scatter_max(cells, flags[start] & EXPANDED != 0),
            "ends_phrase": candidates.scatter_max(cells, tokens.ends_phrase(end)),
            "terms_in_record": np.log1p(np.bincount(mentions.row[mentions.groups()], minlength=len(tokens)))[
                :, None
            ],
        }

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        """Add the terms that only `vocabulary` has. It must number the old descriptors alike."""
        added, added_names = _entries(list(_terms(vocabulary)))
        distinct = np.union1d(self.index.entries, added)
        old = find_sorted(distinct, self.index.entries)[0]
        is_name = np.isin(distinct, added[added_names])
        is_name[old] |= self.is_name
        return type(self)(
            TermIndex(distinct),
            is_name,
            self.statistics.renumbered(old, len(distinct), len(vocabulary)),
            replace(self.scattered, names=padded(self.scattered.names, len(vocabulary), -1)),
        )

    def save(self, folder: Path) -> None:
        own = {"entries": self.index.entries, "is_name": np.packbits(self.is_name)}
        save_arrays(folder, "dictionary", own | self.statistics.arrays() | self.scattered.arrays())

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: DictionaryOptions) -> Self:
        arrays = load_arrays(folder, "dictionary")
        index = TermIndex(arrays["entries"])
        is_name = np.unpackbits(arrays["is_name"], count=len(index.entries)).astype(bool)
        return cls(
            index,
            is_name,
            TermStatistics.from_arrays(arrays, len(is_name)),
            ScatteredTerms.from_arrays(arrays),
        )
