"""How often each term and descriptor is mentioned, and how often the heading was then assigned."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from meshtag.arrays import Array, padded
from meshtag.mesh.tree import Tree
from meshtag.models.base import Task
from meshtag.models.common.anachronism import first_years
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.dictionary.terms import SYNONYM
from meshtag.text.terms import Mentions, TermIndex

# Columns: weighted counts of records. An _ASSIGNED column counts those of the one before with the heading.
_MENTIONED, _ASSIGNED, _UNLABELLED = range(3)  # for entries and for descriptors
# The others are for descriptors. A prominent mention is in the title or repeated; the family is the
# descriptor's siblings and the descriptors below them. Format 1 lacks the last two columns.
_MENTIONED_IN_DOMAIN, _ASSIGNED_IN_DOMAIN, _MENTIONED_PROMINENT, _ASSIGNED_PROMINENT = range(3, 7)
_UNMENTIONED, _MENTIONED_FAMILY, _ASSIGNED_FAMILY = range(7, 10)
_EXACT_RATE, _LOOSE_RATE = 0.3, 0.08  # what is assumed of a term never seen
_ORIGIN_FACTORS = np.array([1, 1, 0.6, 0.3])  # on those rates
_LEAST_PRECISION, _ENOUGH_MENTIONS = 0.02, 8  # by which a term is shown to mislead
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
class TermStatistics:
    by_entry: Array
    by_descriptor: Array

    @property
    def descriptors(self) -> int:
        return len(self.by_descriptor)

    @classmethod
    def count(cls, index: TermIndex, origins: Array, corpus: TokenizedCorpus, task: Task) -> Self:
        width = len(task.vocabulary)
        uses = np.sum([shard.labels.sum(axis=0) for shard in corpus.shards()], axis=0)
        since = first_years(task.vocabulary.uis, uses > 0)
        by_entry, by_descriptor = np.zeros((len(index.entries), 3)), np.zeros((width, 10))
        with task.progress.task("Counting terms", len(corpus)) as advance:
            for shard in corpus.shards():
                mentions, given = index.find(shard.tokens), shard.labels.tocoo()
                records, pairs = shard.places[mentions.row], given.row.astype(np.int64) * width + given.col
                assigned = np.isin(mentions.row.astype(np.int64) * width + mentions.label, pairs)
                weight = corpus.weights[records] * (since[mentions.label] <= corpus.indexing_years[records])
                once = _once_a_record(mentions)
                np.add.at(by_entry[:, _MENTIONED], mentions.entry[once], weight[once])
                np.add.at(by_entry[:, _ASSIGNED], mentions.entry[once], (weight * assigned)[once])

                groups, own_term = mentions.groups(), origins[mentions.entry] < SYNONYM
                stress = np.where(shard.tokens.in_title[mentions.start], 3, 1) * ~mentions.covered * own_term
                descriptor, assigned = mentions.label[groups], assigned[groups]
                weight = weight[groups] * np.logical_or.reduceat(own_term, groups)
                for column, counted in [
                    (_MENTIONED, weight * ~mentions.loose[groups]),
                    (_MENTIONED_IN_DOMAIN, (weight > 0) & corpus.in_domain[records[groups]]),
                    (_MENTIONED_PROMINENT, weight * (np.add.reduceat(stress, groups) >= 3)),
                ]:
                    by_descriptor[:, column] += np.bincount(descriptor, counted, width)
                    by_descriptor[:, column + 1] += np.bincount(descriptor, counted * assigned, width)
                by_descriptor[:, _UNMENTIONED] += shard.weights @ shard.labels
                by_descriptor[:, _UNMENTIONED] -= np.bincount(descriptor, weight * assigned, width)
                advance(len(shard.places))
        for tokens in corpus.unlabelled():
            mentions = index.find(tokens)
            np.add.at(by_entry[:, _UNLABELLED], mentions.entry[_once_a_record(mentions)], 1)
            groups = mentions.groups()
            exact = ~mentions.loose[groups] & np.logical_or.reduceat(
                origins[mentions.entry] < SYNONYM, groups
            )
            np.add.at(by_descriptor[:, _UNLABELLED], mentions.label[groups], exact)
        by_descriptor[:, _MENTIONED_FAMILY:] = _of_families(by_descriptor[:, :2], task.vocabulary.tree)
        return cls(_stored(by_entry), _stored(np.maximum(by_descriptor, 0)))

    def misleading(self) -> Array:
        """For each entry, whether it was mentioned often and hardly ever with its heading."""
        mentioned, assigned = _COUNT.take(self.by_entry[:, :2]).T
        found: Array = (mentioned >= _ENOUGH_MENTIONS) & (assigned < _LEAST_PRECISION * mentioned)
        return found

    def term_precision(self, mentions: Mentions, origins: Array) -> Array:
        """The probability of each mention's heading, given its term."""
        own = _COUNT.take(self.by_entry.take(mentions.entry, axis=0))
        general = _COUNT.take(self.by_descriptor.take(mentions.label, axis=0)[:, : _ASSIGNED + 1])
        of_descriptor = (general[:, _ASSIGNED] + 2 * _EXACT_RATE) / (general[:, _MENTIONED] + 2)
        assumed = (
            of_descriptor * np.where(mentions.loose, _LOOSE_RATE / _EXACT_RATE, 1) * _ORIGIN_FACTORS[origins]
        )
        precision: Array = np.clip((own[:, _ASSIGNED] + 2 * assumed) / (own[:, _MENTIONED] + 2), 1e-3, 0.99)
        return precision

    def features(
        self, mentions: Mentions, precision: Array, candidates: Candidates, cells: Array
    ) -> Features:
        own = self.by_entry.take(mentions.entry, axis=0).astype(np.float32) / _STEPS
        stored = self.by_descriptor.take(candidates.labels, axis=0).transpose(2, 0, 1)
        counts = _COUNT.take(stored)
        rate = (counts[_ASSIGNED] + 2 * _EXACT_RATE) / (counts[_MENTIONED] + 2)
        features = {
            "term_precision": candidates.scatter_max(cells, _logit(precision), -7),
            "term_mentioned": -candidates.scatter_max(cells, -own[:, _MENTIONED], -15) % 15,
            "term_unlabelled": -candidates.scatter_max(cells, -own[:, _UNLABELLED], -15) % 15,
            "precision": _logit(rate),
            "in_domain_precision": _logit(
                (counts[_ASSIGNED_IN_DOMAIN] + 2 * rate) / (counts[_MENTIONED_IN_DOMAIN] + 2)
            ),
            "prominent_precision": _logit(
                (counts[_ASSIGNED_PROMINENT] + 1) / (counts[_MENTIONED_PROMINENT] + 2)
            ),
            "mentioned": stored[_MENTIONED] / np.float32(_STEPS),
            "mentioned_in_domain": stored[_MENTIONED_IN_DOMAIN] / np.float32(_STEPS),
            "mentioned_unlabelled": stored[_UNLABELLED] / np.float32(_STEPS),
            "given_unmentioned": stored[_UNMENTIONED] / np.float32(_STEPS),
        }
        if len(counts) > _ASSIGNED_FAMILY:
            family = (counts[_ASSIGNED_FAMILY] + 2 * _EXACT_RATE) / (counts[_MENTIONED_FAMILY] + 2)
            features["family_precision"] = _logit(family)
        return features

    def renumbered(self, places: Array, entries: int, descriptors: int) -> Self:
        """The same counts for a larger dictionary, in which the old entries stand at `places`."""
        by_entry = np.zeros((entries, self.by_entry.shape[1]), np.uint8)
        by_entry[places] = self.by_entry
        return type(self)(by_entry, padded(self.by_descriptor, descriptors))

    def arrays(self) -> dict[str, Array]:
        seen = self.by_entry.any(axis=1)  # most terms never occur
        return {
            "statistics.seen": np.packbits(seen),
            "statistics.entries": self.by_entry[seen],
            "statistics.descriptors": self.by_descriptor,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], entries: int) -> Self:
        seen = np.flatnonzero(np.unpackbits(arrays["statistics.seen"]))
        stored = cls(arrays["statistics.entries"], arrays["statistics.descriptors"])
        return stored.renumbered(seen, entries, stored.descriptors)


def _of_families(counts: Array, tree: Tree) -> Array:
    """Sums over each descriptor's family, in which no descriptor counts for more than a few mentions."""
    damped = counts / np.maximum(counts[:, :1] / 4, 1)
    sums: Array = tree.parents @ (tree.ancestors.T @ damped) - tree.parents.sum(axis=1)[:, None] * damped
    return sums


def _once_a_record(mentions: Mentions) -> Array:
    first: Array = np.unique(mentions.row.astype(np.int64) << 32 | mentions.entry, return_index=True)[1]
    return first
