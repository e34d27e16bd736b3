"""Headings as text, such as `Asthma/*drug therapy`, and the mark that tells ours from anyone else's."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import filterfalse

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation, Heading, Headings
from meshtag.formats.cleaning import one_line, tidy
from meshtag.formats.output import bundled_vocabulary
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.labels import LABEL_SPACES

MARK = "[meshtag]"
REVIEWED = "were chosen in review by a person"
TYPE_NOTE = "Publication type: "

_MOST_PARTS = 6  # of a name, between its commas or semicolons
_UI = re.compile(r"<?(?:https?://\S+[/=#]|mesh:)?(D\d{6}(?:\d{3})?)(Q\d{6})?>?(?::.*)?", re.IGNORECASE)
_URI = re.compile(r"<?(https?://\S+?)>?")
_OVID_QUALIFIER = re.compile(r"/[a-z]{2}(?:, ?[a-z]{2})* \[")  # Asthma/dt [Drug Therapy]
_QUALIFIER_NAMES = {ui: name for name, ui in QUALIFIER_UIS.items()}
_CONCEPT_UI = re.compile(r"<?(?:https?://\S+[/=#]|mesh:)?(C\d{6}(?:\d{3})?)>?", re.IGNORECASE)
# Reference managers give our values back as HTML paragraphs, or with LaTeX's braces.
_MARKED = re.compile(r"\[\}?meshtag\{?\](?:[\s;}]|</\w+>)*+\Z", re.IGNORECASE)


def spell(heading: Heading | AssignedHeading) -> str:
    """MEDLINE's notation. A starred qualifier makes the heading major, so the name then has no star."""
    qualifiers = heading.qualifiers or ()
    star = "*" if heading.major and not any(qualifier.major for qualifier in qualifiers) else ""
    aspects = "".join(f"/{'*' * qualifier.major}{qualifier.name}" for qualifier in qualifiers)
    return one_line(f"{star}{heading.name or heading.ui}{aspects}")


def marked(text: str) -> str:
    return f"{one_line(text)} {MARK}"


def is_ours(text: str) -> bool:
    return "]" in text and bool(_MARKED.search(text))


def new_headings(suggested: Iterable[Heading], present: Iterable[AssignedHeading]) -> list[Heading]:
    """The suggestions whose descriptor the record does not have yet."""
    known = {key for heading in present for key in (heading.ui, heading.name.casefold())}
    known.discard("")
    return [h for h in suggested if h.ui not in known and h.name.casefold() not in known]


def new_labels(suggested: Headings, citation: Citation) -> list[Heading]:
    """The suggestions of every label space that the record does not have yet."""
    return [
        label
        for space in LABEL_SPACES
        for label in new_headings(space.suggested(suggested), space.assigned(citation) or ())
    ]


def new_types(suggested: Headings, citation: Citation) -> list[str]:
    return [name for name in suggested.publication_types if name not in (citation.publication_types or ())]


def all_labels(suggested: Headings) -> list[Heading]:
    return [label for space in LABEL_SPACES for label in space.suggested(suggested)]


def provenance(suggested: Headings, reviewed: bool = False) -> str:
    """The note that goes with our headings in a bibliographic record."""
    year = f" {suggested.mesh_year}" if suggested.mesh_year else ""
    origin = REVIEWED if reviewed else "are automatic suggestions"
    return marked(f"Marked headings {origin} from MeSH{year}, not assigned by NLM")


def rejoined(parts: Sequence[str], is_heading: Callable[[str], bool], joint: str = ", ") -> Iterator[str]:
    """The items of a list that was cut at every `joint`, with names like `Child, Preschool` whole again."""
    start = 0
    while start < len(parts):
        ends = range(min(start + _MOST_PARTS, len(parts)), start + 1, -1)
        end = next((end for end in ends if is_heading(joint.join(parts[start:end]))), start + 1)
        yield joint.join(parts[start:end])
        start = end


