"""MARC 21 in its exchange format, ISO 2709, as UTF-8 or MARC-8."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, chain

from meshtag.citation import Citation
from meshtag.formats.catalogue import marc8
from meshtag.formats.catalogue.marc_editing import MarcEditor
from meshtag.formats.catalogue.marc_record import MarcField, citation_in, stored_as
from meshtag.formats.cleaning import one_line
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Results, original_in
from meshtag.formats.source import InputFile

LONGEST_RECORD = 99_999  # bytes
LONGEST_FIELD = 9_999
_FIELD_END, _RECORD_END = b"\x1e", b"\x1d"
_PADDING = (
    b"\r\n \x00\x1a\xef\xbb\xbf"  # line ends and byte order marks, which some exports put between records
)
_MARC_8 = "marc-8"
_TAG = re.compile("(...).{9}", re.DOTALL)  # of a directory's entry


def _records(source: InputFile) -> Iterator[bytes]:
    """Cut at the terminators, so that a wrong length in one leader costs no other record."""
    unfinished: list[bytes] = []
    count = size = 0
    for block in source.blocks():
        *whole, rest = block.split(_RECORD_END)
        for end in whole:
            if record := b"".join([*unfinished, end]).lstrip(_PADDING):
                count += 1
                yield record
            unfinished, size = [], 0
        unfinished.append(rest)
        size += len(rest)
        if size > 10 * LONGEST_RECORD:
            raise source.error(
                f"record {count + 1} has no end within MARC's limit of {LONGEST_RECORD:,} bytes"
            )
    if b"".join(unfinished).strip(_PADDING):
        raise source.error(f"the file ends in the middle of record {count + 1}; is it truncated?")


def _directory(tags: Sequence[str], contents: Sequence[bytes]) -> bytes:
    """For fields that are stored one after another, each with a terminator added."""
    lengths = [len(content) + 1 for content in contents]
    entries = zip(tags, lengths, accumulate(lengths, initial=0), strict=False)
    return ("%s%04d%05d" * len(tags) % tuple(chain.from_iterable(entries))).encode("ascii")


def _stored_fields(record: bytes) -> tuple[list[str], list[bytes]]:
    """The fields' tags, and their bytes without the terminators, in the directory's order."""
    head, *contents = record.split(_FIELD_END)
    base = len(head) + 1
    if not contents or base < 37 or base % 12 != 1 or not head.isascii():
        raise ValueError("its leader or directory is damaged")
    tags, contents = _TAG.findall(head.decode(), 24), contents[:-1]
    if len(tags) == len(contents) and _directory(tags, contents) == head[24:]:
        return tags, contents
    contents = []  # the standard lets fields be stored in any order, but few systems do so
    for tag, entry in zip(tags, range(27, base, 12), strict=True):
        numbers = head[entry : entry + 9]
        length, start = divmod(int(numbers), 100_000) if numbers.isdigit() else (0, 0)
        data = record[base + start : base + start + length]
        if not data or data.find(_FIELD_END) != length - 1:
            raise ValueError(f"field {tag} is not where its directory says; was the file recoded or edited?")
        contents.append(data[:-1])
    return tags, contents


def _encoding(record: bytes, source: InputFile) -> str:
    """By the leader. But many systems write UTF-8 and leave it blank, and MARC-8 is never valid UTF-8."""
    if source.options.encoding or record[9:10] == b"a":
        return source.options.encoding or "utf-8"
    if not record.isascii():
        with suppress(UnicodeDecodeError):
            record.decode()
            return "utf-8"
    return _MARC_8


def _citation(record: bytes, source: InputFile) -> Citation:
    encoding, (tags, contents) = _encoding(record, source), _stored_fields(record)
    try:
        if encoding == _MARC_8:
            texts = list(map(marc8.decode, contents))
        else:
            texts = [content.decode(encoding) for content in contents]
    except UnicodeDecodeError:
        raise ValueError(f"it is not {encoding} text; name its encoding with --encoding") from None
    fields = list(map(MarcField, tags, texts))
    original = stored_as("marc", record[:24].decode(), fields, record.decode("latin-1"))
    citation = citation_in(fields, original, source)
    citation.original.fields["encoding"] = [encoding]
    return citation


def read(source: InputFile) -> Found:
    for number, record in enumerate(_records(source), 1):
        try:
            citation = _citation(record, source)
        except ValueError as error:
            source.skip(f"record {number}: {error}")
        else:
            yield None, citation


def _assembled(leader: str, fields: Sequence[MarcField], encoding: str) -> bytes:
    contents: list[bytes] = [
        field.stored or (marc8.encode(field.data) if encoding == _MARC_8 else field.data.encode(encoding))
        for field in fields
    ]
    body, base = _FIELD_END.join([b"", *contents, _RECORD_END]), 24 + 12 * len(fields) + 1
    for field, content in zip(fields, contents, strict=True) if len(body) > LONGEST_FIELD else ():
        if (length := len(content) + 1) > LONGEST_FIELD:
            raise ValueError(
                f"its field {field.tag} has {length:,} bytes, over MARC's limit of {LONGEST_FIELD:,}"
            )
    if (size := base - 1 + len(body)) > LONGEST_RECORD:
        raise ValueError(f"it would have {size:,} bytes, over MARC's limit of {LONGEST_RECORD:,}")
    head = f"{size:05}{leader[5:12]}{base:05}{leader[17:]}".encode("ascii")
    return head + _directory([field.tag for field in fields], contents) + body


def write(results: Results, output: Output) -> None:
    """A record that came in this format stays in its encoding; any other is UTF-8."""
    editor = MarcEditor(output)
    for number, (citation, headings) in enumerate(results, 1):
        if original := original_in("marc", citation):
            encoding = original.fields["encoding"][0]
            # Only UTF-8 is sure to give the same bytes again.
            stored = () if encoding == "utf-8" else _stored_fields(original.text.encode("latin-1"))[1]
            leader, fields = editor.record(citation, headings, stored)
        else:
            leader, fields = editor.record(citation, headings)
            leader, encoding = f"{leader[:9]:9}a22{leader[12:20]:8}4500", "utf-8"
        try:
            output.stream.write(_assembled(leader, fields, encoding))
        except ValueError as error:
            name = one_line(citation.id or citation.title)[:80] or f"number {number}"
            output.refuse(f"record {name} is not written: {error}; marcxml has no such limit")
