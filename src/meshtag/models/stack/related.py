"""Headings that the text may never name, proposed because they occur with those that the generators found."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries, top_sums
from meshtag.models.stack.label_network import LabelNetwork
from meshtag.models.stack.priors import LabelPriors

_SEEDS = 20
_AGREEING = 3  # generators whose full scores make a heading certain


@dataclass(frozen=True)
class RelatedHeadings:
    """Both matrices are stored best first. The last two are None in a stack without a label network."""

    cooccurring: csr_array  # the expected number of seeds that the heading occurs with
    predicted: csr_array | None
    encoded: Array | None


def related_headings(
    proposals: Sequence[csr_array], priors: LabelPriors, network: LabelNetwork | None, depth: int
) -> RelatedHeadings:
    """The seeds are the proposals with the highest sums of scores."""
    rows, labels = (
        np.concatenate(list(map(row_of_entries, proposals))),
        np.concatenate([own.indices for own in proposals]),
    )
    values = np.concatenate([own.data for own in proposals]) / min(len(proposals), _AGREEING)
    strong = np.flatnonzero(values > 0.04)
    shape = (proposals[0].shape[0], len(priors))
    seeds = top_sums(rows[strong], labels[strong], values[strong], shape, _SEEDS)
    np.minimum(seeds.data, 1, out=seeds.data)
    encoded = network.encode(seeds) if network else None
    seeds.data *= ~priors.is_check_tag[seeds.indices]
    cooccurring = priors.cooccurrence.top_product(seeds, depth)
    return RelatedHeadings(
        cooccurring, network.propose(encoded, depth) if network and encoded is not None else None, encoded
    )
