"""The reranker: a small network scores all candidates, and a larger one the best of them in their context.

Neither knows which descriptor it scores, only its features and its branch of the tree (or its check tag).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import Array, from_columns, sigmoid, top_columns
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.features import CandidateFeatures, extract_context
from meshtag.models.stack.features.inputs import ContextInputs
from meshtag.models.stack.mlp import MLP

_NEGATED = "dictionary.negated"  # the share of a heading's mentions that the text denies
_BY_MESH_TERM, _HIGHEST_FLOOR = "dictionary.by_mesh_term", 0.8
_WHOLE_NAME, _FLOOR_OF_NAME = 0.97, 0.35  # for a name whose words are all in the title, in any order
_PADDING = -1000.0  # the logit of an empty place


class Pruning(msgspec.Struct, frozen=True):
    """Only the leading candidates can be finalists. The rest serve a long ranking, and score below `cap`.

    The defaults are format 1's.
    """

    finalists: int = 48
    leading: int | None = None
    cap: float = 1.0

    def needed(self, candidates: int, least: float) -> int:
        """How many of the candidates can have a score that is shown as `least` or more."""
        return min(candidates, self.leading) if self.leading and least > self.cap + 1e-4 else candidates

    def probabilities(self, logits: Array) -> Array:
        probabilities = sigmoid(logits)
        if self.leading:
            probabilities[:, self.leading :] = self.cap * np.tanh(probabilities[:, self.leading :] / self.cap)
        return probabilities


@dataclass(frozen=True)
class Shortlist:
    """What the first network gives the second."""

    probabilities: Array  # of all candidates
    places: Array  # of the finalists among the candidates
    finalists: Candidates
    inputs: Array  # records by finalists by features, the context features last
    context_names: list[str]
    floors: Array  # of the finalists


def _floors(base: BaseModels, features: CandidateFeatures) -> Array:
    """The least probability of each candidate: for a new heading that the text names, the dictionary's score.

    No training record can have such a heading, so the other members' silence says nothing against it.
    """
    floors = np.zeros(features.candidates.shape, np.float32)
    if _BY_MESH_TERM in features.names:  # not in format 1
        rows, places = np.nonzero(base.priors.is_new[features.candidates.labels])
        own = dict(zip(features.names, features.values[rows, :, places].T, strict=True))
        named = own[_BY_MESH_TERM] * (own["dictionary.free_mentions"] > 0)
        scored = named * np.minimum(own["dictionary.score"] ** 2, _HIGHEST_FLOOR)
        spelt_out = (own["dictionary.name_in_title"] > _WHOLE_NAME) & (own["dictionary.name_words"] > 1)
        floors[rows, places] = np.maximum(scored, _FLOOR_OF_NAME * spelt_out)
    return floors


def shortlist(
    first: MLP,
    pruning: Pruning,
    base: BaseModels,
    features: CandidateFeatures,
    context_names: Sequence[str] | None = None,
) -> Shortlist:
    candidates, rows = features.candidates, features.candidates.rows
    categories = base.priors.categories.take(candidates.labels, axis=0)
    logits = first(features.values.transpose(0, 2, 1), categories)[..., 0]
    if (floors := _floors(base, features)).any():
        raised = floors > sigmoid(logits)
        logits[raised] = np.log(floors[raised] / (1 - floors[raised]))
    logits[~candidates.mask] = _PADDING
    places, best = top_columns(logits[:, : pruning.leading], pruning.finalists)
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
    return Shortlist(
        pruning.probabilities(logits) * candidates.mask,
        places,
        finalists,
        inputs,
        context.names,
        floors[rows, places],
    )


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

    def scores(self, candidates: Candidates, width: int) -> csr_array:
        """Records by descriptors. A namesake that took a finalist's place has only that score."""
        labels, probabilities, finalists = candidates.labels, self.all_probabilities, self.finalists
        rows, places = np.nonzero(labels[finalists.rows, self.places] != finalists.labels)
        if len(rows):
            labels, namesakes = labels.copy(), finalists.labels[rows, places]
            which, former = np.nonzero(labels[rows] == namesakes[:, None])
            probabilities[rows[which], former] = 0
            labels[rows, self.places[rows, places]] = namesakes
        return from_columns(labels, probabilities, width)


@dataclass(frozen=True)
class Reranker:
    """Two networks, and the names of the features that they were fitted on, in order."""

    first: MLP
    second: MLP
    features: list[str]
    context_features: list[str]
    pruning: Pruning

    def __call__(self, base: BaseModels, features: CandidateFeatures) -> RerankOutput:
        short = shortlist(self.first, self.pruning, base, features, self.context_features)
        finalists = short.finalists
        outputs = sigmoid(self.second(short.inputs, base.priors.categories[finalists.labels]))
        if _NEGATED in self.features:  # such mentions are too rare for the network to learn from
            outputs[..., 1] *= short.inputs[..., self.features.index(_NEGATED)] < 1
        return RerankOutput(
            finalists,
            np.maximum(outputs[..., 0], short.floors) * finalists.mask,
            outputs[..., 1],
            short.places,
            short.probabilities,
            short.inputs,
        )
