"""Scoring mentions of terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, find_sorted, padded, top_entries
from meshtag.citation import Evidence, Match
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH, Task
from meshtag.models.dictionary.scattered import ScatteredTerms
from meshtag.models.dictionary.usage import Usage
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.witness import Candidates, Features, Testimony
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


@dataclass(frozen=True)
class Dictionary:
    Options: ClassVar = DictionaryOptions

    index: TermIndex
    is_name: Array  # for each entry
    usage: Usage
    scattered: ScatteredTerms

    @classmethod
    def train(cls, task: Task, options: DictionaryOptions) -> Self:
        from meshtag.models.prepared import Prepared

        corpus, vocabulary = Prepared.of(task), task.vocabulary
        terms = list(_terms(vocabulary))
        distinct, is_name = _entries(terms)
        index = TermIndex(distinct)
        usage = Usage.count(index, corpus, task)
        return cls(index, is_name, usage, ScatteredTerms.of(terms, corpus, len(vocabulary)))

    def scores(self, batch: Batch) -> csr_array:
        return self.testify(batch, RANKING_DEPTH).scores

    def testify(self, batch: Batch, depth: int) -> Testimony:
        tokens = batch.tokens
        mentions = self.index.find(tokens)
        in_title = tokens.in_title[mentions.start]
        trust = self.usage.trust(mentions)
        # Each mention is a further chance that the heading is right, a weaker one with each repetition.
        groups = mentions.groups()
        odds = trust / (1 - trust) * np.where(in_title, 5, 0.5) * np.where(mentions.covered, 0.3, 1)
        summed = np.add.reduceat(odds, groups).astype(np.float32)
        places = (mentions.row[groups], mentions.descriptor[groups])
        found = csr_array((summed / (1 + summed), places), (len(batch), self.usage.descriptors))
        apart = self.scattered.find(tokens)
        scores = top_entries(found.maximum(apart.complete * np.float32(0.02)), depth)

        def describe(candidates: Candidates) -> Features:
            cells = candidates.cells(mentions.row, mentions.descriptor)
            features = self._describe(tokens, mentions, candidates, cells) | apart.describe(candidates)
            return features | self.usage.describe(mentions, candidates, cells)

        def explain(row: int, descriptor: int) -> Evidence:
            own = np.flatnonzero((mentions.row == row) & (mentions.descriptor == descriptor))
            spans = zip(mentions.start[own].tolist(), mentions.end[own].tolist(), strict=True)
            matches: list[Match] = []
            for match in (Match(*batch.quote(start, end)) for start, end in spans):
                if not matches or match.field != matches[-1].field or match.end > matches[-1].end:
                    matches.append(match)
            return Evidence(matches=tuple(matches))

        return Testimony(scores, describe, explain)

    def _describe(self, tokens: Tokens, mentions: Mentions, candidates: Candidates, cells: Array) -> Features:
        start, end, free = mentions.start, mentions.end, ~mentions.covered
        in_title, flags = tokens.in_title[start], tokens.flags
        title_start, abstract_start, record_end = (tokens.bounds[2 * mentions.row + n] for n in range(3))
        place = np.where(in_title, 0, (start - abstract_start + 1) / (record_end - abstract_start))
        whole = (flags[start] | flags[end]) & CONTINUED == 0
        return {
            "mentions": np.log1p(candidates.total(cells)),
            "free_mentions": np.log1p(candidates.total(cells, free)),
            "in_title": candidates.most(cells, in_title),
            "free_in_title": candidates.most(cells, in_title & free),
            "title_share": candidates.most(cells, in_title * (end - start) / (abstract_start - title_start)),
            "earliest": candidates.most(cells, (1 - place) * ~in_title),
            "latest": candidates.most(cells, place),
            "loose": candidates.most(cells, mentions.loose),
            "by_name": candidates.most(cells, self.is_name[mentions.entry]),
            "words": np.log1p(candidates.most(cells, end - start)),
            "whole_words": candidates.most(cells, whole),
            "acronym": candidates.most(cells, flags[start] & CAPITALS != 0),
            "plural": candidates.most(cells, flags[end - 1] & PLURAL != 0),
            "abbreviated": candidates.most(cells, flags[start] & EXPANDED != 0),
            "ends_phrase": candidates.most(cells, tokens.ends_phrase(end)),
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
            self.usage.renumbered(old, len(distinct), len(vocabulary)),
            replace(self.scattered, names=padded(self.scattered.names, len(vocabulary), -1)),
        )

    def save(self, folder: Path) -> None:
        own = {"entries": self.index.entries, "is_name": np.packbits(self.is_name)}
        save_arrays(folder, "dictionary", own | self.usage.arrays() | self.scattered.arrays())

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: DictionaryOptions) -> Self:
        arrays = load_arrays(folder, "dictionary")
        index = TermIndex(arrays["entries"])
        is_name = np.unpackbits(arrays["is_name"], count=len(index.entries)).astype(bool)
        return cls(
            index, is_name, Usage.from_arrays(arrays, len(is_name)), ScatteredTerms.from_arrays(arrays)
        )
