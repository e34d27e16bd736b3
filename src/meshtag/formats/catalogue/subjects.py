"""A MeSH subject as catalogues hold it, one field for each heading and qualifier, and how it is read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation
from meshtag.formats.cleaning import tidy
from meshtag.formats.notation import parse_heading, spell
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.formats.record import Fields, Original, citation_of

Kind: TypeAlias = Literal["topic", "place", "type"]
Origin: TypeAlias = Literal["own", "suggested", "reviewed"]

URI_PREFIX = "http://id.nlm.nih.gov/mesh/"
_UI = re.compile(r"(?:nlm\.nih\.gov/\S*?|\(DNLM\) ?|/MESH/|^)([CD]\d{6}(?:\d{3})?)(?!\d)")
_DASH = re.compile(" ?(?:--|\u2014) ?| [-\u2013] ")
_SCHEME = re.compile(r"\bmesh\b|medical subject headings|nlm\.nih\.gov/mesh", re.IGNORECASE)


class Subject(Struct, frozen=True, gc=False):
    """One field. `major` is None where the format or the record does not say."""

    name: str
    ui: str = ""
    qualifiers: tuple[str, ...] = ()
    major: bool | None = None
    kind: Kind = "topic"
    origin: Origin = "own"
    score: float | None = None

    @property
    def uri(self) -> str:
        return self.ui and URI_PREFIX + self.ui

    @property
    def label(self) -> str:
        """For a format that has one text for all of it."""
        return "/".join((self.name or self.ui, *self.qualifiers))

    @property
    def is_concept(self) -> bool:
        return self.ui.startswith("C")


def ui_in(identifiers: Iterable[str]) -> str:
    """The UI in the first of these URIs or control numbers that is MeSH's."""
    return next((found[1] for found in map(_UI.search, identifiers) if found), "")


def origin_by(mark: object, marks: Mapping[Origin, str]) -> Origin:
    """Whose a subject is, by what a format writes beside each kind."""
    return next((origin for origin, known in marks.items() if known == mark), "own")


def names_mesh(*schemes: str) -> bool:
    return any(map(_SCHEME.search, schemes))


def qualifier_in(text: str) -> str:
    """As NLM spells it, if it is one of theirs. Libraries also type `Prevention and control`."""
    name = text.lower()
    return name.replace(" and ", " & ") if name.replace(" and ", " & ") in QUALIFIER_UIS else name


def subject_in(label: str, identifier: str = "", origin: Origin = "own") -> Subject:
    """The subject that is written as one text, with a slash or a dash before each qualifier."""
    label, ui = tidy(label), ui_in([identifier])
    if ui.startswith("C"):  # a slash or a star is part of such a name
        return Subject(label, ui, origin=origin)
    heading = parse_heading(_DASH.sub("/", label))
    qualifiers = tuple(qualifier.name for qualifier in heading.qualifiers or ())
    if not QUALIFIER_UIS.keys() >= set(qualifiers) and "--" not in label:
        return Subject(label, ui, origin=origin)
    return Subject(heading.name, ui or heading.ui, qualifiers, heading.starred or None, origin=origin)


def key_of(label: Subject | AssignedHeading) -> str:
    return label.name.casefold() or label.ui


def headings_of(subjects: Iterable[Subject]) -> dict[str, AssignedHeading]:
    """The headings that these fields make up, by `key_of`."""
    groups: dict[str, list[Subject]] = {}
    for subject in subjects:
        if subject.kind != "type" and key_of(subject):
            groups.setdefault(key_of(subject), []).append(subject)
    is_marked = any(s.major is not None or s.qualifiers for group in groups.values() for s in group)
    return {key: _heading(group, is_marked) for key, group in groups.items()}


def _heading(group: Sequence[Subject], is_marked: bool) -> AssignedHeading:
    ui, name = max(subject.ui for subject in group), group[0].name
    if not is_marked or group[0].is_concept:
        return AssignedHeading(ui, name)
    pairs = dict.fromkeys(AssignedQualifier(q, bool(s.major)) for s in group for q in s.qualifiers)
    return AssignedHeading(ui, name, any(s.major and not s.qualifiers for s in group), tuple(pairs))


def citation_with(subjects: Sequence[Subject], fields: Fields, original: Original) -> Citation:
    """The citation of a record with these MeSH subjects. Its keywords are never headings.

    What a person chose in review counts as the record's own, so that no later run takes it away.
    """
    if not subjects:
        return citation_of(fields, original, from_nlm=True)
    own = [subject for subject in subjects if subject.origin != "suggested"]
    labels = headings_of(own).values()
    headings = tuple(label for label in labels if not label.ui.startswith("C"))
    concepts = tuple(label for label in labels if label.ui.startswith("C"))
    fields["types"] = list(dict.fromkeys(subject.name for subject in own if subject.kind == "type"))
    if len(own) == len(subjects) and any(subject.origin == "reviewed" for subject in own):
        fields["reviewed"] = ["yes"]
    citation = citation_of(fields, original, from_nlm=True)
    if labels:
        citation.original.fields.update(mesh=list(map(spell, headings)))
    return replace(citation, headings=headings, supplementary=concepts or None)
