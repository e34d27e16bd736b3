"""One input as readers see it: decompressed, decoded, within the limits, with a way to report faults."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import BinaryIO, cast

from meshtag.errors import InputError, UsageError
from meshtag.formats import limits
from meshtag.formats.cleaning import printable

CHUNK = 1 << 16
OnError = Callable[[InputError], None]
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it starts
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARED = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w.-]+)")


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file; None leaves it to the content."""

    format: str | None = None
    encoding: str | None = None
    title_column: str | None = None
    abstract_column: str | tuple[str, ...] | None = None
    id_column: str | None = None
    indexing: bool = False  # the records are to be indexed and written back
    on_warning: Callable[[str], None] | None = field(default=None, compare=False)
    # "suggested" or "own": a record that has these headings need not be read in full.
    counting: str = ""

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise UsageError(f"unknown encoding {self.encoding!r}: try cp1252 or utf-16") from None

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The columns that the user named, by role."""
        named = {"title": self.title_column, "abstract": self.abstract_column, "id": self.id_column}
        listed = {role: (names,) if isinstance(names, str) else names or () for role, names in named.items()}
        return {role: tuple(filter(None, names)) for role, names in listed.items() if any(names)}


class _Replayed:
    """A stream whose first bytes have been looked at already. It counts what it gives out."""

    def __init__(self, start: bytes, stream: BinaryIO) -> None:
        self.start, self.stream, self.count = io.BytesIO(start), stream, 0

    def read(self, size: int = -1) -> bytes:
        data = self.start.read(size) or self.stream.read(size)
        self.count += len(data)
        return data


class InputFile:
    """A file that is read once, through `blocks`, `chunks` or `lines`. `start` holds its first bytes."""

    def __init__(self, stream: BinaryIO, name: str, options: ReadOptions, on_error: OnError | None) -> None:
        self.name, self.options, self._on_error = name, options, on_error
        self.skipped = 0
        self.ends_mid_line = False  # set just before `lines` gives a last line that has no line end
        self._blocks = self._decompressed(stream)
        self.start = next(self._blocks, b"")
        # A byte order mark or an XML declaration states the encoding. Nothing is guessed.
        declared = _DECLARED.match(self.start)
        stated = declared[1].decode() if declared and b"16" not in declared[1] else "utf-8"
        marked = next((name for mark, name in _MARKS.items() if self.start.startswith(mark)), None)
        self.has_byte_order_mark = marked is not None
        self.encoding = marked or options.encoding or stated

    def error(self, cause: str, line: int | None = None) -> InputError:
        """A fault that ends the reading of this file."""
        return InputError(self.name, printable(cause), line)

    def truncated(self, line: int | None) -> InputError:
        return self.error("the file ends in the middle of this record; is it truncated?", line)

    def skip(self, cause: str, line: int | None = None) -> None:
        """Report one record as unreadable; the reader then goes on to the next."""
        if self._on_error is None:
            raise self.error(cause, line)
        self.skipped += 1
        self._on_error(self.error(cause, line))

    def warn(self, cause: str, line: int | None = None) -> None:
        """Report something that was read, but perhaps not as the user meant it."""
        if self.options.on_warning:
            self.options.on_warning(printable(str(self.error(cause, line))))

    def _decompressed(self, stream: BinaryIO) -> Iterator[bytes]:
        try:
            start = stream.read(CHUNK)
            raw = _Replayed(start, stream)
            packed = start.startswith(b"\x1f\x8b")
            content = gzip.GzipFile(fileobj=cast(BinaryIO, raw), mode="rb") if packed else raw
            total = 0
            while block := content.read(CHUNK):
                total += len(block)
                if packed and (fault := limits.expansion_fault(raw.count, total, limits.GZIP_BYTES)):
                    raise self.error(fault)
                yield block
        except EOFError as error:
            raise self.error("the gzip data ends too soon; is the file truncated?") from error
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self.error(f"the gzip data is damaged: {error}") from error
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror or error}") from error

    def blocks(self) -> Iterator[bytes]:
        return chain([self.start], self._blocks)

    def _decoder(self, errors: str) -> io.IncrementalNewlineDecoder:
        try:
            "a".encode(self.encoding)
        except (LookupError, ValueError):
            raise self.error(f"declares the unknown encoding {self.encoding}; give --encoding", 1) from None
        return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(errors), True)

    def head(self) -> str:
        """The first text, for recognising the format."""
        try:
            return self._decoder("replace").decode(self.start, final=True).lstrip("\ufeff")
        except UnicodeError as error:
            raise self.error(f"is not {self.encoding} text: {error}", 1) from error

    def chunks(self) -> Iterator[str]:
        """The text in pieces, with every kind of line end as a line feed and no byte order marks."""
        decoder, line = self._decoder("strict"), 1
        for block in chain(self.blocks(), [b""]):
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeDecodeError as error:
                line += error.object[: error.start].decode(self.encoding, "replace").count("\n")
                if not block:
                    raise self.truncated(line) from error
                hint = "name its encoding with --encoding, such as cp1252 for a file from Windows"
                if self.has_byte_order_mark:
                    hint = "its byte order mark says that it is; was it joined to another file?"
                raise self.error(f"is not {self.encoding} text; {hint}", line) from error
            line += text.count("\n")
            yield text.replace("\ufeff", "")  # files that were joined have a mark at each seam

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line's number and its text without the line end."""
        number, unfinished, size = 1, [], 0
        for chunk in self.chunks():
            *lines, rest = chunk.split("\n")
            if lines:
                unfinished.append(lines[0])
                lines[0] = "".join(unfinished)
                unfinished, size = [], 0
                yield from enumerate(lines, number)
                number += len(lines)
            unfinished.append(rest)
            size += len(rest)
            self.check_size(size, number)
        if size:
            self.ends_mid_line = True
            yield number, "".join(unfinished)

    def check_size(self, characters: int, line: int) -> None:
        if characters > limits.RECORD:
            raise self.error(limits.TOO_LARGE, line)
