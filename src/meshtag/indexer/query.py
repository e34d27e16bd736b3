"""A PubMed search from seed papers: related headings are ORed into concepts, and the concepts ANDed.

A concept is a node of the MeSH tree, and holds the seeds' headings at or below that node. It may join the
query only if every seed has one of those headings, or their words in its text.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from meshtag.citation import Citation, Headings
from meshtag.errors import MeshtagError
from meshtag.mesh import CHECK_TAGS, Vocabulary

MOST_CONCEPTS = 3  # each further one loses relevant papers
_PER_LEVEL = 0.6  # what a heading is worth to the concept one level above it
_MINOR = 0.5
_BY_WORDS_ONLY = 0.5  # what a seed that has only the words adds, beside the average of the others
_FURTHER_CONCEPT = 0.4  # the least worth of a further concept, beside the first one's
# Study designs, statistics, places, people and laboratory animals describe a study but are seldom its topic.
_BACKGROUND = (
    "E05.318",
    "E05.337",
    "E01.789",
    "N05.715",
    "N06.850.520",
    "M01.060",
    "Z",
    "B01.050",
    "G01.910",
)
_BACKGROUND_WORTH = 0.2


@dataclass
class Query:
    concepts: list[list[str]]  # each a list of PubMed's terms, such as "Asthma"[mh]
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return " AND ".join(f"({' OR '.join(terms)})" for terms in self.concepts)


@dataclass
class _Seed:
    label: str
    text: str  # as `_phrase` gives it, between spaces
    worth: dict[int, float]  # by descriptor
    is_indexed: bool


def _phrase(text: str) -> str:
    """Words as PubMed compares them, with nothing that its syntax would read."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class _Builder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.seeds: list[_Seed] = []
        self.words: dict[int, set[str]] = defaultdict(set)  # how the seeds' texts name each descriptor

    def add(self, label: str, citation: Citation, suggested: Headings) -> bool:
        """Take a seed, if it has a heading to search by. PubMed will find it by NLM's, if it has those."""
        resolve = self.vocabulary.resolve
        own = {resolve(h.ui or h.name): 1.0 if h.starred else _MINOR for h in citation.headings}
        ours = {resolve(h.ui): h.score * (1.0 if h.major else _MINOR) for h in suggested}
        known = self._topics({n: max(worth, ours.get(n, 0.0)) for n, worth in own.items()})
        for heading in suggested:
            if heading.evidence and (number := resolve(heading.ui)) is not None:
                # An abbreviation means other things in other papers.
                terms = (
                    m.text for m in heading.evidence.matches if not re.fullmatch(r"[A-Z]{2,5}s?", m.text)
                )
                self.words[number].update(phrase for phrase in map(_phrase, terms) if len(phrase) > 2)
        if worth := known or self._topics(ours):
            text = f" {_phrase(citation.title)} | {_phrase(citation.abstract)} "
            self.seeds.append(_Seed(label, text, worth, bool(known)))
        return bool(worth)

    def _topics(self, worths: dict[int | None, float]) -> dict[int, float]:
        vocabulary, topics = self.vocabulary, {}
        for number, worth in worths.items():
            if (
                number is not None
                and vocabulary.is_subject[number]
                and vocabulary.uis[number] not in CHECK_TAGS
            ):
                background = any(p.startswith(_BACKGROUND) for p in vocabulary.tree.positions[number])
                topics[number] = worth * (_BACKGROUND_WORTH if background and worth < 1 else 1)
        return topics

    def _above(self, number: int) -> Iterator[tuple[int, int]]:
        """A descriptor and those above it, with their distances, but not whole branches like Neoplasms."""
        yield number, 0
        tree = self.vocabulary.tree
        for position in tree.positions[number]:
            yield from zip(reversed(tree.path(position)[1:]), (1, 2), strict=False)

    def candidates(self) -> list[tuple[float, set[int]]]:
        """The worth and the descriptors of each concept that all the seeds share, best first."""
        members: dict[int, set[int]] = defaultdict(set)
        worths: dict[int, dict[int, float]] = defaultdict(dict)
        for place, seed in enumerate(self.seeds):
            for number, worth in seed.worth.items():
                for node, distance in self._above(number):
                    members[node].add(number)
                    worths[node][place] = max(worths[node].get(place, 0.0), worth * _PER_LEVEL**distance)
        found = []
        for node, by_seed in sorted(worths.items()):
            others = [seed for place, seed in enumerate(self.seeds) if place not in by_seed]
            if all(self.has_words(seed, members[node]) for seed in others):
                share = (len(by_seed) + _BY_WORDS_ONLY * len(others)) / len(self.seeds)
                sureness = 1 - len(self.doubtful(members[node])) / len(self.seeds) / 2
                found.append((share * sureness * sum(by_seed.values()) / len(by_seed), members[node]))
        return sorted(found, key=lambda concept: -concept[0])

    def has_words(self, seed: _Seed, concept: set[int]) -> bool:
        return any(f" {phrase} " in seed.text for number in concept for phrase in self.words.get(number, ()))

    def doubtful(self, concept: set[int]) -> set[int]:
        """The seeds that a concept finds only if NLM agrees with our suggestions."""
        seeds = enumerate(self.seeds)
        return {place for place, seed in seeds if not (seed.is_indexed or self.has_words(seed, concept))}

    def shared_concepts(self) -> list[set[int]]:
        """The best concepts, unrelated to each other. A further one may put no more seeds in doubt."""
        chosen: list[set[int]] = []
        related: set[int] = set()
        candidates = self.candidates()
        for worth, concept in candidates:
            if len(chosen) == MOST_CONCEPTS or worth < max(_FURTHER_CONCEPT * candidates[0][0], 0.15):
                break
            if chosen and not self.doubtful(concept) <= self.doubtful(chosen[0]):
                continue
            lineage = {above for number in concept for above in self._ancestors(number)}
            if not (concept & related or any(lineage & earlier for earlier in chosen)):
                chosen.append(concept)
                related |= concept | lineage
        return chosen

    def covering_concept(self) -> set[int]:
        """Few headings of which each seed has one."""
        chosen, left = set(), self.seeds
        while left:
            totals: dict[int, float] = defaultdict(float)
            for seed in left:
                for number, worth in seed.worth.items():
                    totals[number] += worth
            chosen.add(best := max(totals, key=totals.__getitem__))
            left = [seed for seed in left if best not in seed.worth]
        return chosen

    def _ancestors(self, number: int) -> set[int]:
        tree = self.vocabulary.tree
        return {above for position in tree.positions[number] for above in tree.path(position)} - {number}

    def terms(self, concept: set[int]) -> list[str]:
        """PubMed searches below a heading, and finds a phrase inside a longer one, so neither is repeated."""
        broadest = {number for number in concept if not self._ancestors(number) & concept} or concept
        names = sorted(re.sub(r'["\[\]*]', " ", self.vocabulary.names[number]) for number in broadest)
        phrases = {phrase for number in concept for phrase in self.words.get(number, ())}
        shortest = sorted(p for p in phrases if not any(f" {q} " in f" {p} " for q in phrases - {p}))
        return [f'"{" ".join(name.split())}"[mh]' for name in names] + [f'"{p}"[tiab]' for p in shortest]


