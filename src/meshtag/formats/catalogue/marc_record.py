"""A MARC 21 record, whichever way it is stored, and the citation in it.

A field is kept as the text of the exchange format, beside its stored form. pymarc's `Record` would mend odd
indicators, drop empty subfields and recode MARC-8, and so not give other people's fields back as they were.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from meshtag.citation import Citation
from meshtag.formats.catalogue.conversion import identifiers_in
from meshtag.formats.catalogue.language import english_parts
from meshtag.formats.catalogue.subjects import (
    Kind,
    Origin,
    Subject,
    citation_with,
    names_mesh,
    qualifier_in,
    ui_in,
)
from meshtag.formats.cleaning import group_author, tidy
from meshtag.formats.record import Fields, Original
from meshtag.formats.source import InputFile

DELIMITER = "\x1f"
PROCESS = "meshtag"  # how `$a` of our 883 fields begins
MARC_FORMATS = ("marc", "marcxml", "mrk")
SUBJECT_KINDS: dict[str, Kind] = {"650": "topic", "651": "place", "655": "type"}
_READ = {"001", "008", "100", "110", "520", "700", "710", "773", "883", *SUBJECT_KINDS, "653", "024"}
_KOHA_NUMBER = "999"  # Koha writes no 001 of its own
_PUNCTUATION = " /:;=,"
_INITIALS = re.compile(r"(?:\b[A-Z]\.){2}$")


class MarcField(Struct, frozen=True, gc=False):
    """`data` is a control field's value, or two indicators and the delimited subfields."""

    tag: str
    data: str
    stored: Any = None  # its bytes, line or element; None for a field that we add

    def values(self, codes: str) -> list[str]:
        return [part[1:] for part in self.data.split(DELIMITER)[1:] if part and part[0] in codes]

    def text(self, codes: str) -> str:
        return " ".join(self.values(codes))

    @property
    def links(self) -> set[str]:
        """The numbers in `$8` that tie it to a field of provenance."""
        return {re.split(r"[.\\]", link.strip())[0] for link in self.values("8") if link.endswith("p")}


def is_control(tag: str) -> bool:
    return tag < "010" and tag.isdigit()


def origin_of(field: MarcField) -> Origin:
    """What a field says of those linked to it, if it is one of our 883s."""
    if field.tag != "883" or not field.text("a").startswith(PROCESS):
        return "own"
    return "suggested" if field.data.startswith("0") else "reviewed"


def _without_stop(text: str) -> str:
    text = tidy(text)
    return text if _INITIALS.search(text) else text.removesuffix(".")


def subjects_in(fields: Sequence[MarcField]) -> Iterator[tuple[Subject, int]]:
    """The MeSH subjects, each with its field's position."""
    origins = {link: origin_of(field) for field in fields if field.tag == "883" for link in field.links}
    for place, field in enumerate(fields):
        if field.tag not in SUBJECT_KINDS:
            continue
        level, thesaurus = field.data[:1], field.data[1:2]
        if thesaurus == "2" or (thesaurus == "7" and names_mesh(field.text("2"))):
            linked = field.links & origins.keys()
            origin: Origin = origins[min(linked)] if linked else "own"
            name, ui = _without_stop(field.text("a")), ui_in(field.values("01"))
            qualifiers = tuple(qualifier_in(_without_stop(name)) for name in field.values("x"))
            major = {"1": True, "2": False}.get(level)
            yield Subject(name, ui, qualifiers, major, SUBJECT_KINDS[field.tag], origin), place


def _title_field(by_tag: dict[str, list[MarcField]], language: str) -> MarcField:
    """The title proper, unless there is the cataloguer's English translation or a foreign work's own."""
    english = [field for field in by_tag.get("242", ()) if field.text("y").strip(" .") in ("eng", "")]
    if language not in ("", "eng"):
        variants = by_tag.get("246", ())
        parallel = [field for field in variants if field.data[1:2] == "1"]  # whose language is not stated
        english += [field for field in variants if "engl" in field.text("i").lower()]
        english += parallel if len(parallel) == 1 else ()
    return next(iter((*english, *by_tag.get("245", ()))), MarcField("245", ""))


