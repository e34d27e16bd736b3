"""Which subject fields a record loses and gains when it is written with its headings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from meshtag.citation import AssignedHeading, Citation, Heading, Headings
from meshtag.formats.catalogue.subjects import Kind, Origin, Subject, headings_of, key_of
from meshtag.formats.output import Output
from meshtag.formats.revision import counterpart

T = TypeVar("T")
_KINDS: dict[int, Kind] = {2: "type", 4: "place"}  # by descriptor class


@dataclass(frozen=True)
class Places:
    """What a format's subject fields can hold besides a descriptor."""

    subdivisions: bool = False  # qualifiers and stars apart from the name, and publication types
    concepts: bool = True  # otherwise a supplementary concept gives the descriptors that it maps to


class SubjectEditor:
    """Decides on the subjects of each record of one output."""

    def __init__(self, output: Output, places: Places) -> None:
        self.output, self.places = output, places
        self._origin: Origin = "reviewed" if output.reviewed else "suggested"
        self._kinds: dict[str, Kind] = {}

    def changes(
        self, found: Iterable[tuple[Subject, T]], citation: Citation, headings: Headings
    ) -> tuple[list[T], list[Subject]]:
        """Given the record's subjects, each with its place: the places to clear, and the subjects to add."""
        placed = list(found)
        present = [subject for subject, _ in placed]
        labels = [*citation.headings, *(citation.supplementary or ())]
        own = [subject for subject in present if subject.origin != "suggested"]
        added = list(self._converted(labels, citation)) if not present else []
        rewritten: dict[str, set[tuple[tuple[str, ...], bool]]] = {}
        for key, heading in headings_of(own).items() if self.output.reviewed else ():
            if (now := counterpart(heading, labels)) is not heading:
                wanted = self._fields(self._completed(now, citation), "reviewed") if now else []
                rewritten[key] = set(map(self._marks, wanted))
                there = {self._marks(subject) for subject in present if key_of(subject) == key}
                added += [subject for subject in wanted if self._marks(subject) not in there]

        def stays(subject: Subject) -> bool:
            if subject.origin == "suggested":
                return False
            if subject.kind == "type":
                return not self.output.reviewed or subject.name in (citation.publication_types or ())
            return key_of(subject) not in rewritten or self._marks(subject) in rewritten[key_of(subject)]

        gone = [place for subject, place in placed if not stays(subject)]
        return gone, [*added, *self._new(labels, citation, headings)]

    def _marks(self, subject: Subject) -> tuple[tuple[str, ...], bool]:
        return subject.qualifiers, self.places.subdivisions and bool(subject.major)

    def _converted(self, labels: Iterable[AssignedHeading], citation: Citation) -> Iterator[Subject]:
        """The labels that a record brings from another format."""
        for label in labels:
            if self.places.concepts or label not in (citation.supplementary or ()):
                yield from self._fields(self._completed(label, citation), "own")
            else:
                self.output.leave_out(["the records' own supplementary concepts"])
        if self.places.subdivisions:
            yield from (self._type(name, "own") for name in citation.publication_types or ())

    def _completed(self, label: AssignedHeading, citation: Citation) -> AssignedHeading:
        ui = label.ui
        if not ui and label in (citation.supplementary or ()):
            number = self.output.vocabulary.supplementary.resolve(label.name)
            ui = (
                self._ui_of(label.name) if number is None else self.output.vocabulary.supplementary.ui(number)
            )
        name = label.name or self.output.name_of(ui) or ui
        ui = "" if "/" in ui else ui or self._ui_of(name)  # a URI of another vocabulary is no UI
        return AssignedHeading(ui, name, label.major, label.qualifiers)

    def _new(self, own: Sequence[AssignedHeading], citation: Citation, headings: Headings) -> list[Subject]:
        known = {key for h in own for key in (h.ui or self._ui_of(h.name), h.name.casefold())} - {""}
        concepts, new = headings.supplementary, []
        for label in (*headings, *(concepts if self.places.concepts else self._mapped(concepts, known))):
            if label.ui not in known and label.name.casefold() not in known:
                known.add(label.ui or label.name.casefold())
                new += self._fields(label, self._origin)
        types = [
            name for name in headings.publication_types if name not in (citation.publication_types or ())
        ]
        if self.places.subdivisions:
            new += [self._type(name, self._origin) for name in types]
        elif self.output.reviewed and headings.publication_types:
            self.output.leave_out(["publication types"])
        return new

    def _mapped(self, concepts: Iterable[Heading], known: set[str]) -> Iterator[Heading]:
        for concept in concepts:
            if concept.ui in known or concept.name.casefold() in known:
                continue
            number = self.output.vocabulary.supplementary.number(concept.ui)
            uis = () if number is None else self.output.vocabulary.supplementary.mapped_to(number)
            mapped = [Heading(ui, name, concept.score) for ui in uis if (name := self.output.name_of(ui))]
            if not mapped:
                self.output.leave_out([f"{concept.name}, which maps to no descriptor"])
            yield from mapped

    def _fields(self, label: Heading | AssignedHeading, origin: Origin) -> list[Subject]:
        """A field for each qualifier. Where it would be part of the text, a suggested one is not written."""
        name, ui, kind = label.name, label.ui, self._kinds.get(label.ui) or self._kind(label.ui)
        qualifiers, score = label.qualifiers or (), None
        if origin == "suggested":
            score = label.score if isinstance(label, Heading) else None
            qualifiers = qualifiers if self.places.subdivisions else ()
        elif label.major or any(qualifier.major for qualifier in qualifiers):
            if not self.places.subdivisions:
                self.output.leave_out(["the stars of major topics"])
            elif kind == "place":
                self.output.leave_out(["the stars of places"])
        if not qualifiers:
            return [Subject(name, ui, (), label.major, kind, origin, score)]
        has_starred = True in [qualifier.major for qualifier in qualifiers]
        return [
            Subject(name, ui, (q.name,), q.major if has_starred else label.major, kind, origin, score)
            for q in qualifiers
        ]

    def _type(self, name: str, origin: Origin) -> Subject:
        ui = self._ui_of(name)
        return Subject(name, ui if self._kind(ui) == "type" else "", kind="type", origin=origin)

    def _kind(self, ui: str) -> Kind:
        if ui not in self._kinds:
            number = self.output.vocabulary.numbers.get(ui)
            found = 1 if number is None else self.output.vocabulary[number].descriptor_class
            self._kinds[ui] = _KINDS.get(found, "topic")
        return self._kinds[ui]

    @cached_property
    def _uis(self) -> dict[str, str]:
        """Spares most outputs the vocabulary's far larger table of entry terms."""
        return dict(zip(self.output.vocabulary.names, self.output.vocabulary.uis, strict=True))

    def _ui_of(self, name: str) -> str:
        return self._uis.get(name) or self.output.ui_of(name)
