"""Features of the record as a whole."""

import numpy as np

from meshtag.models.common.candidates import Features
from meshtag.models.stack.features.inputs import FeatureInputs

# 1 when indexing. Training sets it to 0 for records from other sources than the validation set's, so that the
# reranker learns from them what a feature means, but not how often their indexers acted on it.
IN_DOMAIN = "record.in_domain"
# These change how a record is indexed: a review, for one, seldom gets ages or sexes.
_TYPES = ("Review", "Systematic Review", "Case Reports", "Randomized Controlled Trial")


def record_features(inputs: FeatureInputs) -> Features:
    types = enumerate(inputs.base.classifiers.types.names)
    margins = inputs.outputs.type_margins
    return {"in_domain": np.ones(1)} | {
        name: np.clip(margins[:, [column]], -1.5, 1.5) for column, name in types if name in _TYPES
    }