def _title(field: MarcField) -> str:
    """With its subtitle and parts."""
    title = ""
    for part in field.values("abnp") or field.values("k"):
        title = title.rstrip()
        joint = "" if not title else " " if title[-1] in ":;=,.?!" else ": "
        title = f"{title.removesuffix(' :')}{':' * title.endswith(' :')}{joint}{part}"
    return _without_stop(title.rstrip(_PUNCTUATION))


def _contents(field: MarcField) -> str:
    return " -- ".join(part.rstrip(" /-") for part in field.values("at"))


def _author(field: MarcField) -> str:
    if field.tag in ("110", "710"):
        return group_author(field.text("ab").rstrip(". "))
    return re.sub(r"(?<=\w\w)\.$", "", field.text("a").rstrip(_PUNCTUATION))


def _host(field: MarcField) -> Fields:
    part = field.text("g")
    patterns = {
        "volume": r"\bv(?:ol)?\. ?([^\s,]+)",
        "issue": r"\bno\. ?([^\s,]+)",
        "pages": r"\bp+\. ?(\S+)",
    }
    found = {role: re.findall(pattern, part, re.IGNORECASE) for role, pattern in patterns.items()}
    return found | {"journal": [field.text("t").rstrip(". ")], "issn": field.values("x")}


def _fields(fields: Sequence[MarcField], mesh: set[int]) -> Fields:
    by_tag: dict[str, list[MarcField]] = {}
    for place, field in enumerate(fields):
        if place not in mesh:
            by_tag.setdefault(field.tag, []).append(field)

    def tagged(*tags: str) -> list[MarcField]:
        found = []
        for tag in tags:
            if tag in by_tag:
                found += by_tag[tag]
        return found

    fixed = "".join(field.data for field in tagged("008")[:1])
    summaries = [(field.text("ab"), "") for field in tagged("520") if not field.data.startswith("4")]
    language = fixed[35:38] if fixed[35:38].isalpha() and fixed[35:38] != "und" else ""
    title = _title_field(by_tag, language)
    found = {
        "id": [field.data for field in tagged("001")] or [field.text("c") for field in tagged(_KOHA_NUMBER)],
        "title": [_title(title)],
        "abstract": english_parts(summaries) or list(map(_contents, tagged("505"))),
        "year": [fixed[7:11], *(field.text("c") for field in tagged("264", "260"))],
        "language": [language] if language else [],
        "others": [f"MARC {tag}" for tag in by_tag if tag not in _READ and tag != title.tag],
    }
    if names := tagged("100", "110", "700", "710"):
        found["authors"] = list(map(_author, names))
    if terms := tagged(*SUBJECT_KINDS, "653"):
        found["author_keywords"] = [
            term
            for field in terms
            for term in (
                field.values("a") if field.tag == "653" else [_without_stop("--".join(field.values("axyzv")))]
            )
        ]
    if links := tagged("856"):
        found |= identifiers_in(address for field in links for address in field.values("u"))
        found["others"].remove("MARC 856")
    for field in tagged("024"):
        if (source := field.text("2").lower()) in ("doi", "pmid"):
            found[source] = field.values("a")
    return found | _host(by_tag["773"][0]) if "773" in by_tag else found


def citation_in(fields: Sequence[MarcField], original: Original, source: InputFile) -> Citation:
    tags = {field.tag for field in fields}
    if "200" in tags and tags.isdisjoint(("245", "008")):
        raise source.error("is UNIMARC, which meshtag does not read; export MARC 21 or Dublin Core")
    subjects = {place: subject for subject, place in subjects_in(fields)}
    return citation_with(list(subjects.values()), _fields(fields, set(subjects)), original)


def stored_as(format: str, leader: str, fields: Sequence[MarcField], text: str) -> Original:
    """An `Original` whose columns and cells are the leader and the fields, for any of the three writers."""
    return Original(
        format, text, ("LDR", *[field.tag for field in fields]), (leader, *[f.data for f in fields])
    )
