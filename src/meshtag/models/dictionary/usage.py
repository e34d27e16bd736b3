"""How often a mention led to its heading."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from meshtag.arrays import Array, padded
from meshtag.models.base import Task
from meshtag.models.witness import Candidates, Features
from meshtag.text.terms import Mentions, TermIndex

if TYPE_CHECKING:
    from meshtag.models.prepared import Prepared

# Columns: weighted counts of records. Each "led" column counts those of the one before that had the heading.
_MET, _LED, _UNLABELLED = range(3)  # for entries and for descriptors
_MET_TYPICAL, _LED_TYPICAL, _MET_PROMINENT, _LED_PROMINENT, _UNMENTIONED = range(3, 8)  # for descriptors
_EXACT_RATE, _LOOSE_RATE = 0.3, 0.08  # what is assumed of a term never met
_STEPS = 18  # a count is stored as one byte: this many steps for each unit of log(1 + count)


def _stored(counts: Array) -> Array:
    stored: Array = np.round(np.minimum(np.log1p(counts) * _STEPS, 255)).astype(np.uint8)
    return stored


_COUNT = np.expm1(np.arange(256, dtype=np.float32) / _STEPS)


def _logit(rate: Array) -> Array:
    bounded = np.clip(rate, 1e-3, 0.99)
    logit: Array = np.log(bounded / (1 - bounded))
    return logit


@dataclass(frozen=True)
class Usage:
    by_entry: Array
    by_descriptor: Array

    @property
    def descriptors(self) -> int:
        return len(self.by_descriptor)

    @classmethod
    def count(cls, index: TermIndex, corpus: "Prepared", task: Task) -> Self:
        by_entry, by_descriptor = np.zeros((len(index.entries), 3)), np.zeros((len(task.vocabulary), 8))
        with task.progress.task("Counting terms", len(corpus)) as advance:
            for shard in corpus.shards():
                mentions = index.find(shard.tokens)
                assigned = shard.labels.tocoo()
                width = len(by_descriptor)
                pairs = assigned.row.astype(np.int64) * width + assigned.col
                led = np.isin(mentions.row.astype(np.int64) * width + mentions.descriptor, pairs)
                weight = shard.weights[mentions.row]
                once = _once_a_record(mentions)
                np.add.at(by_entry[:, _MET], mentions.entry[once], weight[once])
                np.add.at(by_entry[:, _LED], mentions.entry[once], (weight * led)[once])

                groups = mentions.groups()
                stress = np.where(shard.tokens.in_title[mentions.start], 3, 1) * ~mentions.covered
                descriptor, weight, led = mentions.descriptor[groups], weight[groups], led[groups]
                for column, counted in [
                    (_MET, weight * ~mentions.loose[groups]),
                    (_MET_TYPICAL, corpus.typical[shard.places[mentions.row[groups]]]),
                    (_MET_PROMINENT, weight * (np.add.reduceat(stress, groups) >= 3)),
                ]:
                    by_descriptor[:, column] += np.bincount(descriptor, counted, width)
                    by_descriptor[:, column + 1] += np.bincount(descriptor, counted * led, width)
                by_descriptor[:, _UNMENTIONED] += shard.weights @ shard.labels
                by_descriptor[:, _UNMENTIONED] -= np.bincount(descriptor, weight * led, width)
                advance(len(shard.places))
        for tokens in corpus.unlabelled():
            mentions = index.find(tokens)
            np.add.at(by_entry[:, _UNLABELLED], mentions.entry[_once_a_record(mentions)], 1)
            groups = mentions.groups()
            np.add.at(by_descriptor[:, _UNLABELLED], mentions.descriptor[groups], ~mentions.loose[groups])
        return cls(_stored(by_entry), _stored(np.maximum(by_descriptor, 0)))

    def trust(self, mentions: Mentions) -> Array:
        """The chance that each mention's term leads to its heading."""
        own = _COUNT.take(self.by_entry.take(mentions.entry, axis=0))
        general = _COUNT.take(self.by_descriptor.take(mentions.descriptor, axis=0)[:, : _LED + 1])
        of_descriptor = (general[:, _LED] + 2 * _EXACT_RATE) / (general[:, _MET] + 2)
        assumed = of_descriptor * np.where(mentions.loose, _LOOSE_RATE / _EXACT_RATE, 1)
        trust: Array = np.clip((own[:, _LED] + 2 * assumed) / (own[:, _MET] + 2), 1e-3, 0.99)
        return trust

    def describe(self, mentions: Mentions, candidates: Candidates, cells: Array) -> Features:
        own = self.by_entry.take(mentions.entry, axis=0).astype(np.float32) / _STEPS
        stored = self.by_descriptor.take(candidates.descriptors, axis=0).transpose(2, 0, 1)
        counts = _COUNT.take(stored)
        rate = (counts[_LED] + 2 * _EXACT_RATE) / (counts[_MET] + 2)
        return {
            "term_trust": candidates.most(cells, _logit(self.trust(mentions)), -7),
            "term_met": -candidates.most(cells, -own[:, _MET], -15) % 15,
            "term_unlabelled": -candidates.most(cells, -own[:, _UNLABELLED], -15) % 15,
            "trust": _logit(rate),
            "typical_trust": _logit((counts[_LED_TYPICAL] + 2 * rate) / (counts[_MET_TYPICAL] + 2)),
            "prominent_trust": _logit((counts[_LED_PROMINENT] + 1) / (counts[_MET_PROMINENT] + 2)),
            "met": stored[_MET] / np.float32(_STEPS),
            "met_typical": stored[_MET_TYPICAL] / np.float32(_STEPS),
            "met_unlabelled": stored[_UNLABELLED] / np.float32(_STEPS),
            "given_unmentioned": stored[_UNMENTIONED] / np.float32(_STEPS),
        }

    def renumbered(self, places: Array, entries: int, descriptors: int) -> Self:
        """The same counts for a larger dictionary, in which the old entries stand at `places`."""
        by_entry = np.zeros((entries, self.by_entry.shape[1]), np.uint8)
        by_entry[places] = self.by_entry
        return type(self)(by_entry, padded(self.by_descriptor, descriptors))

    def arrays(self) -> dict[str, Array]:
        met = self.by_entry.any(axis=1)  # most terms never occur
        return {
            "usage.met": np.packbits(met),
            "usage.entries": self.by_entry[met],
            "usage.descriptors": self.by_descriptor,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], entries: int) -> Self:
        met = np.flatnonzero(np.unpackbits(arrays["usage.met"]))
        stored = cls(arrays["usage.entries"], arrays["usage.descriptors"])
        return stored.renumbered(met, entries, stored.descriptors)


def _once_a_record(mentions: Mentions) -> Array:
    first: Array = np.unique(mentions.row.astype(np.int64) << 32 | mentions.entry, return_index=True)[1]
    return first
