"""Giving nothing to a text that is about nothing, such as "No abstract available"."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries
from meshtag.models.base import Capability
from meshtag.text import Batch

_ENOUGH_WORDS = 4
_WEAK_SCORE = 0.2  # a linear classifier does not reach it from its bias alone
_SURE_TERM, _MANY_TERMS = 0.5, 2.0  # the best score of a matched term, and the sum of their scores


def abstains(
    batch: Batch, known: Array, scored: Iterable[tuple[Capability, csr_array]], is_check_tag: Array
) -> Array:
    """`known` counts each text's words that occur in training. `scored` has each generator's scores.

    A text mostly of known words needs several of them, or a weak score for a subject. Any other needs MeSH
    terms, which is all that a model of a small corpus has to go by.
    """
    words = np.bincount(batch.counts.rows[batch.counts.keys & 1 == 0], minlength=len(batch))
    has_subject, has_terms = known >= _ENOUGH_WORDS, np.zeros(len(batch), bool)
    for capabilities, matrix in scored:
        if capabilities & (Capability.TERM_MATCHING | Capability.CLASSIFICATION):
            kept = ~is_check_tag[matrix.indices]
            rows, scores = row_of_entries(matrix)[kept], matrix.data[kept]
            has_subject[rows[scores >= _WEAK_SCORE]] = True
        if Capability.TERM_MATCHING in capabilities:
            has_terms[rows[(scores >= _SURE_TERM) | (scores >= _WEAK_SCORE) & (words[rows] <= 3)]] = True
            has_terms |= np.bincount(rows, scores, len(batch)) >= _MANY_TERMS
    empty: Array = ~(has_terms | has_subject & (2 * known >= words))
    return empty
