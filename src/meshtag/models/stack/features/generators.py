"""Features from a candidate generator, which is any method of `models/registry.py` used as a member."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import place_of_entries, row_of_entries
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.stack.base_models import PROPOSALS
from meshtag.models.stack.features.inputs import FeatureInputs


def generator_features(name: str, inputs: FeatureInputs) -> Features:
    prediction, candidates = inputs.outputs.predictions[name], inputs.candidates
    own = inputs.base.generators[name].features(inputs.batch, prediction, candidates)
    return own | _ranked(prediction.scores, candidates)


def related_features(inputs: FeatureInputs) -> Features:
    related = inputs.outputs.related
    return {} if related is None else _ranked(related.cooccurring, inputs.candidates)


def label_network_features(inputs: FeatureInputs) -> Features:
    related, network, labels = inputs.outputs.related, inputs.base.label_network, inputs.candidates.labels
    if network is None or related is None or related.encoded is None:
        return {}
    lifts = network.lifts(related.encoded, labels)
    return {"lift": lifts, "logit": lifts + network.biases[labels]}


def _ranked(scores: csr_array, candidates: Candidates) -> Features:
    cells = candidates.cells(row_of_entries(scores), scores.indices)
    return {
        "score": candidates.scatter_max(cells, np.sqrt(scores.data)),
        "rank": candidates.scatter_max(cells, np.log((PROPOSALS + 20) / (place_of_entries(scores) + 1))),
    }
