"""Telling a text that is about something from one that is not, such as "No abstract available"."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries
from meshtag.models.witness import Testimony
from meshtag.text import Batch

_ENOUGH_WORDS = 4
_HINT = 0.2  # a score that `linear` does not reach from its biases alone
_SURE_TERM, _MANY_TERMS = 0.5, 2.0  # the dictionary's best score, and the sum of its scores


def meaningful(
    batch: Batch, known: Array, testimonies: Mapping[str, Testimony], is_check_tag: Array
) -> Array:
    """`known` counts the words of each text that training met.

    A text mostly of such words needs several of them, or a hint of a subject. Any other needs MeSH terms,
    which is all that a model of a small corpus has to go by.
    """
    words = np.bincount(batch.counts.rows[batch.counts.keys & 1 == 0], minlength=len(batch))
    hinted, named = known >= _ENOUGH_WORDS, np.zeros(len(batch), bool)
    for name in testimonies.keys() & {"dictionary", "linear"}:
        rows, scores = _subjects(testimonies[name].scores, is_check_tag)
        hinted[rows[scores >= _HINT]] = True
        if name == "dictionary":
            named[rows[(scores >= _SURE_TERM) | (scores >= _HINT) & (words[rows] <= 3)]] = True
            named |= np.bincount(rows, scores, len(batch)) >= _MANY_TERMS
    found: Array = named | hinted & (2 * known >= words)
    return found


def _subjects(scores: csr_array, is_check_tag: Array) -> tuple[Array, Array]:
    kept = ~is_check_tag[scores.indices]
    return row_of_entries(scores)[kept], scores.data[kept]
