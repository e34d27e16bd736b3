"""Web of Science's tagged text (.ciw, savedrecs.txt). Its tab-separated export is read as a table."""

import re

from meshtag.formats.cleaning import group_author
from meshtag.formats.record import Fields, Found, Original, by_role, citation_of
from meshtag.formats.source import InputFile
from meshtag.formats.tagged.entries import lines_of, split_entries

_TAG = re.compile(r"\n([A-Z][A-Z0-9])(?: |(?=\n)|$)")
_ONE_A_LINE = {"AU", "AF", "CA", "GP", "MH"}
_ROLES = {
    "pmid": "PM",
    "doi": "DI",
    "accession": "UT",
    "title": "TI",
    "abstract": "AB",
    "journal": "SO",
    "year": "PY PD EA",
    "authors": "AF AU",
    "volume": "VL",
    "issue": "IS",
    "pages": "BP",
    "last_page": "EP",
    "issn": "SN EI",
    "language": "LA",
    "author_keywords": "DE ID",
    "mesh": "MH",
    "types": "DT",
}


def fields(original: Original) -> Fields:
    pairs = []
    for tag, value in split_entries(original.text, _TAG):
        one_a_line = tag in _ONE_A_LINE and ";" not in value
        pairs += [(tag, " ".join(part.split())) for part in (value.split("\n") if one_a_line else [value])]
    found = by_role(pairs, _ROLES, implied="AU CA GP")
    found["authors"] += [group_author(value) for tag, value in pairs if tag in ("CA", "GP")]
    found["pmid"] += [value for value in found["accession"] if value.startswith("MEDLINE:")]
    return found


def read(source: InputFile) -> Found:
    lines: list[str] = []
    start = size = 0
    for number, line in lines_of(source):
        if line.startswith("PT "):
            if lines:
                source.skip("the record has no closing ER line", start)
            lines, start, size = [line], number, 0
        elif lines and line.rstrip() == "ER":
            original = Original("wos", "\n".join(lines))
            yield start, citation_of(fields(original), original)
            lines = []
        elif lines:
            lines.append(line)
            size += len(line) + 1
            source.check_size(size, start)
        elif line.startswith("TI "):
            source.skip("the record has no opening PT line", number)
    if lines:
        raise source.truncated(start)
