"""Words for states of mind and behaviour that end a proper name, as in "the Great Depression".

Everyday language borrows these words. Other such names mostly mean what they say: the Chenab River is a
river, and the Great Plague a plague.
"""

from dataclasses import replace

import numpy as np

from meshtag.arrays import Array
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.reranker import RerankOutput
from meshtag.text.terms import Mentions
from meshtag.text.tokens import CAPITALISED, CAPITALS, STOP, Tokens, word_hash

_THE = word_hash("the")
_PSYCHOLOGY, _MENTAL_DISORDERS = ord("F"), "F03"
_FACTOR = 0.2


def with_proper_names(
    reranked: RerankOutput, base: BaseModels, tokens: Tokens, mentions: Mentions
) -> RerankOutput:
    """Discount such a heading if its every mention ends a name."""
    own = np.flatnonzero(base.priors.branches[mentions.label] == _PSYCHOLOGY)
    in_name = _ends_name(tokens, mentions.start[own], mentions.end[own])
    if not in_name.any():
        return reranked
    finalists, labels = reranked.finalists, mentions.label[own]
    in_name[in_name] = [
        not any(position.startswith(_MENTAL_DISORDERS) for position in base.vocabulary[label].tree_numbers)
        for label in labels[in_name].tolist()
    ]
    cells = finalists.cells(mentions.row[own], labels)
    borrowed = finalists.scatter_max(cells, in_name) > finalists.scatter_max(cells, ~in_name)
    probabilities = reranked.probabilities.copy()
    probabilities[borrowed] *= _FACTOR
    return replace(reranked, probabilities=probabilities)


def _ends_name(tokens: Tokens, start: Array, end: Array) -> Array:
    """Whether each mention is the second of two capitalised words after "the", and ends its phrase.

    The last word of a name says what kind of thing it is, so "the Beck Depression Inventory" does not count,
    nor does "the Hospital Anxiety and Depression Scale".
    """
    flags = tokens.flags
    first, second = (flags.take(start - n, mode="wrap") & (CAPITALISED | CAPITALS | STOP) for n in (1, 0))
    goes_on = (flags[end] & STOP != 0) & (flags.take(end + 1, mode="clip") & CAPITALISED != 0)
    found: Array = (first == CAPITALISED) & (second == CAPITALISED) & (end - start == 1)
    found &= (tokens.word[start - 2] == _THE) & tokens.ends_phrase(end) & ~goes_on
    return found
