"""Choosing the major topics, which MEDLINE marks with a star."""

import numpy as np

from meshtag.arrays import Array
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.reranker import RerankOutput
from meshtag.models.stack.thresholds import NEVER, Thresholds


def star_probabilities(reranked: RerankOutput, priors: LabelPriors) -> Array:
    """For each finalist, the probability that it is both right and a major topic."""
    both: Array = reranked.probabilities * reranked.major * ~priors.is_check_tag[reranked.finalists.labels]
    return both


def choose_stars(
    reranked: RerankOutput, priors: LabelPriors, thresholds: Thresholds, heading_threshold: float
) -> Array:
    """The finalists above the threshold and, as every MEDLINE record has a star, the likeliest one given."""
    if thresholds.major == NEVER:
        return np.zeros(reranked.finalists.shape, bool)
    probabilities = star_probabilities(reranked, priors)
    best = (probabilities * (reranked.probabilities >= heading_threshold)).max(axis=1, keepdims=True)
    starred: Array = (probabilities >= thresholds.major) | ((probabilities == best) & (best > 0))
    return starred
