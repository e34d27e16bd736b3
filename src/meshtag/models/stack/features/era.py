"""Features of the record's year and of each heading's use over the years, since NLM's practice changes."""

import numpy as np

from meshtag.models.common.candidates import Features
from meshtag.models.stack.features.inputs import FeatureInputs
from meshtag.models.stack.priors import COUNT_STEPS, ERAS
from meshtag.models.stack.record_classifiers import PERIODS

_FIRST_YEAR, _LAST_YEAR = 1975, 2025  # years beyond these are treated as these are


def period_features(inputs: FeatureInputs) -> Features:
    """When the words say that a text was written, which stands in for a year that is not given."""
    margins = inputs.outputs.period_margins
    if margins is None:
        return {}
    return {name: np.clip(margins[:, [column]], -2, 2) for column, name in enumerate(PERIODS)}


def era_features(inputs: FeatureInputs) -> Features:
    lifts, labels = inputs.base.priors.era_lifts, inputs.candidates.labels
    if lifts is None:
        return {}
    known = np.array([bool(year) for year in inputs.batch.years])[:, None]
    years = np.array([min(max(year or 0, _FIRST_YEAR), _LAST_YEAR) for year in inputs.batch.years])[:, None]
    eras = np.searchsorted(ERAS, years, "right") - 1
    own = lifts.take(labels, axis=0).transpose(2, 0, 1) / np.float32(COUNT_STEPS)
    return {
        "known": known,
        "age": np.log1p(_LAST_YEAR - years) * known,
        "since_2020": years >= 2020,
        "since_2022": years >= 2022,
        "lift": lifts[labels, eras] * known / np.float32(COUNT_STEPS),
        "lift_before_1990": own[0],
        "lift_1990_to_2015": own[1] + own[2],
        "lift_since_2020": own[4] + own[5],
    }
