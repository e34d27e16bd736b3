"""Choosing each heading's qualifiers, from what the record is about and what the heading usually takes."""

from dataclasses import dataclass

import numpy as np

from meshtag.arrays import Array, sigmoid, top_columns
from meshtag.citation import Qualifier
from meshtag.models.stack.heads.protection import Protection
from meshtag.models.stack.heads.qualifier_tree import lineal
from meshtag.models.stack.mention_contexts import MentionContexts
from meshtag.models.stack.mlp import MLP
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.record_classifiers import QualifierModel
from meshtag.models.stack.reranker import RerankOutput
from meshtag.models.stack.thresholds import Thresholds

_MOST_QUALIFIERS = 3  # indexers seldom give a heading more
_LEADERS = 12  # the best finalists, whose usual qualifiers describe the record


@dataclass(frozen=True)
class QualifierInputs:
    """All that the qualifiers of a batch's headings depend on. `margins` is records by qualifiers."""

    reranked: RerankOutput
    margins: Array
    model: QualifierModel
    priors: LabelPriors
    contexts: MentionContexts
    protection: Protection | None = None  # training does without

    def of(self, rows: Array, places: Array) -> tuple[Array, Array, Array]:
        """For some finalists: the network's inputs, their categories, and offsets to its outputs."""
        finalists, probabilities = self.reranked.finalists, self.reranked.probabilities
        usual = self.model.probabilities(finalists.labels[:, :_LEADERS])
        expected = np.log1p((usual * probabilities[:, :_LEADERS, None]).sum(axis=1))
        descriptors = finalists.labels[rows, places]
        odds, margins = self.model.log_odds(descriptors), np.clip(self.margins[rows], -1.5, 2)
        own = np.stack([probabilities[rows, places], self.reranked.major[rows, places]], axis=1)
        parts, offsets = (
            [self.model.probabilities(descriptors) ** 0.5, margins, expected[rows], own],
            0.8 * odds + 1.8 * margins + 0.6,
        )
        if self.model.of_contexts is not None:
            vectors = self.contexts.vectors(rows, descriptors, self.priors.branches[descriptors])
            mentioned = (np.diff(vectors.indptr) > 0)[:, None]
            local = (np.clip(self.model.of_contexts.margins(vectors), -1.5, 1) + 0.8) * mentioned
            parts += [local, mentioned, self.reranked.inputs[rows, places]]
            offsets += 1.5 * local - 0.4 * margins * mentioned
        inputs = np.concatenate(parts, axis=1, dtype=np.float32)
        return inputs, self.priors.categories[descriptors], np.concatenate([offsets, 0 * odds], axis=1)


def qualifier_probabilities(
    inputs: QualifierInputs, network: MLP, thresholds: Thresholds, rows: Array, places: Array
) -> tuple[Array, Array]:
    """The probability of each qualifier if the heading is right, and of its star if it is right too."""
    values, categories, offsets = inputs.of(rows, places)
    outputs = sigmoid((network(values, categories) + offsets).astype(np.float32))
    probabilities, stars = np.split(outputs, 2, axis=1)
    labels = inputs.reranked.finalists.labels[rows, places]
    if inputs.protection and inputs.model.of_contexts is not None:  # not in format 1
        inputs.protection.correct(probabilities, inputs.model.names, rows, labels)
    probabilities = probabilities * inputs.model.allowed(labels)
    if thresholds.redundant_qualifier < 1:
        probabilities[_redundant(probabilities, inputs.model.names)] *= thresholds.redundant_qualifier
    least = top_columns(probabilities, _MOST_QUALIFIERS)[1][:, -1:]
    return probabilities * (probabilities >= least), stars


def _redundant(probabilities: Array, names: list[str]) -> Array:
    related, found = lineal(tuple(names)), np.zeros(probabilities.shape, bool)
    columns, values = top_columns(probabilities, _MOST_QUALIFIERS - 1)
    for best, probability in zip(columns.T, values.T, strict=True):
        found |= related[best] & (probabilities < probability[:, None])
    return found


def choose_qualifiers(
    inputs: QualifierInputs,
    network: MLP | None,
    thresholds: Thresholds,
    rows: Array,
    cells: Array,
    major: Array,
) -> list[tuple[Qualifier, ...]]:
    """For the headings at `cells` of the finalists; `major` says which of them are major topics."""
    finalists = inputs.reranked.finalists
    of_heading = finalists.gather(inputs.reranked.probabilities, cells)
    qualifiers: list[tuple[Qualifier, ...]] = [()] * len(rows)
    asked = np.flatnonzero(of_heading >= thresholds.pair)
    if network is None or not len(asked):
        return qualifiers
    probabilities, stars = qualifier_probabilities(
        inputs, network, thresholds, rows[asked], finalists.places(cells[asked])
    )
    kept = probabilities * of_heading[asked, None] >= thresholds.pair
    # MEDLINE puts a major topic's star on its qualifiers, if it has any: here, on the one likeliest
    # to be both right and starred, and on any other that is likely starred.
    both = stars * probabilities * kept
    stars = ((stars >= 0.5) | (both == both.max(axis=1, keepdims=True))) & major[asked, None]
    which, columns = np.nonzero(kept)
    order = np.argsort(-probabilities[kept], kind="stable")
    which, columns = which[order], columns[order]
    scores = probabilities[which, columns].astype(np.float64).round(4).tolist()
    for heading, column, score, star in zip(
        asked[which].tolist(), columns.tolist(), scores, stars[which, columns].tolist(), strict=True
    ):
        qualifiers[heading] += (Qualifier(inputs.model.names[column], score, star),)
    return qualifiers
