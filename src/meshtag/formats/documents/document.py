"""From a document's lines to its citation."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from meshtag.citation import Citation
from meshtag.formats.documents.abstract import (
    Abstract,
    ends_the_body,
    find_abstract,
    is_abstract_heading,
    is_heading,
    is_prose,
    starts_the_body,
)
from meshtag.formats.documents.lines import Joiner, Line, paragraphs, without_running_heads
from meshtag.formats.documents.title import find_title
from meshtag.formats.plain import id_of
from meshtag.formats.record import Original
from meshtag.formats.source import InputFile

MOST_BYTES = 500_000_000  # of a file
MOST_UNPACKED = 100_000_000  # bytes of a Word document's text with its markup, or of a PDF's page
EXCERPT = 30_000  # characters of the body that stand for a missing abstract
_PIECE = 1_500
_TITLE_PAGES, _TITLE_LINES = 3, 80


def content_of(source: InputFile) -> bytes:
    """The whole file, since PDF and zip are read from their end."""
    blocks, size = [], 0
    for block in source.blocks():
        blocks.append(block)
        if (size := size + len(block)) > MOST_BYTES:
            raise source.error(f"is over the limit of {MOST_BYTES:,} bytes for a document")
    return b"".join(blocks)


def _sampled(text: str) -> str:
    """Whole sentences from evenly spaced places."""
    count = EXCERPT // _PIECE
    pieces = (text[start : start + _PIECE - 2] for start in (n * len(text) // count for n in range(count)))
    return "\n\n".join(_whole_sentences(piece, is_first=not n) for n, piece in enumerate(pieces))


def _whole_sentences(piece: str, *, is_first: bool) -> str:
    ends = [found.end() for found in re.finditer(r"[.?!]\s", piece)]
    return (piece[0 if is_first else ends[0] : ends[-1]] if len(ends) > 1 else piece).strip()


class Document:
    """`are_paragraphs` says that the lines need no joining, as in Word."""

    def __init__(self, lines: Sequence[Line], *, are_paragraphs: bool = False) -> None:
        self.lines = without_running_heads(lines)
        self._join = Joiner(self.lines)
        self.paragraphs = (
            self.lines if are_paragraphs else list(paragraphs(self.lines, self._join, is_heading))
        )
        self.abstract: Abstract | None = find_abstract(self.paragraphs)

    def title(self, stated: str = "") -> str:
        first = self.lines[:_TITLE_LINES]
        first = [line for line in first if line.page < first[0].page + _TITLE_PAGES]
        opening = self.abstract.text[:30] if self.abstract else "\n"
        front = list(
            takewhile(
                lambda line: not (is_abstract_heading(line.text) or line.text.startswith(opening)), first
            )
        )
        return find_title(front, self._join, stated) or find_title(first, self._join, stated)

    def _body(self) -> list[Line]:
        """The prose from the introduction, where there is one near the start, up to the references."""
        listed = self.paragraphs
        starts = (
            n
            for n, p in enumerate(listed)
            if starts_the_body(p) and any(map(is_prose, listed[n + 1 : n + 4]))
        )
        start = next(starts, 0)
        if 2 * sum(len(p.text) for p in listed[:start] if is_prose(p)) > sum(len(p.text) for p in listed):
            start = 0
        body, in_references = [], False
        for paragraph in dropwhile(lambda p: not is_prose(p), listed[start:]):
            in_references = ends_the_body(paragraph) or (in_references and not starts_the_body(paragraph))
            if not in_references and is_prose(paragraph):
                body.append(paragraph)
        return body

    def citation(
        self, source: InputFile, format: str, stated_title: str = "", *, has_pages: bool = False
    ) -> Citation:
        title = self.title(stated_title)
        if self.abstract:
            text, fields = self.abstract.text, {}
            used = self.abstract.found_as + (f", from page {self.abstract.page}" if has_pages else "")
        else:
            body = self._body() or [paragraph for paragraph in self.paragraphs if paragraph.text != title]
            text, fields = "\n\n".join(paragraph.text for paragraph in body), {"excerpt": ["yes"]}
            used = "passages from the body" if len(text) > EXCERPT else "the body"
            used += (
                f", pages {body[0].page} to {body[-1].page}"
                if has_pages and body and body[0].page < body[-1].page
                else ""
            )
            used += ", as no abstract was found"
            text = _sampled(text) if len(text) > EXCERPT else text
        original = Original(format, fields=fields | {"text_used": [used]})
        return Citation(id=id_of(source), title=title, abstract=text, original=original)
