"""Finding descriptors as someone types: by the beginnings of their words, in any order."""

import re
import unicodedata
from functools import cached_property

import numpy as np
from msgspec import Struct

from meshtag.arrays import Array
from meshtag.mesh.vocabulary import Vocabulary

_SPACE, _LINE = b" \n"
_KEPT = b"abcdefghijklmnopqrstuvwxyz0123456789\n"
_TO_SPACE = bytes(byte if byte in _KEPT else _SPACE for byte in range(256))
_MOST_WORDS = 24
# MeSH says "Neoplasms" where people say these, and not every vocabulary has each site's entry terms for them.
_NEOPLASMS = (b"cancers", b"tumors", b"tumours")


class Hit(Struct, frozen=True):
    """A descriptor, and the name or entry term by which it was found."""

    number: int
    ui: str
    name: str
    term: str


def _spelt(character: re.Match[str]) -> str:
    """Greek letters by name, as MeSH writes them; nothing for an accent."""
    name = unicodedata.name(character[0], "")
    if name.startswith("GREEK"):
        return f" {name.split()[-1].lower().replace('lamda', 'lambda')} "
    return "" if unicodedata.combining(character[0]) else " "


def _plain(text: str) -> bytes:
    """Lower-case ASCII words, with spaces in place of all else but line ends."""
    text = re.sub(r"['’]s\b", "", unicodedata.normalize("NFKD", text).casefold())
    return re.sub(r"[^\x00-\x7f]", _spelt, text).encode().translate(_TO_SPACE)


def _means_neoplasm(word: bytes) -> bool:
    return len(word) > 3 and any(other.startswith(word) for other in _NEOPLASMS)


class Search:
    """Searches a vocabulary's names and entry terms. Several threads may share it.

    Among equal matches the better-known descriptor comes first: by `counts`, each descriptor's indexed
    records, if given, and by how many entry terms it has.
    """

    def __init__(self, vocabulary: Vocabulary, counts: Array | None = None) -> None:
        self.vocabulary = vocabulary
        more = {ui: extra.more_terms for ui, extra in vocabulary.extras.items()}
        groups = [(d.name, *d.entry_terms, *more.get(d.ui, ())) for d in vocabulary]
        sizes = np.array([len(group) for group in groups], dtype=np.int64)
        self._terms = [term for group in groups for term in group]
        self._owner = np.repeat(np.arange(len(groups)), sizes)
        # All terms stand in one text, a line each, so that a word is looked for in all of them at once.
        self._text = _plain("".join("\n" + term.replace("\n", " ") for term in self._terms) + "\n")
        self._bytes = np.frombuffer(self._text, np.uint8)
        edges = np.flatnonzero(np.diff(self._bytes > _SPACE)) + 1
        self._starts, self._lengths = edges[::2], edges[1::2] - edges[::2]
        self._initials = self._bytes[self._starts]
        self._term = np.searchsorted(np.flatnonzero(self._bytes == _LINE), self._starts) - 1
        self._opens = np.diff(self._term, prepend=-1) > 0
        self._word_count = np.bincount(self._term, minlength=len(self._terms))
        letters = np.bincount(self._term, self._lengths, minlength=len(self._terms))
        fame = 0.15 * np.log(sizes) + (0 if counts is None else 0.25 * np.log1p(counts))
        self._cost = 0.6 * self._word_count + 0.03 * letters + 1.2 - fame[self._owner]
        self._cost[np.cumsum(sizes) - sizes] -= 1.2  # names before entry terms

    def find(self, query: str, limit: int = 10, *, subjects_only: bool = False) -> list[Hit]:
        """The best descriptors for some words, a UI, a URI or a tree number.

        If no term has all the words, near spellings are tried, and then the terms that the query contains.
        """
        vocabulary = self.vocabulary
        allowed = vocabulary.is_subject if subjects_only else np.ones(len(vocabulary), bool)
        hits: dict[int, str] = {}
        if (number := vocabulary.identify(query)) is not None:
            hits = {number: vocabulary.names[number]} if allowed[number] else {}
        elif words := list(dict.fromkeys(_plain(query).split()))[:_MOST_WORDS]:
            for term in self._ranked(words, allowed[self._owner]):
                hits.setdefault(int(self._owner[term]), self._terms[term])
                if len(hits) >= limit:
                    break
        return [Hit(n, vocabulary.uis[n], vocabulary.names[n], term) for n, term in hits.items()][:limit]

    def _ranked(self, words: list[bytes], allowed: Array) -> Array:
        places = [self._beginning(word) for word in words]
        whole = [found[self._lengths[found] == len(word)] for word, found in zip(words, places, strict=True)]
        for n, word in enumerate(words):
            if _means_neoplasm(word):
                neoplasms = self._beginning(b"neoplasm")
                places[n], whole[n] = np.union1d(places[n], neoplasms), np.union1d(whole[n], neoplasms)
        matching = allowed & (self._count(places) == len(words))
        if not matching.any():
            for n, near in enumerate(map(self._near, words)):
                places[n], whole[n] = np.union1d(places[n], near), whole[n] if len(whole[n]) else near
            matching = allowed & (self._count(places) == len(words))
        complete = self._count(whole)
        if not matching.any():
            matching = allowed & (complete >= self._word_count) & (complete > 0)
        exact = (complete == len(words)) & (self._word_count == len(words))
        cost = self._cost - 1.0 * complete - 100.0 * exact
        cost[self._term[places[0][self._opens[places[0]]]]] -= 1.5  # the term starts as the query does
        terms = np.flatnonzero(matching)
        return terms[np.argsort(cost[terms], kind="stable")]

    def _beginning(self, prefix: bytes) -> Array:
        """The words that begin so."""
        found = np.flatnonzero(self._initials == prefix[0])
        found = found[self._lengths[found] >= len(prefix)]
        for offset in range(1, len(prefix) if len(found) else 0):
            found = found[self._bytes[self._starts[found] + offset] == prefix[offset]]
        return found

    def _near(self, word: bytes) -> Array:
        """The words that are a slip or two away."""
        from rapidfuzz import distance, process

        slips = min(len(word) // 4, 2)
        near = process.extract(word, self._words, scorer=distance.OSA.distance, score_cutoff=slips, limit=4)
        others = [other for other, _, _ in near]
        if any(map(_means_neoplasm, others)):
            others += [b"neoplasm", b"neoplasms"]
        places = [(self._beginning(other), len(other)) for other in others]
        return np.concatenate([np.zeros(0, np.int64), *(p[self._lengths[p] == size] for p, size in places)])

    @cached_property
    def _words(self) -> list[bytes]:
        return list(dict.fromkeys(self._text.split()))

    def _count(self, places: list[Array]) -> Array:
        """Per term, how many of these sets of words it has a member of."""
        counts = np.zeros(len(self._terms), np.int16)
        for found in places:
            counts[self._term[found]] += 1
        return counts
