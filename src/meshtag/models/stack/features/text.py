"""Features read straight from the text: stated ages, and lengths."""

import numpy as np

from meshtag.models.common.candidates import Features
from meshtag.models.stack.features.inputs import FeatureInputs
from meshtag.text.ages import AGE_GROUPS, age_groups


def text_features(inputs: FeatureInputs) -> Features:
    batch, candidates, numbers = inputs.batch, inputs.candidates, inputs.base.vocabulary.numbers
    ages = age_groups(batch)
    groups = [place for place, ui in enumerate(AGE_GROUPS) if ui in numbers]
    tags = np.array([numbers[ui] for ui in AGE_GROUPS if ui in numbers], np.intp)
    cells = candidates.cells(candidates.rows, tags).ravel()
    lengths = np.log(np.diff(batch.tokens.bounds)).reshape(-1, 2)
    return {
        "age_fits": candidates.scatter_sum(cells, ages[:, groups].ravel() > 0),
        "age_stated": ages.any(axis=1, keepdims=True),
        "age_groups": (ages > 0).sum(axis=1, keepdims=True),
        "title_length": lengths[:, :1],
        "abstract_length": lengths[:, 1:],
    }
