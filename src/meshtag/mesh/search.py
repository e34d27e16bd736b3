"""Finding the descriptors and supplementary concepts that someone means by a few words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from meshtag.arrays import Array
from meshtag.mesh.concept_search import ConceptSearch
from meshtag.mesh.concepts import TELLING
from meshtag.mesh.matching import Matches, TermMatcher, query_words
from meshtag.mesh.vocabulary import Vocabulary

# A descriptor's merit is the weighted sum of its features. The weights were fitted to lay words, acronyms,
# misspellings and unfinished words, and rounded.
WEIGHTS = {
    "matched": 3.0,
    "misspelt": -3.5,
    "partial": -2.0,
    "literal": 30.0,
    "exact": 4.0,
    "exact_misspelt": 1.0,
    "whole_words": 1.0,
    "starts_alike": 3.0,
    "more_words": -1.0,
    "more_letters": -1.2,
    "initials": -2.0,
    "initials_in_order": 3.0,
    "initials_of_neighbour": 4.0,
    "by_name": 2.0,
    "synonym": 10.0,
    "similarity": 7.0,
    "nearness": 8.0,
    "consensus": 3.0,
    "inverted": -0.5,
    "records": 1.0,
    "terms": 0.15,
}
_NEIGHBOURS, _LEAST_SIMILARITY = 12, 0.4
_COMMONEST = 30


class Hit(Struct, frozen=True):
    """A descriptor or concept, and the term by which it was found: its name, if a model found it."""

    number: int
    ui: str
    name: str
    term: str


@dataclass(frozen=True)
class Senses:
    """What a model makes of a query, for each descriptor, from 0 to 1."""

    synonym: Array  # how surely the whole query is a term for it
    similarity: Array


class Search:
    """Searches a vocabulary's names and entry terms. Several threads may share it.

    `counts` holds each descriptor's indexed records, and puts the better-known first. With `senses`,
    descriptors are also found by meaning; `meshtag.indexer.lookup` gives both from a trained model.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        counts: Array | None = None,
        senses: Callable[[str], Senses] | None = None,
    ) -> None:
        self.vocabulary, self._senses = vocabulary, senses
        more = {ui: extra.more_terms for ui, extra in vocabulary.extras.items()}
        groups = [(d.name, *d.entry_terms, *more.get(d.ui, ())) for d in vocabulary]
        self._sizes = np.array([len(group) for group in groups], dtype=np.int64)
        self._terms = [term for group in groups for term in group]
        self._names = np.cumsum(self._sizes) - self._sizes  # each descriptor's first term
        self._owner = np.repeat(np.arange(len(groups)), self._sizes)
        self._matcher = TermMatcher(self._terms)
        self._inverted = np.array(["," in name for name in vocabulary.names], float)
        records = np.zeros(len(groups)) if counts is None else counts
        # The few headings of nearly every record would otherwise come first for anything.
        self._records = np.log1p(np.minimum(records, np.sort(records)[-_COMMONEST:][:1].clip(1000)))

    def find(
        self, query: str, limit: int = 10, *, subjects_only: bool = False, supplementary: bool = False
    ) -> list[Hit]:
        """The best descriptors for some words, a UI, a URI or a tree number, and concepts if asked for.

        A concept comes first only if the query is its name or a long synonym, and no descriptor's.
        Otherwise concepts follow, and displace at most a third of the descriptors.
        """
        vocabulary, table = self.vocabulary, self.vocabulary.supplementary
        allowed = vocabulary.is_subject if subjects_only else np.ones(len(vocabulary), bool)
        if (number := vocabulary.identify(query)) is not None:
            return [self._hit(self._names[number])][: limit if allowed[number] else 0]
        if supplementary and (number := table.number(query)) is not None:
            return [Hit(number, table.ui(number), table.name(number), table.name(number))][:limit]
        if not (words := query_words(query)):
            return []
        terms, features = self.candidates(query, allowed)
        order = np.argsort(-sum(WEIGHTS[name] * values for name, values in features.items()), kind="stable")
        best = order[np.sort(np.unique(self._owner[terms[order]], return_index=True)[1])[:limit]]
        hits = [self._hit(term) for term in terms[best]]
        if not supplementary:
            return hits
        found = self._concepts.find(words, limit)
        if not (found or hits):
            found = self._concepts.find(list(map(self._concepts.nearest, words)), limit)
        concepts = [Hit(n, table.ui(n), table.name(n), term) for n, term in found]
        named = features["exact"].any() or features["synonym"].any()
        leads = [hit for hit in concepts[:1] if not named and _is_term(words, hit)]
        rest = concepts[len(leads) :]
        return [*leads, *hits[: limit - len(leads) - min(len(rest), limit // 3)], *rest][:limit]

    def candidates(self, query: str, allowed: Array) -> tuple[Array, dict[str, Array]]:
        """The terms that match, then the names of the descriptors that the model proposes, with features."""
        words, allowed_terms = query_words(query), allowed[self._owner]
        matches = self._matcher.match(words, allowed_terms)
        matches += self._matcher.abbreviated(words[0] if len(words) == 1 else b"", allowed_terms)
        nothing = np.zeros(len(allowed))
        senses = self._senses(query) if self._senses else Senses(nothing, nothing)
        consensus = self._consensus(senses.similarity * allowed)
        proposed = np.flatnonzero(allowed & ((senses.synonym > 0) | (consensus > 0)))
        matches += Matches(self._names[proposed], {})
        terms, features, owners = matches.terms, matches.features, self._owner[matches.terms]
        return terms, features | {
            "by_name": features["matched"] * (terms == self._names[owners]),
            "initials_of_neighbour": features["initials"] * (consensus[owners] > 0),
            "synonym": senses.synonym[owners],
            "similarity": np.maximum(senses.similarity[owners], 0.2),  # less says nothing
            "nearness": np.maximum(senses.similarity[owners] - senses.similarity.max(initial=0), -0.15),
            "consensus": consensus[owners],
            "inverted": self._inverted[owners],
            "records": self._records[owners],
            "terms": np.log(self._sizes[owners]),
        }

    def _consensus(self, similarity: Array) -> Array:
        """For each descriptor, the weighted share of the query's nearest ones that are it or name it.

        "Babies" lies nearest to Infant Health, Infant Mortality and Infant Equipment, and means Infant.
        """
        nearest = np.flatnonzero(similarity >= _LEAST_SIMILARITY)
        nearest = nearest[np.argsort(-similarity[nearest], kind="stable")[:_NEIGHBOURS]]
        weights = np.exp(5 * similarity[nearest])
        consensus = np.zeros(len(similarity))
        for number, weight in zip(nearest.tolist(), weights / weights.sum(), strict=True):
            words = _head(self.vocabulary.names[number])
            parts = (words[start:end] for end in range(len(words) + 1) for start in range(end))
            consensus[list({number, *(n for part in parts for n in self._by_head.get(part, ()))})] += weight
        return consensus

    @cached_property
    def _by_head(self) -> dict[tuple[str, ...], list[int]]:
        found: dict[tuple[str, ...], list[int]] = {}
        for number, name in enumerate(self.vocabulary.names):
            found.setdefault(_head(name), []).append(number)
        return found

    @cached_property
    def _concepts(self) -> ConceptSearch:
        return ConceptSearch(self.vocabulary.supplementary)

    def _hit(self, term: int) -> Hit:
        number = int(self._owner[term])
        return Hit(number, self.vocabulary.uis[number], self.vocabulary.names[number], self._terms[term])


def _head(name: str) -> tuple[str, ...]:
    """The words before a name's first comma, without a plural's s."""
    return tuple(word.removesuffix("s") for word in name.partition(",")[0].lower().split())


def _is_term(words: list[bytes], hit: Hit) -> bool:
    telling = hit.term == hit.name or sum(map(len, words)) >= TELLING
    return telling and set(query_words(hit.term)) == set(words)
