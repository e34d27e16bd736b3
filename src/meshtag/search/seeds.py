"""The papers that a search must find, as a database would see them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from meshtag.arrays import Array
from meshtag.citation import AssignedHeading, Citation, Heading, Headings
from meshtag.errors import MeshtagError
from meshtag.formats.cleaning import is_english, one_line, printable
from meshtag.formats.record import Original, listed, sorted_subjects
from meshtag.search.text_index import TextIndex, Words
from meshtag.search.thesaurus import Thesaurus

MOST_SEEDS = 5_000


class SeedHeading(Struct, frozen=True):
    """A descriptor or supplementary concept of a seed. None means that the seed's file does not say."""

    ui: str
    suggested: bool = False  # by the model, and not assigned by NLM
    major: bool | None = None
    qualifiers: tuple[str, ...] | None = None


class Seed(Struct, frozen=True, kw_only=True):
    """`headings` are those that a search is tried on: NLM's, or the model's where the record has none."""

    label: str
    title: str = ""
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    journal: str | None = None
    year: int | None = None
    is_english: bool | None = None
    publication_types: tuple[str, ...] | None = None
    headings: tuple[SeedHeading, ...] = ()
    further: tuple[SeedHeading, ...] = ()  # suggested, where NLM chose otherwise

    @property
    def is_indexed(self) -> bool:
        return not all(heading.suggested for heading in self.headings)


def _assigned(heading: AssignedHeading, thesaurus: Thesaurus) -> SeedHeading | None:
    names = list(filter(None, (heading.ui, heading.name)))
    found = (find(name) for name in names for find in (thesaurus.descriptor, thesaurus.supplementary))
    if (ui := next(filter(None, found), None)) is None:
        return None
    if not thesaurus.is_descriptor(ui):
        return SeedHeading(ui, False, False, ())
    qualifiers = None if heading.qualifiers is None else tuple(q.name.lower() for q in heading.qualifiers)
    return SeedHeading(ui, False, heading.starred or heading.major, qualifiers)


def _suggested(heading: Heading) -> SeedHeading:
    return SeedHeading(heading.ui, True, heading.major, tuple(q.name for q in heading.qualifiers))


def _seed(label: str, citation: Citation, suggested: Headings, thesaurus: Thesaurus) -> Seed:
    fields = citation.original.fields if isinstance(citation.original, Original) else {}
    descriptors = list(filter(None, (_assigned(heading, thesaurus) for heading in citation.headings)))
    concepts = filter(None, (_assigned(concept, thesaurus) for concept in citation.supplementary or ()))
    headings = [*(descriptors or map(_suggested, suggested)), *concepts]
    if citation.supplementary is None or not descriptors:
        headings += map(_suggested, suggested.supplementary)
    languages = [name for item in listed(fields, "language") for name in item.split(",")]
    distinct = {heading.ui: heading for heading in reversed(headings)}
    return Seed(
        label=label,
        title=citation.title,
        abstract=citation.abstract,
        keywords=tuple(sorted_subjects(fields)["keywords"]),
        journal=citation.journal,
        year=citation.year,
        is_english=any(map(is_english, languages)) if languages else None,
        publication_types=citation.publication_types or None,
        headings=tuple(reversed(distinct.values())),
        further=tuple(_suggested(h) for h in [*suggested, *suggested.supplementary] if h.ui not in distinct),
    )


def seeds_of(results: Iterable[tuple[Citation, Headings]], thesaurus: Thesaurus) -> list[Seed]:
    """A seed for each indexed record, but only one for a record that is given twice."""
    seeds, seen, uses = [], set(), Counter[str]()
    for number, (citation, suggested) in enumerate(results, 1):
        if number > MOST_SEEDS:
            raise MeshtagError(f"a search takes at most {MOST_SEEDS:,} seeds")
        if (identity := (citation.id, citation.title, citation.abstract, citation.headings)) not in seen:
            seen.add(identity)
            label = printable(one_line(citation.id or "")) or f"record {number}"
            uses[label] += 1
            label += f" ({uses[label]})" if uses[label] > 1 else ""
            seeds.append(_seed(label, citation, suggested, thesaurus))
    return seeds


class SeedSet:
    """Seeds, with look-ups by heading and by phrase. A set of seeds is an array of booleans."""

    def __init__(self, seeds: Sequence[Seed], thesaurus: Thesaurus) -> None:
        self.seeds, self.thesaurus = seeds, thesaurus
        self.index = TextIndex.of(text for seed in seeds for text in (seed.title, seed.abstract))
        self.having: dict[str, list[int]] = defaultdict(list)
        for number, seed in enumerate(seeds):
            for heading in seed.headings:
                self.having[heading.ui].append(number)
        self._positions: dict[Words, Array] = {}

    def __len__(self) -> int:
        return len(self.seeds)

    def labels(self, chosen: Array) -> list[str]:
        return [self.seeds[number].label for number in np.flatnonzero(chosen).tolist()]

    def with_headings(self, uis: Iterable[str]) -> Array:
        """The seeds that have one of these headings, or one below it."""
        found = np.zeros(len(self), bool)
        for ui in uis:
            for present in self.having.keys() & self.thesaurus.exploded(ui):
                found[self.having[present]] = True
        return found

    def positions(self, phrase: Words) -> Array:
        """The positions of all the words of each occurrence."""
        if phrase not in self._positions:
            self._positions[phrase] = (self.index.starts(phrase)[:, None] + np.arange(len(phrase))).ravel()
        return self._positions[phrase]

    def covered(self, phrases: Iterable[Words]) -> Array:
        """The positions that any of the phrases covers, rising."""
        return np.unique(np.concatenate([np.zeros(0, np.int64), *map(self.positions, phrases)]))

    def mentions(self, covered: Array) -> Array:
        """How many runs of these positions each seed has: in its title, and in its abstract."""
        starts = covered[np.diff(covered, prepend=-2) > 1]
        return np.bincount(self.index.text_at(starts), minlength=2 * len(self)).reshape(-1, 2)

    def with_phrases(self, phrases: Iterable[Words]) -> Array:
        found: Array = self.mentions(self.covered(phrases)).sum(axis=1) > 0
        return found
