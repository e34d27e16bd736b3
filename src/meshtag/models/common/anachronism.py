"""Whether a descriptor existed when a record was indexed. If not, its absence teaches nothing."""

from collections.abc import Sequence

import numpy as np

from meshtag.arrays import Array

# NLM numbers descriptors in the order of their creation. Some numbers, and about when they were given out.
_NUMBERS = (
    15_000,
    15_001,
    18_000,
    20_500,
    24_000,
    45_000,
    54_000,
    61_000,
    66_000,
    75_000,
    82_000,
    90_000,
    99_500,
)
_YEARS = (1960, 1989, 1994, 2000, 2002, 2004, 2008, 2012, 2015, 2018, 2020, 2022, 2026)
_GRACE = 1  # a record is often indexed in the year after its publication


def first_years(uis: Sequence[str], assigned: Array) -> Array:
    """For each descriptor, about the earliest year of a record that could be given it.

    `assigned` marks those that the corpus has. One that is newer than all of them is in no record of any
    year, as when a corpus has been mapped to an older MeSH.
    """
    numbers = np.array([int(ui[1:]) if ui[1:].isdecimal() else 0 for ui in uis])
    years = np.interp(numbers, _NUMBERS, _YEARS) - _GRACE
    return np.where(numbers > numbers[assigned].max(initial=0), np.inf, years)
