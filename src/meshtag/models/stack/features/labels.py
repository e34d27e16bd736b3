"""Features of the descriptor alone: its frequencies and its place in the tree."""

import numpy as np

from meshtag.models.common.candidates import Features
from meshtag.models.stack.features.inputs import FeatureInputs
from meshtag.models.stack.priors import COUNT_STEPS


def prior_features(inputs: FeatureInputs) -> Features:
    priors, labels = inputs.base.priors, inputs.candidates.labels
    seen, in_domain, pubmed, *in_sets = priors.counts.take(labels, axis=0).transpose(2, 0, 1) / np.float32(
        COUNT_STEPS
    )
    shape = priors.shape.take(labels, axis=0)
    if priors.counts[:, 2].any():
        pubmed = np.where(pubmed > 0, pubmed, 5)  # a descriptor without a count is new, and so rare
    return {
        "seen": seen,
        "unseen": seen == 0,
        "seen_in_domain": in_domain,
        "pubmed": pubmed,
        "depth": shape[..., 2],
        "children": np.log1p(shape[..., 3].astype(np.float32)),
    } | ({"in_heading_sets": in_sets[0]} if in_sets else {})  # format 1 has none