def _listed(labels: list[str]) -> str:
    return ", ".join(labels[:5]) + (f" and {len(labels) - 5:,} more" if len(labels) > 5 else "")


def build_query(seeds: Iterable[tuple[Citation, Headings]], vocabulary: Vocabulary) -> Query:
    """A search that finds each seed by its headings or its words; `warnings` names the doubtful ones."""
    builder, unusable = _Builder(vocabulary), []
    for number, (citation, headings) in enumerate(seeds, 1):
        label = " ".join((citation.id or f"record {number}").split())
        if not builder.add(label, citation, headings):
            unusable.append(label)
    if not builder.seeds:
        raise MeshtagError("no query can be made: the records have no headings other than check tags")
    concepts, warnings = builder.shared_concepts(), []
    if not concepts:
        concepts = [builder.covering_concept()]
        if len(concepts[0]) > 1:
            warnings.append("the seeds share no topic, so the query joins their separate topics with OR")
    if unusable:
        warnings.append(f"left out, having no headings other than check tags: {_listed(unusable)}")
    if doubtful := [builder.seeds[place].label for place in sorted(builder.doubtful(concepts[0]))]:
        warnings.append(f"found only if NLM assigns the headings suggested here: {_listed(doubtful)}")
    return Query([builder.terms(concept) for concept in concepts], warnings)
