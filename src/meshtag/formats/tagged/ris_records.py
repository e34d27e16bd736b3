"""Cutting RIS into records. A record is what stands before an ER line; its TY need not come first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from meshtag.formats.source import InputFile
from meshtag.formats.tagged.entries import DASH, lines_of

_STRICT = re.compile(rf"([A-Z][A-Z0-9]{{1,3}})  {DASH} ?")
_LOOSE = re.compile(rf"[ \t]*([A-Z][A-Z0-9]{{1,3}})[ \t]+{DASH}(?:[ \t]|$)")  # for records whose TY is so
_EDGE = re.compile(
    rf"[ \t]*(?:(TY)[ \t]{{1,2}}{DASH}[ \t]*(?=\w*[ \t]*$)|(TY)  {DASH} ?"
    rf"|(ER)(?:[ \t]+{DASH}[ \t]*$|  {DASH}))"
)
_TITLES = {"TI", "T1"}
_TEXTS = {*_TITLES, "AB", "N2"}
_MOST_QUOTED = 50  # records quoted inside one


@dataclass
class RisRecord:
    start: int = 0
    lines: list[str] = field(default_factory=list)  # a tag's line is in the standard spelling
    tags: set[str] = field(default_factory=set)
    first_tag: int | None = None  # a position in `lines`; the lines before it belong to no tag
    gap: int | None = None  # the position of the first empty line after the last tag
    size: int = 0
    is_closed: bool = False

    def add(self, number: int, line: str, tag: str = "") -> None:
        if tag:
            if self.first_tag is None:
                self.start, self.first_tag = number, len(self.lines)
            self.tags.add(tag)
            self.gap = None
        elif self.gap is None and not line.strip():
            self.gap = len(self.lines)
        self.lines.append(f"{tag}  - {line}" if tag else line)
        self.size += len(line) + 1


def _stretches(source: InputFile) -> Iterator[RisRecord]:
    """The lines up to each ER, or up to a second TY."""
    record, tag_line = RisRecord(), _STRICT
    for number, line in lines_of(source):
        found = _EDGE.match(line) or tag_line.match(line)
        if not found and (loose := _LOOSE.match(line)) and loose[1] in _TEXTS - record.tags:
            found = loose
        tag = found[found.lastindex or 1] if found else ""
        if tag == "TY":
            is_vendors_note = record.gap is not None and not record.tags & _TEXTS
            if "TY" in record.tags or is_vendors_note:
                yield record
                record = RisRecord()
            tag_line = _STRICT if _STRICT.match(line) else _LOOSE
        if tag == "ER":
            record.is_closed = True
            record.start = record.start or number
            yield record
            record, tag_line = RisRecord(), _STRICT
        else:
            record.add(number, line[found.end() :] if found else line, tag)
            source.check_size(record.size, record.start or number)
    yield record


def _with_quoted(source: InputFile) -> Iterator[RisRecord]:
    """The stretches, with records that are quoted in a value put back into it.

    Such a record shows by what follows it: the rest of the outer one, with an ER but no TY or title.
    """
    held: list[RisRecord] = []  # a record with no ER, and the whole ones after it
    for record in _stretches(source):
        if held and record.is_closed and not record.tags & {"TY", *_TITLES}:
            outer, *quoted = held
            source.warn("a record quoted inside another is read as part of its text", quoted[0].start)
            text = " ".join(line for inner in quoted for line in [*inner.lines, "ER  -"])
            outer.lines = [*f"{chr(10).join(outer.lines).rstrip()} {text}".split("\n"), *record.lines]
            outer.is_closed, held = True, []
            yield outer
        elif 0 < len(held) <= _MOST_QUOTED and record.is_closed and "TY" in record.tags:
            held.append(record)
        else:
            yield from held
            held = [record] if "TY" in record.tags and not record.is_closed else []
            if not held:
                yield record
    yield from held


def records(source: InputFile) -> Iterator[RisRecord | str]:
    """The records, and each line that stands between them."""
    any_closed = any_open = False
    for record, following in pairwise(chain(_with_quoted(source), [None])):
        assert record is not None
        is_record = "TY" in record.tags or (record.is_closed and record.tags & _TEXTS)
        is_cut = is_record or (record.tags and source.ends_mid_line)
        if following is None and is_cut and (any_closed or not any_open):  # some vendors write no ER at all
            raise source.truncated(record.start)
        if not is_record:
            if record.is_closed and record.tags:
                source.skip(
                    "these tags belong to no record: they have no TY, title or abstract", record.start
                )
            else:
                yield from filter(str.strip, record.lines)
            continue
        any_closed, any_open = any_closed or record.is_closed, any_open or not record.is_closed
        end = len(record.lines) if record.is_closed or record.gap is None else record.gap
        before, after = record.lines[: record.first_tag], record.lines[end:]
        record.lines = record.lines[record.first_tag : end]
        yield from filter(str.strip, before)
        yield record
        yield from filter(str.strip, after)
