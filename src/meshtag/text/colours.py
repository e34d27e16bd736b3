"""Telling "black carbon" from "Black patients", which MeSH's term Blacks would match alike."""

import numpy as np

from meshtag.arrays import Array
from meshtag.text.tokens import BREAK, NUMBER, PLURAL, STOP, Tokens, word_hash

_COLOURS = np.array([word_hash("black"), word_hash("white")], np.uint32)
_PEOPLE = (
    "adolescent adult african american boy caregiver child children cohort community control donor ethnicity "
    "family father female girl group hispanic individual infant male man men mother nurse parent participant "
    "patient people person physician population race racism resident respondent student subject survivor "
    "teenager veteran woman women worker youth"
)
_PEOPLE_HASHES = np.array([word_hash(word) for word in _PEOPLE.split()], np.uint32)
_REACH = 4  # "Black breast cancer survivors"


def mere_colours(tokens: Tokens) -> Array:
    """Whether each token is just a colour, which describes the next word, with no word for people near."""
    mere: Array = (tokens.word == _COLOURS[0]) | (tokens.word == _COLOURS[1])
    at = np.flatnonzero(mere)
    after = np.minimum(at[:, None] + np.arange(1, _REACH + 1), len(tokens.table) - 1)
    in_phrase = np.cumsum(tokens.flags[after] & BREAK, axis=1) == 0
    of_people = (np.isin(tokens.word[after], _PEOPLE_HASHES) & in_phrase).any(axis=1)
    describes = (tokens.flags[at] & PLURAL == 0) & (tokens.flags[after[:, 0]] & (STOP | BREAK | NUMBER) == 0)
    mere[at] = describes & ~of_people
    return mere
