"""Features from a candidate generator: its own, and each candidate's score and rank."""

import numpy as np

from meshtag.arrays import place_of_entries, row_of_entries
from meshtag.models.common.candidates import Features
from meshtag.models.stack.base_models import PROPOSALS
from meshtag.models.stack.features.inputs import FeatureInputs


def generator_features(name: str, inputs: FeatureInputs) -> Features:
    prediction, candidates = inputs.outputs.predictions[name], inputs.candidates
    scores = prediction.scores
    cells = candidates.cells(row_of_entries(scores), scores.indices)
    return inputs.base.generators[name].features(inputs.batch, prediction, candidates) | {
        "score": candidates.scatter_max(cells, np.sqrt(scores.data)),
        "rank": candidates.scatter_max(cells, np.log((PROPOSALS + 20) / (place_of_entries(scores) + 1))),
    }
