"""The reranker: a small network scores all candidates, and a larger one the best of them in their context.

Neither knows which descriptor it scores, only its features and its branch of the tree (or its check tag).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array, sigmoid, top_columns
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.features import CandidateFeatures, extract_context
from meshtag.models.stack.features.inputs import ContextInputs
from meshtag.models.stack.mlp import MLP

FINALISTS = 48
_PADDING = -1000.0  # the logit of an empty place


@dataclass(frozen=True)
class Shortlist:
    """What the first network gives the second."""

    probabilities: Array  # of all candidates
    places: Array  # of the finalists among the candidates
    finalists: Candidates
    inputs: Array  # records by finalists by features, the context features last
    context_names: list[str]


def shortlist(
    first: MLP, base: BaseModels, features: CandidateFeatures, context_names: Sequence[str] | None = None
) -> Shortlist:
    candidates, rows = features.candidates, features.candidates.rows
    categories = base.priors.categories.take(candidates.labels, axis=0)
    logits = first(features.values.transpose(0, 2, 1), categories)[..., 0]
    logits[~candidates.mask] = _PADDING
    places, best = top_columns(logits, FINALISTS)
    finalists = Candidates(candidates.labels[rows, places], candidates.mask[rows, places], len(base.priors))
    values = (
        kernels.candidates.chosen_features(features.values, places)
        if kernels.available()
        else features.values[rows, :, places]
    )
    by_name = dict(zip(features.names, values.transpose(2, 0, 1), strict=True))
    context = extract_context(
        ContextInputs(base, finalists, best, sigmoid(best) * finalists.mask, by_name), context_names
    )
    inputs = np.concatenate([values, context.values.transpose(0, 2, 1)], axis=2)
    return Shortlist(sigmoid(logits) * candidates.mask, places, finalists, inputs, context.names)


@dataclass(frozen=True)
class RerankOutput:
    finalists: Candidates
    probabilities: Array  # of each finalist
    major: Array  # the probability that a finalist is a major topic, if it is right
    places: Array  # of the finalists among the candidates
    first_probabilities: Array  # of all candidates
    inputs: Array  # the finalists' features

    @property
    def all_probabilities(self) -> Array:
        """For all candidates: those that were not finalists keep the first network's answer."""
        probabilities = self.first_probabilities.copy()
        probabilities[self.finalists.rows, self.places] = self.probabilities
        return probabilities


@dataclass(frozen=True)
class Reranker:
    """Two networks, and the names of the features that they were fitted on, in order."""

    first: MLP
    second: MLP
    features: list[str]
    context_features: list[str]

    def __call__(self, base: BaseModels, features: CandidateFeatures) -> RerankOutput:
        short = shortlist(self.first, base, features, self.context_features)
        finalists = short.finalists
        outputs = sigmoid(self.second(short.inputs, base.priors.categories[finalists.labels]))
        return RerankOutput(
            finalists,
            outputs[..., 0] * finalists.mask,
            outputs[..., 1],
            short.places,
            short.probabilities,
            short.inputs,
        )
