"""Annif's short-text TSV and its subject files. Its CSV and JSON go through the readers of those."""

import re

from msgspec.structs import replace

from meshtag.citation import AssignedHeading
from meshtag.formats.cleaning import prose
from meshtag.formats.notation import parse_headings
from meshtag.formats.plain import from_text
from meshtag.formats.record import Found
from meshtag.formats.source import InputFile


def _unquoted(cell: str) -> str:
    """The format has no quoting, but a spreadsheet that saves it may add some."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*+)"', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def read(source: InputFile) -> Found:
    for number, line in source.lines():
        is_comment = line.startswith("# ") and "\t" not in line.rstrip()
        if line.strip() and not is_comment:
            text, uris, *_ = map(_unquoted, f"{line}\t".split("\t"))
            yield number, replace(from_text(prose(text)), headings=parse_headings(uris.split()))


def subjects_in(source: InputFile) -> tuple[AssignedHeading, ...]:
    """The headings of a subject file: on each line a URI and perhaps a label, or a label alone."""
    lines = (line.strip() for _, line in source.lines())
    return parse_headings(line.split()[0] if line.startswith("<") else line.split("\t")[0] for line in lines)
