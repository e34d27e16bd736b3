"""Headings that a text gets for the wrong part of the body, or for no better reason than the part.

A corpus with many records on pancreatic stellate cells teaches that all stellate cells are pancreatic, and
one with many on osteoarthritis that every knee has it. Only headings that the text does not name are judged.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from meshtag.arrays import Array, find_all_sorted, members_of, ranges
from meshtag.mesh import Vocabulary
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.priors import CATEGORIES
from meshtag.models.stack.reranker import RerankOutput
from meshtag.models.stack.senses.site_table import SiteTable, bundled_sites
from meshtag.text.terms import Mentions
from meshtag.text.tokens import Tokens

_LEAST = 0.15  # a heading with a lower probability is left as it is
# Factors on the probability, from how often NLM gives such headings in the validation records.
_UNSUPPORTED, _OUTNAMED = 0.5, 0.1
_LEAST_FRAME = 2  # words; one, such as "cancer", stands in too many texts to say which heading is meant
_DISEASES = ord("C")


@dataclass(frozen=True)
class _Numbering:
    """The table's headings in one vocabulary."""

    descriptors: Array  # by heading; -1 for none
    headings: Array  # by descriptor; -1 for none
    has_site: Array  # by descriptor: whether its name holds a site


@lru_cache(maxsize=2)
def _numbering(vocabulary: Vocabulary) -> _Numbering:
    table = bundled_sites()
    descriptors, headings = table.descriptors(vocabulary), np.full(len(vocabulary), -1)
    headings[descriptors[descriptors >= 0]] = np.flatnonzero(descriptors >= 0)
    return _Numbering(descriptors, headings, (headings >= 0) & (table.named[headings, 0] > 0))


@dataclass(frozen=True)
class _Support:
    """What a record says. Each array has a row for each heading that is judged."""

    words: Array  # by word of the table: whether the text has it
    stated: Array  # by site: how many words stand for it
    implied: Array  # by site: whether it is stated, or a named heading lies there
    categories: Array  # by branch of the tree, such as C04: whether a named heading lies there

    @classmethod
    def of(cls, table: SiteTable, base: BaseModels, tokens: Tokens, mentions: Mentions, rows: Array) -> Self:
        size, owners = len(rows), np.arange(len(rows))
        starts = tokens.bounds[2 * rows]
        lengths = tokens.bounds[2 * rows + 2] - starts
        at, found = members_of(table.words, tokens.word[ranges(starts, lengths)])
        of_words = np.repeat(owners, lengths)[at]
        words = np.zeros((size, len(table.words)), bool)
        words[of_words, found] = words[:, 0] = True
        cells = of_words * table.sites + table.word_sites[found]
        stated = np.bincount(cells, minlength=size * table.sites).reshape(size, table.sites)

        own, which = find_all_sorted(mentions.row, rows)
        labels, of_labels = mentions.label[own], which[:, None]
        headings, implied = _numbering(base.vocabulary).headings[labels], stated > 0
        implied[of_labels[headings >= 0], table.implied[headings[headings >= 0]]] = True
        stated[:, 0] = implied[:, 0] = False
        categories = np.zeros((size, CATEGORIES), bool)
        categories[of_labels, base.priors.categories[labels]] = True
        return cls(words, stated, implied, categories)


def with_sites(reranked: RerankOutput, base: BaseModels, tokens: Tokens, mentions: Mentions) -> RerankOutput:
    """Discount a heading if the text speaks only of other sites, or has nothing of a disease but its site.

    If the text has the rest of the heading's name and a namesake's site, that namesake gets its score.
    """
    table, numbering, finalists = bundled_sites(), _numbering(base.vocabulary), reranked.finalists
    sited = np.flatnonzero(numbering.has_site[mentions.label])
    named = finalists.scatter_max(finalists.cells(mentions.row[sited], mentions.label[sited]), 1.0) > 0
    rows, places = np.nonzero(
        numbering.has_site[finalists.labels] & (reranked.probabilities > _LEAST) & ~named
    )
    if not len(rows):
        return reranked
    labels, each = finalists.labels[rows, places], np.arange(len(rows))[:, None]
    headings, support = numbering.headings[labels], _Support.of(table, base, tokens, mentions, rows)
    terms, owners = table.terms_of(headings)
    frames, sites = table.frames[table.term_frames[terms]], table.named[headings]
    present = support.words[owners[:, None], frames]

    elsewhere = np.asarray(support.stated.any(axis=1) & ~support.implied[each, sites].any(axis=1))
    contested = elsewhere[owners] & present.all(axis=1) & ((frames > 0).sum(axis=1) >= _LEAST_FRAME)
    namesakes = _namesakes(table, numbering, support, terms[contested], owners[contested])
    is_disease = base.priors.branches[labels] == _DISEASES
    site_alone = is_disease & support.stated[each, sites].any(axis=1)
    site_alone[owners[(present & (frames > 0)).any(axis=1)]] = False
    # A named disease vouches for others of its branch, as Glioblastoma does for Brain Neoplasms.
    vouched = is_disease & support.categories[each, base.priors.categories[labels]].any(axis=1)

    lost, earned = namesakes >= 0, reranked.probabilities[rows, places]
    probabilities = reranked.probabilities.copy()
    probabilities[rows, places] *= np.select(
        [lost, (elsewhere | site_alone) & ~vouched], [_OUTNAMED, _UNSUPPORTED], 1
    )
    corrected = replace(reranked, probabilities=probabilities)
    if not lost.any():
        return corrected
    return _passed_on(corrected, rows[lost], places[lost], namesakes[lost], earned[lost], len(base.priors))


def _namesakes(
    table: SiteTable, numbering: _Numbering, support: _Support, terms: Array, owners: Array
) -> Array:
    """For each judged heading, the descriptor with the frame of one of its `terms` at a stated site, or -1.

    The longest frame wins, and then the site that is stated most often.
    """
    rivals, sources = table.terms_like(terms)
    owners, descriptors = owners[sources], numbering.descriptors[table.term_headings[rivals]]
    counts = support.stated[owners, table.term_sites[rivals]]
    lengths = (table.frames[table.term_frames[rivals]] > 0).sum(axis=1)
    order = np.lexsort((-counts, -lengths))
    order = order[((counts > 0) & (descriptors >= 0))[order]]
    judged, first = np.unique(owners[order], return_index=True)
    found = np.full(len(support.stated), -1)
    found[judged] = descriptors[order[first]]
    return found


def _passed_on(
    reranked: RerankOutput, rows: Array, places: Array, namesakes: Array, earned: Array, width: int
) -> RerankOutput:
    """Give each namesake what the finalist in its place had earned, and that place if it has none."""
    finalists = reranked.finalists
    order = np.argsort(-earned, kind="stable")
    best = order[np.unique((rows * width + namesakes)[order], return_index=True)[1]]
    rows, places, namesakes, earned = rows[best], places[best], namesakes[best], earned[best]
    own = finalists.places(finalists.cells(rows, namesakes))
    targets = np.where(own < 0, places, own)
    labels, probabilities, major = (
        finalists.labels.copy(),
        reranked.probabilities.copy(),
        reranked.major.copy(),
    )
    labels[rows, targets] = namesakes
    gains = earned > probabilities[rows, targets]
    rows, places, targets = rows[gains], places[gains], targets[gains]
    probabilities[rows, targets], major[rows, targets] = earned[gains], major[rows, places]
    return replace(
        reranked,
        finalists=Candidates(labels, finalists.mask, width),
        probabilities=probabilities,
        major=major,
    )
