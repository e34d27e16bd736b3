"""The seeds that are about something else than the rest."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.search.blocks import Block
from meshtag.search.seeds import SeedSet

_MAJORITY = 0.65
_MOST_MISFITS = 0.3  # of the seeds
_LEAST_SIMILARITY = 0.3  # beside the median seed's


def similarities(seeds: SeedSet) -> Array:
    """The cosine between each seed's TF-IDF vector and the sum of the others'."""
    index, background = seeds.index, seeds.thesaurus.background
    rows = index.text_at(np.arange(len(index.tokens))) // 2
    vectors = csr_array((np.ones(len(rows)), (rows, index.tokens)), (len(seeds), len(index.words)))
    counts = np.array([background.count(word) for word in index.words])
    weights = np.log(background.tables.texts / (counts + 5)).clip(min=0) ** 2
    weights *= [word.isalpha() for word in index.words]
    vectors.data = (1 + np.log(vectors.data)) * weights[vectors.indices]
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(np.maximum(lengths, 1e-9), np.diff(vectors.indptr))
    found: Array = vectors @ vectors.sum(axis=0) - (lengths > 0)
    return found


def misfits(seeds: SeedSet, concepts: Sequence[Block]) -> Array:
    """Those that have none of the concepts that most seeds have, and few words in common with them."""
    none = np.zeros(len(seeds), bool)
    shared = [block.found for block in concepts if block.found.mean() >= _MAJORITY]
    if not shared or (lacking := ~np.any(shared, axis=0)).sum() == 0:
        return none
    similar = similarities(seeds)
    found: Array = lacking & (similar <= _LEAST_SIMILARITY * np.median(similar))
    return found if found.mean() <= _MOST_MISFITS else none
