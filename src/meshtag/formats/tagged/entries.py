"""What RIS, MEDLINE text and Web of Science text share: a record is a list of tagged entries."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from meshtag.citation import Citation
from meshtag.formats.cleaning import printable
from meshtag.formats.record import Original
from meshtag.formats.revision import revised, revisions
from meshtag.formats.source import InputFile

DASH = r"[-\u2010-\u2015\u2212]"  # a word processor may have changed the hyphen after a tag
Entry: TypeAlias = tuple[str, str]  # a tag, and its value with the line breaks that it came with


def lines_of(source: InputFile) -> Iterator[tuple[int, str]]:
    """The numbered lines, without the no-break spaces and colour codes that would hide a pasted tag."""
    for number, line in source.lines():
        yield number, line if line[:6].isprintable() else printable(line).replace("\xa0", " ")


def split_entries(text: str, tag_pattern: re.Pattern[str]) -> list[Entry]:
    """Split a record at `tag_pattern`, which starts with the line break and captures the tag."""
    parts = tag_pattern.split(f"\n{text}")
    return list(zip(parts[1::2], parts[2::2], strict=True))


def original_of(format: str, entries: list[Entry]) -> Original:
    return Original(format, columns=tuple(tag for tag, _ in entries), cells=tuple(v for _, v in entries))


def entries_of(original: Original) -> list[Entry]:
    return list(zip(original.columns, map(str, original.cells), strict=True))


def revised_entries(entries: list[Entry], citation: Citation, roles: Mapping[str, str]) -> list[Entry]:
    """The entries after a person's decisions. `roles` gives the role of each tag that may hold labels."""
    changes = revisions(citation)
    pairs = (
        (tag, value, revised(value, changes[roles[tag]]) if tag in roles else value) for tag, value in entries
    )
    return [(tag, new) for tag, old, new in pairs if new or not old]


def insert(entries: list[Entry], tag: str, values: Iterable[str], last: str = "") -> None:
    """Add values after the entries with this tag, or else at the end but before a closing `last`."""
    end = len(entries) - bool(entries and entries[-1][0] == last)
    place = max((number + 1 for number, entry in enumerate(entries) if entry[0] == tag), default=end)
    entries[place:place] = [(tag, value) for value in values]


def present(*entries: tuple[str, str | Iterable[str]]) -> list[Entry]:
    """An entry for each value that is not empty."""
    return [
        (tag, value)
        for tag, values in entries
        for value in ([values] if isinstance(values, str) else values)
        if value
    ]
