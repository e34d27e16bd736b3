"""OCLC's records (Bhat 2019, section 3.2.3): one a line, as tab-separated `[key:value]` fields."""

import re

from meshtag.formats.record import Fields, Found, Original, by_role, citation_of
from meshtag.formats.source import InputFile

_FIELD = re.compile(r"\[(\w+):(.*)\]")
_BETWEEN = re.compile(r"(?<=\])[ \t]*\t[ \t]*|\t(?=\[\w+:)")  # any other tab is part of a value
_ROLES = {
    "pmid": "pmid",
    "doi": "doi",
    "accession": "id",
    "title": "title",
    "abstract": "abstract",
    "journal": "journal citation",
    "year": "pdate",
    "authors": "author",
    "issn": "issn",
    "types": "type",
    "mesh": "subject",
}


def _parts(line: str) -> list[str]:
    parts = _BETWEEN.split(line.strip())
    if len(parts) > 1 and not parts[0].startswith("["):  # a record number may come first
        parts[0] = f"[id:{parts[0]}]"
    return parts


def fields(original: Original) -> Fields:
    found = filter(None, map(_FIELD.fullmatch, _parts(original.text)))
    return by_role(((field[1].lower(), field[2]) for field in found), _ROLES)


def read(source: InputFile) -> Found:
    for number, line in source.lines():
        if not line.strip():
            continue
        broken = next((part for part in _parts(line) if not _FIELD.fullmatch(part)), None)
        if broken is None:
            original = Original("oclc", line)
            yield number, citation_of(fields(original), original)
        elif source.ends_mid_line:
            raise source.truncated(number)
        else:
            source.skip(f"{broken[:40]!r} is not a [key:value] field", number)
