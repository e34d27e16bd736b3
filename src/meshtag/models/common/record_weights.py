"""How much each training record counts. The validation records stand for what the model will be given."""

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array

_OTHER_SOURCE = 0.8
_OLD, _OLD_YEARS = 0.4, 25
_NARROWEST, _NARROWNESS_POWER = 0.4, 0.3


def record_weights(years: Array, in_domain: Array, latest: int, narrowness: Array) -> Array:
    """At most 1. A record counts less if it is from another source than the validation records, the more so
    the narrower that source, and less again if it is decades older, since the rules of indexing have changed.
    """
    of_source = _OTHER_SOURCE * np.maximum(np.maximum(narrowness, 1) ** -_NARROWNESS_POWER, _NARROWEST)
    old = (years > 0) & (years < latest - _OLD_YEARS)
    weights = (np.where(in_domain, 1, of_source) * np.where(old, _OLD, 1)).astype(np.float32)
    relative: Array = weights / weights.max()
    return relative


def shared_topics(counts: csr_array, records: Array) -> Array:
    """The mean number of headings that two records of a source have in common.

    `counts` is sources by descriptors, without check tags, and `records` gives each source's size.
    """
    pairs = counts.multiply(counts).sum(axis=1) - counts.sum(axis=1)
    mean: Array = pairs / np.maximum(records * (records - 1.0), 1)
    return mean
