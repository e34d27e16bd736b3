"""Features read straight from the text: stated ages, words for the people studied, and lengths."""

import numpy as np

from meshtag.models.common.candidates import Features
from meshtag.models.stack.features.inputs import FeatureInputs
from meshtag.text.ages import AGE_GROUPS, age_groups
from meshtag.text.subjects import TAGS, subject_words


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


def subject_features(inputs: FeatureInputs) -> Features:
    candidates, numbers = inputs.candidates, inputs.base.vocabulary.numbers
    columns = [column for column, ui in enumerate(TAGS) if ui in numbers]
    cells = candidates.cells(candidates.rows, np.array([numbers[TAGS[c]] for c in columns], np.intp)).ravel()
    counts = subject_words(inputs.batch.tokens)
    return {
        "in_title": candidates.scatter_max(cells, counts[:, 0, columns].ravel() > 0),
        "words": np.log1p(candidates.scatter_sum(cells, counts.sum(axis=1)[:, columns].ravel())),
        "people": np.log1p(counts[:, :, -1].sum(axis=1, keepdims=True)),
    }
