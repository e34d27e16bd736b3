"""Plain text: the whole file is one record."""

import re
from pathlib import PurePath

from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.formats import limits
from meshtag.formats.cleaning import is_absent
from meshtag.formats.record import Found, Original
from meshtag.formats.source import InputFile

STANDARD_INPUT = "standard input"
_LONGEST_TITLE = 300


def from_text(text: str) -> Citation:
    """A citation for free text. A short first line is its title, if an empty line or nothing follows."""
    line, _, rest = text.strip().partition("\n")
    if is_absent(text):
        return Citation()
    if len(line) <= _LONGEST_TITLE and re.match(r"[^\S\n]*(?:\n|\Z)", rest):
        return Citation(title=line.strip(), abstract=rest.strip())
    return Citation(abstract=text.rstrip())


def id_of(source: InputFile) -> str | None:
    """The id of a record that is a whole file."""
    stem = PurePath(source.name.removesuffix(".gz")).stem
    return None if source.name == STANDARD_INPUT else stem.encode(errors="replace").decode()


def read(source: InputFile) -> Found:
    text = ""
    for chunk in source.chunks():
        text += chunk
        if len(text) > limits.TEXT:
            raise source.error(f"as one plain text, it is over the limit of {limits.TEXT:,} characters")
    from meshtag.formats.documents.text import document_in

    yield (
        1,
        document_in(text, source) or replace(from_text(text), id=id_of(source), original=Original("text")),
    )
