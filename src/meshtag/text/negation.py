"""Mentions that a text denies, as in "patients without hypertension", after the manner of NegEx."""

import numpy as np

from meshtag.arrays import Array
from meshtag.text.tokens import BREAK, CAPITALS, STOP, Tokens, word_hash


def _hashes(words: str) -> Array:
    return np.array([word_hash(word) for word in words.split()], np.uint32)


_BEFORE = _hashes("without no nor neither absence excluding excluded except lacking")
_JOINING = _hashes("of or a an any")
_EITHER = _hashes("and or versus vs")  # "with or without" denies nothing
_REACH = 3


def negated(tokens: Tokens, start: Array) -> Array:
    """Whether a negating word stands shortly before each token, in its phrase.

    "Non-", "-free" and "-negative" do not count: indexers give such headings as often as any.
    """
    found, in_phrase = np.zeros(len(start), bool), np.ones(len(start), bool)
    for distance in range(1, _REACH + 1):  # before the first token stands the last, which is a break
        before = (start - distance) % max(len(tokens.table), 1)
        word, flags = tokens.word[before], tokens.flags[before]
        denies = np.flatnonzero(in_phrase & _among(word, _BEFORE) & (flags & CAPITALS == 0))
        found[denies[~_among(tokens.word[before[denies] - 1], _EITHER)]] = True
        in_phrase &= (flags & (BREAK | STOP) == 0) | _among(word, _JOINING)
    return found


def _among(words: Array, listed: Array) -> Array:
    found: Array = (listed[:, None] == words).any(axis=0)
    return found
