"""The pairs of a record and a descriptor that the adapter scores, and their features.

A stored adapter has a coefficient for each column, so a change here needs a new version of its format.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, find_sorted, row_of_entries, values_at
from meshtag.models.stack.adaptation.kernel import LEAST_SCORE
from meshtag.models.stack.adaptation.regression import Estimates
from meshtag.models.stack.priors import COUNT_STEPS, LabelPriors
from meshtag.models.validation_scores import at_least

_LEAST_ERROR, _LEAST_VOTE = 0.04, 0.15  # for a descriptor that the stack does not propose


@dataclass(frozen=True)
class PairFeatures:
    pairs: csr_array  # an entry for each pair, in the order of the other arrays
    scores: Array  # the stack's
    logits: Array
    values: Array  # pairs by features


def pair_features(scores: csr_array, estimates: Estimates, priors: LabelPriors) -> PairFeatures:
    proposed = at_least(scores, LEAST_SCORE)
    rows, columns = np.nonzero((estimates.error > _LEAST_ERROR) | (estimates.vote > _LEAST_VOTE))
    labels = estimates.descriptors[columns]
    kept = priors.suggestible[labels]
    pairs = proposed + csr_array((np.ones(kept.sum()), (rows[kept], labels[kept])), scores.shape)
    pairs.sort_indices()
    rows, labels = row_of_entries(pairs), pairs.indices
    columns, local = find_sorted(estimates.descriptors, labels)

    def at(estimate: Array) -> Array:
        values: Array = estimate[rows, columns].astype(np.float64) * local
        return values

    own = values_at(scores, pairs).astype(np.float64)
    score = own * (own >= LEAST_SCORE)  # as a local record's is stored
    logits, error, count = _logit(score, 0.002), at(estimates.error), at(estimates.count)
    evidence = [
        error,
        np.sqrt(np.maximum(error, 0)),
        np.sqrt(np.maximum(-error, 0)),
        _logit(score + error, 0.01) - logits,
        at(estimates.heading),
        np.sqrt(at(estimates.vote)),
        np.sqrt(at(estimates.expected_vote)),
        np.log1p(count),
        np.log1p(count) - np.log1p(at(estimates.expected_count)),
        priors.counts[labels, 0] / (3 * COUNT_STEPS),
        priors.is_check_tag[labels],
        np.log1p(np.bincount(rows, score, scores.shape[0]))[rows] - 2,
    ]
    calibration = [np.ones(len(score)), score == 0, score, logits, logits * np.log1p(count) / 3]
    # Evidence weighs differently for a descriptor that the stack already favours.
    values = np.stack([*calibration, *evidence, *(np.sqrt(score) * column for column in evidence)], axis=1)
    return PairFeatures(pairs, own, logits, values)


def _logit(probabilities: Array, margin: float) -> Array:
    clipped = np.clip(probabilities, margin, 1 - margin)
    logits: Array = np.log(clipped / (1 - clipped))
    return logits
