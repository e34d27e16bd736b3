"""Which seeds a term finds: surely, by a suggested heading, perhaps, or not.

The levels are ordered, so that AND is the least of its operands' levels and OR the greatest.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from meshtag.arrays import Array
from meshtag.formats.cleaning import is_english
from meshtag.search import strategy
from meshtag.search.heading_names import HeadingNames
from meshtag.search.qualifiers import qualifiers_named
from meshtag.search.seeds import Seed, SeedHeading, SeedSet
from meshtag.search.strategy import Attribute, FreeText, Node, Operation, Proximity, SubjectTerm, Substance
from meshtag.search.syntax.parsing import UnreadableError
from meshtag.search.text_index import TextIndex, words_in

MISSED, UNKNOWN, IF_SUGGESTED, FOUND = range(4)
NEGATED = np.array([FOUND, UNKNOWN, IF_SUGGESTED, MISSED])  # a suggestion is too weak to exclude a seed by
_MOST_PAIRS = 1_000_000  # of places, in one step of a proximity search


def _level(holds: bool | None) -> int:
    return UNKNOWN if holds is None else FOUND if holds else MISSED


class _Field:
    """One field of all the seeds. It may have several values in a seed, each with its own level."""

    def __init__(self, values: Iterable[tuple[int, str, int]]) -> None:
        listed = list(values)
        self.index = TextIndex.of(text for _, text, _ in listed)
        self.seeds = np.array([seed for seed, _, _ in listed], np.intp)
        self.levels = np.array([level for _, _, level in listed], np.intp)

    def spans(self, node: Node) -> Array:
        """The first and last position of each match, in order."""
        if isinstance(node, FreeText):
            starts = np.sort(self.index.starts(node.words))
            return np.stack([starts, starts + len(node.words) - 1], axis=1)
        assert isinstance(node, Operation | Proximity)
        parts = [self.spans(operand) for operand in node.operands]
        if isinstance(node, Proximity):
            orders = [parts] if node.gap is None else [parts, parts[::-1]]
            parts = [self._followed(first, second, node.gap or 0) for first, second in orders]
        return np.unique(np.concatenate(parts), axis=0)

    def _followed(self, first: Array, second: Array, gap: int) -> Array:
        low, high = np.searchsorted(second[:, 0], [first[:, 1] + 1, first[:, 1] + gap + 2])
        if (counts := high - low).sum() > _MOST_PAIRS:
            raise UnreadableError("its words are too common to be compared")
        places = np.arange(counts.sum()) + np.repeat(low - np.cumsum(counts) + counts, counts)
        spans = np.stack([np.repeat(first[:, 0], counts), second[places, 1]], axis=1)
        within: Array = spans[self.index.text_at(spans[:, 0]) == self.index.text_at(spans[:, 1])]
        return within


class Matcher:
    def __init__(self, seeds: SeedSet) -> None:
        self.seeds, self.thesaurus = seeds, seeds.thesaurus
        self.names = HeadingNames(seeds)
        self._fields: dict[str, _Field] = {}

    def levels(self, term: Node) -> Array:
        """Each seed's level. Raises `UnreadableError` for a term that cannot be evaluated."""
        match term:
            case FreeText() | Proximity():
                return self._text(term)
            case SubjectTerm():
                return self._subject(term)
            case Substance():
                return self._with_headings(self.names.substances(term.name))
            case Attribute():
                return self._attribute(term)
        assert isinstance(term, strategy.Unsupported)
        raise UnreadableError(term.cause)

    def _each(self, level: Callable[[Seed], int]) -> Array:
        return np.fromiter(map(level, self.seeds.seeds), np.intp)

    def _text(self, term: FreeText | Proximity) -> Array:
        levels = np.zeros(len(self.seeds), np.intp)
        for name in term.fields:
            if name not in self._fields:
                seeds = enumerate(self.seeds.seeds)
                values = ((n, text, level) for n, seed in seeds for text, level in self._values(seed, name))
                self._fields[name] = _Field(values)
            field = self._fields[name]
            texts = field.index.text_at(field.spans(term)[:, 0])
            np.maximum.at(levels, field.seeds[texts], field.levels[texts])
        return levels

    def _values(self, seed: Seed, field: str) -> list[tuple[str, int]]:
        thesaurus = self.thesaurus
        if field in (strategy.HEADING_WORDS, strategy.SUBSTANCE_WORDS):
            return [
                (thesaurus.name(heading.ui), IF_SUGGESTED if heading.suggested else FOUND)
                for heading in seed.headings
                if thesaurus.is_descriptor(heading.ui) == (field == strategy.HEADING_WORDS)
                or (field == strategy.SUBSTANCE_WORDS and "D" in thesaurus.categories(heading.ui))
            ]
        texts = {
            strategy.TITLE: [seed.title],
            strategy.ABSTRACT: [seed.abstract],
            strategy.KEYWORDS: seed.keywords,
        }
        return [(text, FOUND) for text in texts.get(field, seed.publication_types or ())]

    @cached_property
    def _headings(self) -> dict[str, list[tuple[int, SeedHeading]]]:
        found: dict[str, list[tuple[int, SeedHeading]]] = {}
        for number, seed in enumerate(self.seeds.seeds):
            for heading in seed.headings:
                found.setdefault(heading.ui, []).append((number, heading))
        return found

    def _with_headings(
        self, uis: Iterable[str], major: bool = False, qualifiers: Iterable[str] = ()
    ) -> Array:
        levels, wanted = np.zeros(len(self.seeds), np.intp), set(qualifiers)
        for ui in self._headings.keys() & uis:
            for number, heading in self._headings[ui]:
                own = heading.qualifiers
                level = min(
                    IF_SUGGESTED if heading.suggested else FOUND,
                    _level(heading.major) if major else FOUND,
                    _level(None if own is None else not wanted.isdisjoint(own)) if wanted else FOUND,
                )
                levels[number] = max(levels[number], level)
        return levels

    def _subject(self, term: SubjectTerm) -> Array:
        ui, named = self.names.subject(term)
        qualifiers = {name for text in named for name in _qualifiers(text, term.explode_qualifiers)}
        uis = () if ui is None else self.thesaurus.exploded(ui) if term.explode else (ui,)
        return self._with_headings(uis, term.major, qualifiers)

    def _attribute(self, term: Attribute) -> Array:
        thesaurus, value = self.thesaurus, term.value
        if term.kind == "pmid":
            return self._each(lambda seed: _level(seed.label == value if seed.label.isdecimal() else None))
        if term.kind == "years":
            first, last = map(int, value.split(":"))
            return self._each(lambda seed: _level(first <= seed.year <= last if seed.year else None))
        if term.kind == "language":
            if not is_english(value):
                raise UnreadableError("English is the only language that is evaluated")
            return self._each(lambda seed: _level(seed.is_english))
        if term.kind == "qualifier":
            return self._with_headings(self._headings, qualifiers=_qualifiers(value, term.explode))
        ui = self.names.descriptor(value)
        below = () if ui is None else thesaurus.exploded(ui) if term.explode else (ui,)
        if term.kind == "drug class":
            return self._with_headings(
                [*below, *(drug for each in below for drug in thesaurus.members(each))]
            )
        types = {words_in(name) for name in (value, *map(thesaurus.name, below))}
        return self._each(
            lambda seed: _level(
                not types.isdisjoint(map(words_in, seed.publication_types))
                if seed.publication_types
                else None
            )
        )


def _qualifiers(text: str, explode: bool) -> set[str]:
    if not (names := qualifiers_named(text, explode)):
        raise UnreadableError(f"{text!r} is not a qualifier")
    return names
