"""Explaining a linear score by the words that added most to it."""

import numpy as np

from meshtag.arrays import Array
from meshtag.citation import Evidence, WeightedWords
from meshtag.text import Batch
from meshtag.text.features import occurrences

_EXPLAINING_WORDS = 5


def word_evidence(batch: Batch, row: int, features: Array, terms: Array) -> Evidence:
    """`features` has the keys of the record's features, and `terms` what each added."""
    keys, places = occurrences(batch.tokens.of_row(row))
    words: dict[tuple[str, int, int, str], float] = {}
    for best in np.argsort(-terms, kind="stable")[:_EXPLAINING_WORDS]:
        if terms[best] > 0:
            key = features[best]
            start = int(batch.tokens.bounds[2 * row] + places[keys == key].min())
            quoted = batch.quote(start, start + 1 + int(key & 1))
            # The words of an abbreviation's long form share one place in the text.
            words[quoted] = words.get(quoted, 0) + float(terms[best])
    heaviest = sorted(words.items(), key=lambda item: -item[1])
    return Evidence(words=tuple(WeightedWords(*quoted, round(weight, 4)) for quoted, weight in heaviest))
