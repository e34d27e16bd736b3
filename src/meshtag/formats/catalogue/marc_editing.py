"""Adding subjects to a MARC record as NLM writes them, each with a field 883 that says where it came from."""

import datetime
import re
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.conversion import details_of, language_code
from meshtag.formats.catalogue.marc_record import (
    DELIMITER,
    MARC_FORMATS,
    PROCESS,
    SUBJECT_KINDS,
    MarcField,
    origin_of,
    subjects_in,
)
from meshtag.formats.catalogue.subjects import Subject
from meshtag.formats.cleaning import one_line
from meshtag.formats.metadata import GroupName, Metadata
from meshtag.formats.output import Output
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.formats.record import Original

_TAGS = {kind: tag for tag, kind in SUBJECT_KINDS.items()}
_LEVELS = {True: "1", False: "2", None: " "}
_DATE = re.compile(rf"{DELIMITER}d\d{{8}}")
_LINK = re.compile(rf"{DELIMITER}8\s*(\d{{1,6}})")
_SUMMARY_BYTES = 9000  # a field holds 9,999


def _field(tag: str, indicators: str, *subfields: tuple[str, str]) -> list[MarcField]:
    """The field with those of its subfields that have a value; nothing if the first has none."""
    data = "".join(f"{DELIMITER}{code}{value}" for code, value in subfields if value)
    return [MarcField(tag, indicators + data)] if subfields[0][1] else []


def _summaries(abstract: str) -> list[str]:
    """An abstract that is too long for one 520 goes on in others."""
    size = len(abstract.encode())
    if size <= _SUMMARY_BYTES:
        return [abstract]
    widest = max(len(character.encode()) for character in set(abstract))
    width = len(abstract) // -(-len(abstract) * widest // _SUMMARY_BYTES) + 50
    return textwrap.wrap(abstract, width, break_on_hyphens=False)


def _name(name: str, level: str) -> list[MarcField]:
    is_group = isinstance(name, GroupName)
    return _field(f"{level}10", "2 ", ("a", name)) if is_group else _field(f"{level}00", "1 ", ("a", name))


def _described(record: Metadata, today: str) -> tuple[str, list[MarcField]]:
    """A minimal record of an article, or of a book if it names no journal."""
    year, language = record.year.zfill(4) if record.year else "uuuu", language_code(record.language) or "und"
    fixed = f"{today[2:]}{'s' if record.year else 'n'}{year}{'    ' if record.year else 'uuuu'}xx "
    title = record.title or "[No title]"
    article = re.match(r"(?:The|An?) (?=\w)", title)
    numbers = zip(("Vol. ", "no. ", "p. "), (record.volume, record.issue, record.pages), strict=True)
    part = ", ".join(label + number for label, number in numbers if number)
    identifier = record.other_id or record.pmid or record.doi
    fields = [
        *([MarcField("001", identifier)] if identifier else []),
        MarcField("008", f"{fixed}{'|' * 17}{language} d"),
        *_field("024", "7 ", ("a", record.doi), ("2", "doi")),
        *_field("024", "7 ", ("a", record.pmid), ("2", "pmid")),
        *(field for name in record.authors[:1] for field in _name(name, "1")),
        *_field(
            "245",
            f"{bool(record.authors):d}{article.end() if article else 0}",
            ("a", title if title.endswith(".") and not title.endswith("..") else f"{title}."),
        ),
        *(field for text in _summaries(record.abstract) for field in _field("520", "3 ", ("a", text))),
        *(field for keyword in record.keywords for field in _field("653", "  ", ("a", keyword))),
        *(field for name in record.authors[1:] for field in _name(name, "7")),
        *_field("773", "0 ", ("t", record.journal), ("g", part), ("x", record.issn)),
        *_field("856", "40", ("u", record.url)),
    ]
    return f"00000na{'b' if record.journal else 'm'} a22000003u 4500", fields


@lru_cache(maxsize=1 << 14)
def _subfields(name: str, qualifiers: tuple[str, ...], ui: str) -> str:
    data = f"{DELIMITER}a{one_line(name)}" + "".join(f"{DELIMITER}x{one_line(q)}" for q in qualifiers)
    pair = QUALIFIER_UIS.get(qualifiers[0], "") if qualifiers else ""
    return f"{data}{DELIMITER}0https://id.nlm.nih.gov/mesh/{ui}{pair}" if ui else data


