"""Titles that state a protective effect, as "Aspirin protects against colorectal cancer" does.

The words of such a title are those of any study of risk, so the network expects adverse effects.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from meshtag.arrays import Array, find_all_sorted, ranges
from meshtag.text.terms import Mentions
from meshtag.text.tokens import BREAK, PLURAL, STOP, Tokens, word_hash


def _hashes(words: str) -> Array:
    return np.array([word_hash(word) for word in words.split()], np.uint32)


_PROTECTS = _hashes("protect protected protecting protection protective")
_LOWERS, _RISK = _hashes("reduce reduced lower lowered decrease decreased"), _hashes("risk incidence")
_PREVENT, _PROTECTIVE, _AGAINST, _FROM, _OF, _THE = _hashes("prevent protective against from of the")
_CUES = np.concatenate([_PROTECTS, _LOWERS, [_PREVENT]])
_HARM = _hashes("but despite although whereas adverse safety harm")  # the title may report a harm too
_REACH, _REACH_OF_FROM = 8, 4  # words from "protects" to "against", and to "from"

_HARMS, _PREVENTION = ("adverse effects", "toxicity", "poisoning"), "prevention & control"
_HARM_FACTOR = 0.2
_LEAST_PREVENTION = 0.5  # NLM gives it to about half of such conditions


@dataclass(frozen=True)
class Protection:
    """Headings as `row << 32 | label`."""

    agents: Array  # named in the cue's clause, before it ends
    conditions: Array  # named in the phrase that follows the cue

    @classmethod
    def of(cls, tokens: Tokens, mentions: Mentions | None) -> Self:
        titles = ranges(tokens.bounds[:-1:2], np.diff(tokens.bounds)[::2])
        cues = titles[_among(tokens.word[titles], _CUES)]
        if mentions is None or not len(cues):
            return cls(np.zeros(0, np.int64), np.zeros(0, np.int64))
        objects = _objects(tokens, cues)
        cues, objects = cues[objects > 0], objects[objects > 0]
        own, which = find_all_sorted(mentions.row, tokens.row[objects])
        kept = tokens.in_title[mentions.start[own]]
        own, cues, objects = own[kept], cues[which[kept]], objects[which[kept]]
        start, pairs = mentions.start[own], mentions.row[own].astype(np.int64) << 32 | mentions.label[own]

        flags, words = tokens.flags[titles], tokens.word[titles]
        breaks, stops = titles[flags & BREAK != 0], titles[(flags & (BREAK | STOP) != 0) & (words != _THE)]
        harmful = tokens.row[titles[_among(words, _HARM)]]
        is_agent = (start < objects) & _unbroken(breaks, start, objects) & ~_among(mentions.row[own], harmful)
        # Of what only lowers a risk, NLM gives the adverse effects as often as the network expects.
        is_agent &= ~_among(tokens.word[cues], _LOWERS)
        return cls(pairs[is_agent], pairs[(start >= objects) & _unbroken(stops, objects, start)])

    def correct(self, probabilities: Array, names: list[str], rows: Array, labels: Array) -> None:
        """Change the probabilities of some headings' qualifiers in place."""
        pairs = rows.astype(np.int64) << 32 | labels
        if len(self.agents):
            harms = np.flatnonzero([name in _HARMS for name in names])
            probabilities[np.ix_(np.flatnonzero(_among(pairs, self.agents)), harms)] *= _HARM_FACTOR
        if len(self.conditions) and _PREVENTION in names:
            cells = _among(pairs, self.conditions), names.index(_PREVENTION)
            probabilities[cells] = np.maximum(probabilities[cells], _LEAST_PREVENTION)


def _objects(tokens: Tokens, cues: Array) -> Array:
    """For each cue's first word, where the thing that is kept away begins, or 0 if the cue is incomplete."""
    ahead = np.minimum(cues[:, None] + np.arange(_REACH + 1), len(tokens.table) - 1)
    words = tokens.word[ahead] * (np.cumsum(tokens.flags[ahead] & BREAK, axis=1) == 0)
    # In "a protective antigen from Bacillus anthracis", the word gives a source.
    is_from = (words == _FROM) & (np.arange(_REACH + 1) <= _REACH_OF_FROM) & (words[:, :1] != _PROTECTIVE)
    last = _among(words[:, :1], _PROTECTS) & ((words == _AGAINST) | is_from)
    last[:, 2:4] |= _among(words[:, :1], _LOWERS) & _among(words[:, 1:3], _RISK) & (words[:, 2:4] == _OF)
    # Only "prevents": before "to prevent" stands a treatment under trial, whose harms are often reported.
    last[:, 0] = (words[:, 0] == _PREVENT) & (tokens.flags[cues] & PLURAL != 0)
    return np.where(last.any(axis=1), cues + last.argmax(axis=1) + 1, 0)


def _unbroken(marks: Array, start: Array, end: Array) -> Array:
    """Whether none of the sorted places lies from `start` up to `end`."""
    found: Array = np.searchsorted(marks, start) == np.searchsorted(marks, end)
    return found


def _among(values: Array, few: Array) -> Array:
    return np.asarray(np.equal.outer(few, values).any(axis=0))