def between_semicolons(text: str) -> list[str]:
    """A list's items, with a concept's name like `CYCD3;1 protein, Arabidopsis` left whole."""
    return list(rejoined(text.split(";"), _is_concept_with_semicolon, ";"))


def _is_concept_with_semicolon(text: str) -> bool:
    return tidy(text.strip().removesuffix(MARK)).casefold() in _concepts_with_semicolons()


@cache
def _concepts_with_semicolons() -> frozenset[str]:
    names = (text.partition("\t")[0] for text in bundled_vocabulary().supplementary.texts() if ";" in text)
    return frozenset(name.casefold() for name in names if ";" in name)


def without_ours(value: str) -> str:
    """A value without what an earlier run added, even if a reference manager has joined it to others."""
    if not re.search(r"\[\}?meshtag\{?\]", value):
        return value
    rest = re.sub(r"<p>[^<]*+</p>", lambda paragraph: "" if is_ours(paragraph[0]) else paragraph[0], value)
    lines = (";".join(filterfalse(is_ours, between_semicolons(line))) for line in rest.split("\n"))
    rest = "\n".join(filter(str.strip, lines))
    return rest if re.sub(r"<[^<>]*+>", "", rest).strip() else ""


@lru_cache(maxsize=1 << 16)
def parse_heading(text: str) -> AssignedHeading:
    if found := _UI.fullmatch(text.strip("*")):
        qualifier = _QUALIFIER_NAMES.get((found[2] or "").upper())
        paired = (AssignedQualifier(qualifier),) if qualifier else ()
        return AssignedHeading(found[1].upper(), major="*" in text, qualifiers=paired)
    if found := _URI.fullmatch(text):
        return AssignedHeading(found[1], major=False, qualifiers=())
    if text.endswith("]") and "[" in text:  # Ovid's and Cochrane's ways
        name, _, listed = _OVID_QUALIFIER.sub("[", text)[:-1].partition("[")
        parts = listed.split(",")
    else:
        name, *parts = text.replace(" -- ", "/").split("/")  # the dashes are ProQuest's
    aspects = tuple(
        AssignedQualifier(part.strip("* ").lower().replace(" and ", " & "), "*" in part)
        for part in parts
        if part.strip("* ")
    )
    bare = name.strip("* ")
    ui = bare if _UI.fullmatch(bare) else ""
    return AssignedHeading(ui, "" if ui else bare, "*" in name, aspects)


def parse_headings(texts: Iterable[str], *, complete: bool = False) -> tuple[AssignedHeading, ...]:
    """The headings of one record, each once, without our own.

    A list with no star or qualifier at all may have lost them, so they count as unknown unless the
    format always keeps them (`complete`).
    """
    found: dict[tuple[str, str], list[AssignedHeading]] = {}  # some vendors repeat one for each qualifier
    for text in filter(None, map(tidy, texts)):
        heading = parse_heading(text)
        if (heading.ui or heading.name) and not is_ours(text):
            found.setdefault((heading.ui, heading.name), []).append(heading)
    headings = tuple(map(_joined, found.values()))
    if complete or any(heading.major or heading.qualifiers for heading in headings):
        return headings
    return tuple(AssignedHeading(*key) for key in found)


def _joined(repeats: list[AssignedHeading]) -> AssignedHeading:
    if len(repeats) == 1:
        return repeats[0]
    qualifiers = dict.fromkeys(qualifier for heading in repeats for qualifier in heading.qualifiers or ())
    return AssignedHeading(repeats[0].ui, repeats[0].name, any(h.major for h in repeats), tuple(qualifiers))


def parse_concepts(texts: Iterable[str]) -> tuple[AssignedHeading, ...]:
    """Supplementary concepts, each given by its UI or its name. A slash or a star is part of a name."""
    found = ((text, _CONCEPT_UI.fullmatch(text)) for text in dict.fromkeys(map(tidy, texts)) if text)
    return tuple(AssignedHeading(ui[1].upper()) if ui else AssignedHeading(name=text) for text, ui in found)
