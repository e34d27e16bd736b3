"""All that a vocabulary says about one descriptor or supplementary concept, for people to read."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Self

from msgspec import Struct

from meshtag.mesh.concepts import CLASSES, TELLING
from meshtag.mesh.names import fold
from meshtag.mesh.tree import CATEGORIES
from meshtag.mesh.vocabulary import CHECK_TAGS, PUBLICATION_TYPE, URI_PREFIX, Vocabulary


class Named(Struct, frozen=True):
    ui: str
    name: str


class Place(Struct, frozen=True):
    """A tree number, with the names above it from the category down."""

    tree_number: str
    path: list[str]


class Entry(Struct, frozen=True, kw_only=True):
    ui: str
    name: str
    uri: str
    mesh_year: int | None
    check_tag: bool
    publication_type: bool
    scope_note: str | None
    places: list[Place]
    parents: list[Named]
    children: list[Named]
    entry_terms: tuple[str, ...]
    qualifiers: tuple[str, ...]

    @classmethod
    def of(cls, vocabulary: Vocabulary, number: int) -> Self:
        descriptor, tree, names = vocabulary[number], vocabulary.tree, vocabulary.names
        extras = vocabulary.extras.get(descriptor.ui)

        def named(numbers: Iterable[int]) -> list[Named]:
            return [Named(vocabulary.uis[n], names[n]) for n in sorted(numbers, key=names.__getitem__)]

        return cls(
            ui=descriptor.ui,
            name=descriptor.name,
            uri=URI_PREFIX + descriptor.ui,
            mesh_year=vocabulary.year,
            check_tag=descriptor.ui in CHECK_TAGS,
            publication_type=descriptor.descriptor_class == PUBLICATION_TYPE,
            scope_note=extras.scope_note if extras else None,
            places=[
                Place(
                    position,
                    [CATEGORIES.get(position[0], position[0]), *(names[n] for n in tree.path(position))],
                )
                for position in descriptor.tree_numbers
            ],
            parents=named(tree.parents[[number]].indices),
            children=named(tree.children[[number]].indices),
            entry_terms=descriptor.entry_terms + (extras.more_terms if extras else ()),
            qualifiers=descriptor.allowable_qualifiers,
        )

    def lines(self) -> Iterator[str]:
        kind = "check tag" if self.check_tag else "publication type" if self.publication_type else ""
        facts = (self.ui, kind, f"MeSH {self.mesh_year}" if self.mesh_year else "")
        yield f"{self.name} ({', '.join(filter(None, facts))})"
        yield self.uri
        sections = {
            "Scope": [self.scope_note or ""],
            "Tree": [f"{place.tree_number}  {' > '.join(place.path)}" for place in self.places]
            or ["no place"],
            "Parents": [f"{parent.ui:<12}{parent.name}" for parent in self.parents],
            "Children": [f"{child.ui:<12}{child.name}" for child in self.children],
            "Entry terms": ["; ".join(self.entry_terms)],
            "Qualifiers": ["; ".join(self.qualifiers)],
        }
        yield from _section_lines(sections)


class ConceptEntry(Struct, frozen=True, kw_only=True):
    ui: str
    name: str
    uri: str
    mesh_year: int | None
    supplementary: bool = True
    concept_class: str | None
    mapped_to: list[Named]
    entry_terms: tuple[str, ...]

    @classmethod
    def of(cls, vocabulary: Vocabulary, number: int) -> Self:
        concept = vocabulary.supplementary[number]
        return cls(
            ui=concept.ui,
            name=concept.name,
            uri=URI_PREFIX + concept.ui,
            mesh_year=vocabulary.year,
            concept_class=CLASSES.get(concept.concept_class or 0),
            mapped_to=[Named(vocabulary.uis[n], vocabulary.names[n]) for n in vocabulary.mapped_to(number)],
            entry_terms=concept.terms,
        )

    def lines(self) -> Iterator[str]:
        facts = (self.ui, "supplementary concept", self.concept_class)
        yield f"{self.name} ({', '.join(filter(None, facts))})"
        yield self.uri
        mapped = [f"{heading.ui:<12}{heading.name}" for heading in self.mapped_to]
        yield from _section_lines({"Mapped to": mapped, "Entry terms": ["; ".join(self.entry_terms)]})


def _section_lines(sections: dict[str, list[str]]) -> Iterator[str]:
    for title, items in sections.items():
        if any(items):
            yield f"\n{title}"
            hanging = " " * (6 if title == "Tree" else 2)
            for item in items:
                yield textwrap.fill(
                    item, 100, initial_indent="  ", subsequent_indent=hanging, break_on_hyphens=False
                )


def look_up(vocabulary: Vocabulary, text: str) -> Entry | ConceptEntry | None:
    """The entry with this UI, URI, tree number, name or term. Descriptors come before concepts."""
    for number in (vocabulary.identify(text), vocabulary.resolve(text)):
        if number is not None:
            return Entry.of(vocabulary, number)
    concepts, term = vocabulary.supplementary, f"\t{fold(text)}\t"
    if (number := concepts.resolve(text)) is None and len(text) >= TELLING:
        having = [n for n, terms in enumerate(concepts.texts()) if term in f"{terms.casefold()}\t"]
        number = having[0] if len(having) == 1 else None
    return None if number is None else ConceptEntry.of(vocabulary, number)
