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
    """

    def __init__(self, words: Array, weights: Array, borrowed: Array) -> None:
        self.words, self.weights, self.borrowed = words, weights, borrowed
        self._slots = np.zeros(1 << _SLOT_BITS, np.int32)
        self._slots[words >> (32 - _SLOT_BITS)] = np.arange(len(words), dtype=np.int32)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        path.write_bytes(save({"words": self.words, "weights": self.weights, "borrowed": self.borrowed}))

    def find(self, words: Array) -> tuple[Array, Array]:
        """Each word's place, and whether it is there. Only the few not in their slot need a binary search."""
        places = self._slots.take(words >> (32 - _SLOT_BITS))
        known = self.words.take(places) == words
        missed = np.flatnonzero(~known)
        places[missed], known[missed] = find_sorted(self.words, words[missed])
        return places, known

    def is_borrowed(self, first: Array, second: Array) -> Array:
        return find_sorted(self.borrowed, pair_hashes(first, second))[1]


@cache
def bundled_word_weights() -> WordWeights:
    return WordWeights.load(BUNDLED_LEXICON)
