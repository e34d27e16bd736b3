"""The terms of a vocabulary, and the entries that they make."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from meshtag.arrays import Array
from meshtag.mesh import Vocabulary
from meshtag.text.terms import entries, is_loose, spellings
from meshtag.text.words import CHUNK, words

# Where an entry comes from. Of several origins, it keeps the first.
NAME, ENTRY_TERM, SYNONYM, KEY_WORD = range(4)
_CODE = re.compile(r"[A-Z]{3,}s?|(?=.*[A-Z])(?=.*\d)\w{3,}")  # PFAS, H5N1
_WORD = re.compile(r"[^\W\d_]{5,}")


def mesh_terms(vocabulary: Vocabulary) -> Iterator[tuple[str, int]]:
    """Each subject descriptor's terms, its name first."""
    for number, descriptor in enumerate(vocabulary):
        if vocabulary.is_subject[number]:
            extras = vocabulary.extras.get(descriptor.ui)
            terms = (descriptor.name, *descriptor.entry_terms, *(extras.more_terms if extras else ()))
            forms = dict.fromkeys(form for term in terms for form in spellings(term))
            yield from ((form, number) for form in forms)


def _synonyms(vocabulary: Vocabulary) -> Iterator[tuple[str, int]]:
    for number, ui in enumerate(vocabulary.uis):
        if vocabulary.is_subject[number] and (extras := vocabulary.extras.get(ui)):
            yield from ((form, number) for synonym in extras.synonyms for form in spellings(synonym))


def _key_words(terms: list[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """A word of a longer term names the descriptor if no other has that word; a code may be shared by two."""
    having = defaultdict(set)
    for term, number in terms:
        for chunk in CHUNK.findall(term):
            having[chunk].add(number)
    by_word: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    for chunk, numbers in having.items():
        by_word[tuple(words(chunk))] |= numbers
    for chunk, numbers in having.items():
        most = 2 if _CODE.fullmatch(chunk) else 1 if _WORD.fullmatch(chunk) else 0
        if len(by_word[tuple(words(chunk))]) <= most:
            yield from ((chunk, number) for number in sorted(numbers))


@dataclass(frozen=True)
class TermEntries:
    terms: list[tuple[str, int]]  # MeSH's own
    entries: Array  # sorted and distinct
    origins: Array

    @classmethod
    @lru_cache(maxsize=1)  # a stack asks once for each fold
    def of(cls, vocabulary: Vocabulary, text_version: int) -> Self:
        """A model of text version 1 has MeSH's own terms only."""
        terms = list(mesh_terms(vocabulary))
        found, sources = entries(terms, version=text_version)
        is_name = np.diff([-1, *(number for _, number in terms)]) != 0
        parts = [(found[is_name[sources]], NAME), (found, ENTRY_TERM)]
        if text_version > 1:
            single = entries(_key_words(terms))[0]
            parts += [(entries(_synonyms(vocabulary))[0], SYNONYM), (single[~is_loose(single)], KEY_WORD)]
        distinct, first = np.unique(np.concatenate([part for part, _ in parts]), return_index=True)
        origins = np.concatenate([np.full(len(part), origin, np.uint8) for part, origin in parts])
        return cls(terms, distinct, origins[first])
