"""`journal`: the headings that are usual in a record's journal, and in journals on the same subjects."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import ClassVar, Self
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array, diags_array

from meshtag.arrays import Array, find_sorted, from_rows, top_entries
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction, Task
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch, words

_ASIDE = re.compile(r" [:=(].*")  # a subtitle, a parallel title or a place
_SUBJECTS = 2  # of each journal
_OWN_HEADINGS = 40
_CATALOGUE_SHARE = 0.15  # assumed of a heading that NLM's catalogue gives the journal itself


@lru_cache(maxsize=1 << 14)
def _key(name: str) -> int:
    return crc32(
        " ".join(word for word in words(_ASIDE.sub("", name[:300])) if word not in ("the", "and")).encode()
    )


@dataclass(frozen=True)
class JournalOptions:
    pass


@dataclass(frozen=True, kw_only=True)
class JournalPrediction(Prediction):
    journals: Array


@dataclass(frozen=True)
class JournalModel(Model):
    """Journal 0 and subject 0 stand for unknown ones."""

    Options: ClassVar = JournalOptions
    capabilities: ClassVar = Capability.NEW_VOCABULARY

    keys: Array  # the sorted hashes of titles and abbreviations
    owners: Array  # each key's journal
    subjects: Array  # journals by _SUBJECTS
    records: Array  # of each journal in training
    shares: QuantisedMatrix  # journals by descriptors
    lifts: (
        QuantisedMatrix  # subjects by descriptors: the logarithm of the share there over that in all journals
    )

    @classmethod
    def train(cls, task: Task, options: JournalOptions) -> Self:
        corpus, vocabulary = TokenizedCorpus.of(task), task.vocabulary
        numbers = _journal_numbers(vocabulary)
        size = len(vocabulary.journals) + 1
        own = [numbers.setdefault(_key(c.journal), size + len(numbers)) if c.journal else 0 for c in corpus]
        known, dense = np.unique(
            np.concatenate([np.arange(size), list(numbers.values()), own]), return_inverse=True
        )
        owners, of_records = np.split(dense[size:], [len(numbers)])
        weights = corpus.weights[corpus.chosen] * (of_records > 0)
        by_journal = csr_array((weights, (of_records, np.arange(len(own)))), (len(known), len(own)))
        counts, records = by_journal @ corpus.labels(), by_journal.sum(axis=1)

        subjects, catalogued = _catalogue(vocabulary, len(known))
        shares = (diags_array(1 / (records + 8)) @ counts).maximum(_CATALOGUE_SHARE * catalogued).tocsr()
        shares.data *= shares.data > 0.05
        shares.eliminate_zeros()
        of_subjects = from_rows((filter(None, row) for row in subjects.tolist()), int(subjects.max()) + 1).T
        observed = (of_subjects @ counts).toarray()
        expected = np.outer(of_subjects @ records, counts.sum(axis=0) / max(records.sum(), 1))
        lifts = np.log((observed + 1) / (expected + 1))
        keys = np.array(list(numbers), np.uint32)
        return cls(
            np.sort(keys),
            owners[np.argsort(keys)].astype(np.int32),
            subjects,
            records.astype(np.float32),
            QuantisedMatrix.of(top_entries(shares, _OWN_HEADINGS)),
            QuantisedMatrix.of(csr_array(lifts * (np.abs(lifts) > 0.4))),
        )

    def predict(self, batch: Batch, depth: int) -> JournalPrediction:
        places, known = find_sorted(
            self.keys, np.array([_key(name or "") for name in batch.journals], np.uint32)
        )
        journals = np.zeros(len(batch), np.intp)
        known &= np.array([bool(name) for name in batch.journals], bool)
        journals[known] = self.owners[places[known]]
        shares = self.shares.steps[journals] * np.float32(self.shares.scale)
        return JournalPrediction(scores=top_entries(shares, depth), journals=journals)

    @cached_property
    def _lifts(self) -> Array:
        dense: Array = self.lifts.steps.toarray()
        return dense

    def features(self, batch: Batch, prediction: JournalPrediction, candidates: Candidates) -> Features:
        subjects = self.subjects[prediction.journals]
        lifts = self._lifts[subjects.T[:, :, None], candidates.labels] * np.float32(self.lifts.scale)
        return {
            "known": subjects[:, :1] > 0,
            "records": np.log1p(self.records[prediction.journals, None]),
            "subject_lift": lifts.sum(axis=0) / np.maximum((subjects > 0).sum(axis=1, keepdims=True), 1),
        }

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        shares, lifts = (m.resized(m.steps.shape[0], len(vocabulary)) for m in (self.shares, self.lifts))
        return replace(self, shares=shares, lifts=lifts)

    def save(self, folder: Path) -> None:
        own = {"keys": self.keys, "owners": self.owners, "subjects": self.subjects, "records": self.records}
        save_arrays(folder, "journal", own | self.shares.arrays("shares") | self.lifts.arrays("lifts"))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: JournalOptions) -> Self:
        arrays = load_arrays(folder, "journal")
        shares, lifts = (QuantisedMatrix.from_arrays(arrays, name) for name in ("shares", "lifts"))
        return cls(arrays["keys"], arrays["owners"], arrays["subjects"], arrays["records"], shares, lifts)


def _journal_numbers(vocabulary: Vocabulary) -> dict[int, int]:
    listed = enumerate(vocabulary.journals, start=1)
    return {_key(name): number for number, j in listed for name in (j.title, j.abbreviation) if name}


def _catalogue(vocabulary: Vocabulary, journals: int) -> tuple[Array, csr_array]:
    """Each journal's subjects and headings in NLM's catalogue."""
    numbers: dict[str, int] = {}
    subjects = np.zeros((journals, _SUBJECTS), np.uint16)
    headings: list[list[int]] = [[] for _ in range(journals)]
    for row, journal in enumerate(vocabulary.journals, start=1):
        for place, name in enumerate(journal.subjects[:_SUBJECTS]):
            subjects[row, place] = numbers.setdefault(name, len(numbers) + 1)
        headings[row] = [n for n in map(vocabulary.resolve, journal.headings) if n is not None]
    return subjects, from_rows(headings, len(vocabulary))
