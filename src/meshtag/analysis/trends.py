"""Which categories are rising and falling: their shares of the later periods beside those of the earlier."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from meshtag.analysis.summary import Summary
from meshtag.arrays import Array

_FALSE_DISCOVERIES = 0.1


@dataclass(frozen=True)
class Trends:
    """The arrays have an item for each category, by its number."""

    first_later: int  # the group with which the later half begins
    earlier: Array  # share of the total
    later: Array
    strength: Array  # the z-score of the change in its share of the records
    is_clear: Array  # whether the change is more than chance would give among so many categories


def trends_of(summary: Summary) -> Trends | None:
    """None unless the groups are two periods or more. They are split so as to halve the records."""
    grouping, counts = summary.portfolio.grouping, summary.counts
    periods = len(grouping.labels) - (grouping.labels[-1] is None)
    if not grouping.is_time or periods < 2:
        return None
    sizes = np.bincount(grouping.numbers)[:periods]
    first_later = int(np.abs(np.cumsum(sizes)[:-1] - sizes.sum() / 2).argmin()) + 1
    shares, records, halves = [], [], []
    for start, end in ((0, first_later), (first_later, periods)):
        cells = (counts.groups >= start) & (counts.groups < end) & (counts.categories >= 0)
        count, found = (
            np.bincount(counts.categories[cells], values[cells], len(summary.categories))
            for values in (counts.count, counts.records)
        )
        shares.append(count / (summary.totals[start:end].sum() or np.inf))
        records.append(found)
        halves.append(sizes[start:end].sum())
    pooled = np.clip((records[0] + records[1]) / sum(halves), 1e-9, 1 - 1e-9)
    spread = np.sqrt(pooled * (1 - pooled) * (1 / halves[0] + 1 / halves[1]))
    strength = (records[1] / halves[1] - records[0] / halves[0]) / spread
    # Benjamini and Hochberg's procedure.
    p_values = 2 * ndtr(-np.abs(strength))
    ordered = np.sort(p_values[summary.estimator.chosen])
    passing = ordered <= _FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1) / len(ordered)
    is_clear = (p_values <= ordered[passing].max(initial=-1)) & (strength * (shares[1] - shares[0]) > 0)
    return Trends(first_later, shares[0], shares[1], strength, is_clear)
