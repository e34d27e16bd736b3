"""Headings that the text may never name, proposed because they occur with those that the generators found."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import row_of_entries, top_entries
from meshtag.models.stack.priors import LabelPriors

_SEEDS = 20


def related_headings(proposals: Sequence[csr_array], priors: LabelPriors, depth: int) -> csr_array:
    """A heading's score is the expected number of the likeliest proposals that it occurs with."""
    rows, labels = (
        np.concatenate(list(map(row_of_entries, proposals))),
        np.concatenate([own.indices for own in proposals]),
    )
    values = np.concatenate([own.data for own in proposals]) * ~priors.is_check_tag[labels] / len(proposals)
    seeds = top_entries(csr_array((values, (rows, labels)), (proposals[0].shape[0], len(priors))), _SEEDS)
    return top_entries(priors.cooccurrence.product(seeds), depth)
