"""Applying another year's MeSH to a trained model."""

import numpy as np

from meshtag.arrays import Array
from meshtag.mesh import Vocabulary
from meshtag.models.base import Model


def apply_year(model: Model, trained: Vocabulary, wanted: Vocabulary) -> tuple[Model, Vocabulary, Array]:
    """The model to use, the vocabulary that numbers its scores, and which of those descriptors to suggest.

    Known descriptors keep their numbers and take their new names, terms and places; new ones follow them.
    """
    if wanted is trained:
        return model, trained, trained.is_subject
    kept = [wanted[wanted.numbers[old.ui]] if old.ui in wanted.numbers else old for old in trained]
    added = [new for new in wanted if new.ui not in trained.numbers]
    both = Vocabulary.of(kept + added, wanted.year, wanted.extras, supplementary=wanted.supplementary)
    current = np.array([ui in wanted.numbers for ui in both.uis]) & both.is_subject
    return model.with_vocabulary(both), both, current