@lru_cache(maxsize=1 << 14)
def _confidence(score: float | None) -> str:
    return "" if score is None else f"{DELIMITER}c{score:g}"


def _insert(fields: list[MarcField], added: Mapping[str, Sequence[MarcField]]) -> None:
    """Put each field after the last with the same or a lower tag. One out of order below 600 is no guide."""
    for tag, group in sorted(added.items()):
        for place in range(len(fields), 0, -1):
            if "600" <= fields[place - 1].tag <= tag:
                break
        else:
            place = next((n for n in range(len(fields), 0, -1) if fields[n - 1].tag <= tag), 0)
        fields[place:place] = group


def _undated(fields: Sequence[MarcField]) -> list[tuple[str, str]]:
    return [(field.tag, _DATE.sub("", field.data) if field.tag == "883" else field.data) for field in fields]


class MarcEditor:
    """Makes the records of one output."""

    def __init__(self, output: Output) -> None:
        self.output = output
        self._subjects = SubjectEditor(output, Places(subdivisions=True, concepts=False))
        self._today = f"{datetime.date.today():%Y%m%d}"

    def record(
        self, citation: Citation, headings: Headings, stored: Sequence[Any] | None = None
    ) -> tuple[str, list[MarcField]]:
        """The leader and the fields. `stored` has the stored form of each field of the original."""
        original = citation.original
        if isinstance(original, Original) and original.format in MARC_FORMATS:
            leader, *data = map(str, original.cells)
            before = list(map(MarcField, original.columns[1:], data, stored or repeat(None)))
        else:
            unplaced = () if citation.journal else ("volume", "issue", "pages", "issn")
            record = details_of(citation, self.output, no_place_for=unplaced)
            self.output.leave_out(
                ["language"] if record.language and not language_code(record.language) else []
            )
            leader, before = _described(record, self._today)
        gone, added = self._subjects.changes(subjects_in(before), citation, headings)
        fields = _without(before, set(gone))
        _insert(fields, self._new_fields(added, fields, headings.mesh_year))
        # Headings that have not changed keep the date on which they were first given.
        is_same = len(fields) == len(before) and _undated(fields) == _undated(before)
        return leader, before if is_same else fields

    def _new_fields(
        self, subjects: Sequence[Subject], fields: Sequence[MarcField], year: int | None
    ) -> dict[str, list[MarcField]]:
        """The subjects' fields and their 883s, by tag."""
        taken = _LINK.findall("|".join([field.data for field in fields]))
        number = max(map(int, taken), default=0)
        process, date = (
            f"{DELIMITER}a{PROCESS}{f' (MeSH {year})' if year else ''}",
            f"{DELIMITER}d{self._today}",
        )
        new = defaultdict(list)
        for subject in subjects:
            link = ""
            if subject.origin != "own":
                number += 1
                link = f"{DELIMITER}8{number}\\p"
                if subject.origin == "reviewed":
                    note = f"1 {link}{process}, reviewed by a person{date}"
                else:
                    note = f"0 {link}{process}{_confidence(subject.score)}{date}"
                new["883"].append(MarcField("883", note))
            tag, level = _TAGS[subject.kind], _LEVELS[subject.major] if subject.kind == "topic" else " "
            data = f"{level}2{link}{_subfields(subject.name, subject.qualifiers, subject.ui)}"
            new[tag].append(MarcField(tag, data))
        return new


def _without(fields: Sequence[MarcField], places: set[int]) -> list[MarcField]:
    """The fields less those at these places, and less any 883 that then describes nothing."""
    rest = [field for place, field in enumerate(fields) if place not in places]
    if "883" not in [field.tag for field in rest]:
        return rest
    lost = {link for place in places for link in fields[place].links}
    linked = {link for field in rest if field.tag != "883" for link in field.links}
    return [
        field
        for field in rest
        if field.tag != "883" or field.links & linked or not (field.links & lost or origin_of(field) != "own")
    ]
