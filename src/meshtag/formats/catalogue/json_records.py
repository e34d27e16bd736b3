"""Reading JSON records together with the text around them, such as the paging of an API's reply."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.errors import InputError
from meshtag.formats import limits
from meshtag.formats.json.results import without_results
from meshtag.formats.record import Found, Original
from meshtag.formats.source import CHUNK, InputFile

_HOLDERS = ("data", "message", "items", "results", "studies")  # the keys under which APIs put their records
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


class _Scanner:
    """Walks the outer levels of a document, and leaves each value below them to the `json` module."""

    def __init__(self, source: InputFile) -> None:
        self.source, self._chunks = source, source.chunks()
        self.text, self.position = "", 0
        self.count = 0  # of documents
        self.done, self.line = 0, 1  # how far the text has been given out, and the line there

    def _more(self) -> bool:
        self.source.check_size(len(self.text) - self.done, self.line)
        more = list(islice(self._chunks, 1 + (len(self.text) - self.done) // CHUNK))
        self.text, self.position, self.done = (
            "".join([self.text[self.done :], *more]),
            self.position - self.done,
            0,
        )
        return bool(more)

    def _line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", self.done, position)

    def peek(self) -> str:
        """The next character that is not white space; empty at the end of the file."""
        while True:
            self.position += len(_SPACE.match(self.text, self.position)[0])  # type: ignore[index]
            if self.position < len(self.text) or not self._more():
                return self.text[self.position : self.position + 1]

    def take(self, allowed: str) -> str:
        if not (found := self.peek()):
            raise self.source.truncated(self._line_at(self.position))
        if found not in allowed:
            raise self.source.error(
                f"bad JSON: expected {' or '.join(allowed)}", self._line_at(self.position)
            )
        self.position += 1
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.position)
            except json.JSONDecodeError as error:
                line = self._line_at(error.pos)
                if error.pos < len(self.text) - 10 and not error.msg.startswith("Unterminated"):
                    raise self.source.error(f"bad JSON: {error.msg}", line) from error
                if not self._more():
                    raise self.source.truncated(line) from error
            except (RecursionError, ValueError) as error:
                cause = (
                    limits.TOO_DEEP if isinstance(error, RecursionError) else "bad JSON: a number is too long"
                )
                raise self.source.error(cause, self._line_at(self.position)) from error
            else:
                length = end - self.position
                if end < len(self.text) - 30 or not self._more():  # a number may go on in the next chunk
                    self.position += length
                    return value

    def _given(self, start: int) -> tuple[int, str, str]:
        """The line, the text before, and the text of the record that began this far after the last."""
        start += self.done
        found = self._line_at(start), self.text[self.done : start], self.text[start : self.position]
        self.line, self.done = self._line_at(self.position), self.position
        return found

    def documents(self) -> Iterator[tuple[int, str, str, str]]:
        """The records of every document. In JSON Lines, a damaged line costs only itself."""
        is_lines = False
        while self.peek():
            self.count += 1
            line = self._line_at(self.position)
            try:
                yield from self.records()
            except InputError as error:
                start = len(self.text) - len(self.text[self.done :].lstrip())
                if not is_lines or (end := self.text.find("\n", start)) < 0:
                    raise
                self.source.skip(error.cause, line)
                self.position = end
                self._given(0)
            else:
                is_lines = self._line_at(self.position) == line

    def records(self, closers: str = "") -> Iterator[tuple[int, str, str, str]]:
        """The records in the next value, each also with the brackets that are open around it."""
        opening, start = self.peek(), self.position - self.done
        if opening == "[":
            self.take("[")
            while self.peek() != "]":
                start = self.position - self.done
                self.value()
                yield *self._given(start), f"]{closers}"
                if self.peek() != "]":
                    self.take(",")
            self.take("]")
            return
        self.take("{")
        holds_records = False
        while self.peek() != "}":
            key = self.value()
            self.take(":")
            if key in _HOLDERS and self.peek() in ("[", "{") and len(closers) < 2 and not holds_records:
                holds_records = True
                yield from self.records(f"}}{closers}")
            else:
                self.value()
            if self.peek() != "}":
                self.take(",")
        self.take("}")
        if not holds_records:
            yield *self._given(start), closers


def parsed(text: str) -> Any:
    return _DECODER.decode(text)


def read_records(
    source: InputFile, format: str, citation_in: Callable[[dict[str, Any], Original], Citation]
) -> Found:
    """The citations in a document, or in one document a line.

    An original's `before` holds the file's text up to its first record, and the brackets that are open there.
    The last one's `after` holds the end of a file that is one document.
    """
    scanner = _Scanner(source)
    held: tuple[int, Citation] | None = None
    envelope: tuple[str, str] | None = None
    for line, gap, text, closers in scanner.documents():
        envelope = envelope or (gap.lstrip(), closers)
        try:
            record = parsed(text)
        except json.JSONDecodeError as error:  # the scanner is lax about a record's own keys and commas
            source.skip(f"bad JSON: {error.msg}", line + error.lineno - 1)
            continue
        if not isinstance(record, dict):
            source.skip("the record is not a JSON object", line)
            continue
        if held:
            yield held
        held = line, citation_in(without_results(record), Original(format, text, before=envelope))
    if held:
        after = (scanner.text[scanner.done :],) if scanner.count == 1 else ()
        yield held[0], replace(held[1], original=replace(held[1].original, after=after))


def at(record: Any, path: str) -> list[Any]:
    """The values at a path of keys joined by dots. A list on the way gives all its items."""
    found = [record]
    for key in path.split("."):
        values = (item.get(key) for item in found if isinstance(item, dict))
        found = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return found


def texts(record: Any, path: str) -> list[str]:
    values = (
        value for value in at(record, path) if isinstance(value, str | int) and not isinstance(value, bool)
    )
    # An escape can spell half a surrogate pair.
    return [str(value).encode(errors="replace").decode() for value in values if value != ""]


def text(record: Any, path: str) -> str:
    return next(iter(texts(record, path)), "")


def dicts(record: Any, path: str) -> list[dict[str, Any]]:
    return [value for value in at(record, path) if isinstance(value, dict)]
