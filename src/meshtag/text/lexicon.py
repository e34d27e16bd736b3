"""The English words that the warnings know, with their weights for biomedicine and for other fields."""

from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from meshtag.arrays import Array, find_sorted

BUNDLED_LEXICON = Path(__file__).parents[1] / "data" / "lexicon.safetensors"  # see recipes/lexicon
WEIGHT_SCALE = 64  # weights are stored as integers, so that their sums are exact

_SLOT_BITS = 20


def pair_hashes(first: Array, second: Array) -> Array:
    hashes: Array = first.astype(np.uint64) << np.uint64(32) | second
    return hashes


class WordWeights:
    """`words` are values of `Tokens.word`, sorted; `weights` is (2, words): biomedicine, other fields.

    `borrowed` holds the sorted hashes of pairs in which a foreign word is at home in English ("de novo").
    `clinical` holds those of the words and pairs that name a disorder, a part of the body or a drug.
    """

    def __init__(self, words: Array, weights: Array, borrowed: Array, clinical: Array) -> None:
        self.words, self.weights, self.borrowed, self.clinical = words, weights, borrowed, clinical
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._slots[words >> (32 - _SLOT_BITS)] = np.arange(len(words), dtype=np.int32)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        names = ("words", "weights", "borrowed", "clinical")
        path.write_bytes(save({name: getattr(self, name) for name in names}))

    def find(self, words: Array) -> tuple[Array, Array]:
        """Each word's place, and whether it is there. Only the few not in their slot need a binary search."""
        places = self._slots.take(words >> (32 - _SLOT_BITS))
        known = self.words.take(places) == words
        missed = np.flatnonzero(~known)
        places[missed], known[missed] = find_sorted(self.words, words[missed])
        return places, known

    def is_borrowed(self, first: Array, second: Array) -> Array:
        return find_sorted(self.borrowed, pair_hashes(first, second))[1]

    def is_clinical(self, first: Array, second: Array) -> Array:
        """Whether `first` is such a term, alone or followed by `second`."""
        alone, paired = first.astype(np.uint64), pair_hashes(first, second)
        found: Array = find_sorted(self.clinical, alone)[1] | find_sorted(self.clinical, paired)[1]
        return found


@cache
def bundled_word_weights() -> WordWeights:
    return WordWeights.load(BUNDLED_LEXICON)
