"""PDF files, read with PDFium. Only the pages that are needed are opened."""

import ctypes
import math
import re
import threading
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from meshtag.citation import Citation
from meshtag.formats.catalogue.language import reads_as_foreign
from meshtag.formats.documents.document import MOST_UNPACKED, Document, content_of
from meshtag.formats.documents.lines import Line
from meshtag.formats.documents.pdf_layout import Word, lines_of
from meshtag.formats.record import Found
from meshtag.formats.source import InputFile

MOST_PAGES = 5_000
_MOST_CHARACTERS = 30_000  # that are read of one page; a dense one has 10,000
_FRONT, _BACK, _SAMPLE = 30, 15, 20  # pages
_LOCK = threading.Lock()  # PDFium cannot be used from two threads at once
# PDFium marks a hyphen at a line's end. TeX's bitmap fonts give their ligatures as control codes.
_CODES = {2: "-", 0x0B: "ff", 0x0C: "fi", 0x0E: "ffi", 0x1B: "ff", 0x1C: "fi", 0x1D: "fl", 0x1E: "ffi"}
_WORD = re.compile("[^ \t\r\n\xa0\x02]+\x02?")
_STREAM = re.compile(rb">>\s*stream\r?\n")
_BOLD = re.compile(rb"bold|black|demi|medi\b|cmbx|sfbx|[-.]B\b", re.IGNORECASE)


def _check_streams(content: bytes, source: InputFile) -> None:
    """PDFium would unpack a gigabyte. Pictures are exempt, as it does not unpack those for their text."""
    view, total = memoryview(content), 0
    for found in _STREAM.finditer(content):
        about = content[max(0, found.start() - 600) : found.start()].rpartition(b" obj")[2]
        if (
            b"/Image" in about.replace(b"/ImageB", b"").replace(b"/ImageC", b"").replace(b"/ImageI", b"")
            or b"/Embedded" in about
        ):
            continue
        unpacker, size, position = zlib.decompressobj(), 0, found.end()
        with suppress(zlib.error):
            while not unpacker.eof and position < len(content) and size <= MOST_UNPACKED:
                size += len(unpacker.decompress(view[position : position + 4096]))
                position += 4096
        if size > MOST_UNPACKED or (total := total + size) > 10 * MOST_UNPACKED:
            raise source.error(
                f"unpacks to more than the limit of {MOST_UNPACKED:,} bytes in one part, "
                "or ten times that in all"
            )


def _characters(text: Any, count: int) -> str:
    """One for each of PDFium's. Its text of a whole page is quicker to get, but may omit or add some."""
    whole: str = text.get_text_range(0, count, errors="replace")
    if len(whole) == count:
        return whole.replace("\ufffe", "\x02")
    codes = (pdfium.FPDFText_GetUnicode(text.raw, number) for number in range(count))
    return "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)


def _direction(text: Any, starts: list[int]) -> tuple[int, int]:
    """The cosine and sine of the right angle in which most words run."""
    matrix, turns = pdfium.FS_MATRIX(), []
    for start in starts[:: 1 + len(starts) // 15]:
        pdfium.FPDFText_GetMatrix(text.raw, start, matrix)
        turns.append(round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4)
    return ((1, 0), (0, 1), (-1, 0), (0, -1))[max(turns, key=turns.count, default=0)]


def _lines(page: Any, number: int) -> list[Line]:
    """Words that run across the others, as a stamp's do, are left out."""
    box, matrix, font = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
    x, y = ctypes.c_double(), ctypes.c_double()
    words = []
    with closing(page.get_textpage()) as text:
        raw, count = text.raw, min(text.count_chars(), _MOST_CHARACTERS)
        found = list(_WORD.finditer(_characters(text, count))) if count > 0 else []
        cos, sin = _direction(text, [word.start() for word in found])
        left, bottom, right, top = page.get_bbox()
        lowest, highest = sorted((bottom * cos - left * sin, top * cos - right * sin))
        for word in found:
            first = word.start()
            pdfium.FPDFText_GetMatrix(raw, first, matrix)
            along, across = matrix.a * cos + matrix.b * sin, matrix.b * cos - matrix.a * sin
            size = abs(pdfium.FPDFText_GetFontSize(raw, first) * (matrix.d * cos - matrix.c * sin))
            if abs(across) <= 0.2 * along and 0.5 < size < 1000:
                pdfium.FPDFText_GetCharOrigin(raw, first, x, y)
                pdfium.FPDFText_GetLooseCharBox(raw, word.end() - 1, box)
                pdfium.FPDFText_GetFontInfo(raw, first, font, len(font), None)
                start, baseline = x.value * cos + y.value * sin, highest - y.value * cos + x.value * sin
                end = max(box.left * cos + box.top * sin, box.right * cos + box.bottom * sin)
                words.append(
                    Word(word[0].translate(_CODES), start, end, baseline, size, _is_bold(font.value))
                )
    return list(lines_of(words, number, highest - lowest or 1))


@lru_cache(maxsize=256)
def _is_bold(font_name: bytes) -> bool:
    return bool(_BOLD.search(font_name))


class _Pages:
    """The lines of the pages that have been read."""

    def __init__(self, pdf: Any) -> None:
        self._pdf = pdf
        self._lines: dict[int, list[Line]] = {}
        self.damaged = 0

    def add(self, numbers: Iterable[int]) -> Document:
        for number in numbers:
            if number not in self._lines and 0 <= number < len(self._pdf):
                self._lines[number] = []
                try:
                    with closing(self._pdf[number]) as page:
                        self._lines[number] = _lines(page, number + 1)
                except pypdfium2.PdfiumError:
                    self.damaged += 1
        return Document([line for number in sorted(self._lines) for line in self._lines[number]])


def _opened(content: bytes, source: InputFile) -> Any:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if pdfium.FPDF_GetLastError() in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise source.error("is an encrypted PDF file; save a copy with no password") from error
        raise source.error("is a damaged or truncated PDF file") from error


def _citation(pdf: Any, source: InputFile) -> Citation:
    if (count := len(pdf)) > MOST_PAGES:
        raise source.error(f"has {count:,} pages, over the limit of {MOST_PAGES:,}")
    pages = _Pages(pdf)
    elsewhere = [*range(count - _BACK, count), *(n * count // _SAMPLE for n in range(_SAMPLE))]
    for numbers in (range(4), range(_FRONT // 2), range(_FRONT), elsewhere):
        document = pages.add(numbers)
        # An abstract near the last page read may go on beyond it.
        if (
            (found := document.abstract)
            and found.page + 2 < len(numbers)
            and not reads_as_foreign(found.text)
        ):
            break
    text = " ".join(line.text for line in document.lines)
    if len(text) < 20 * min(count, 20):  # a scan may still have a stamp or a cover sheet
        if pages.damaged:
            raise source.error("is a damaged PDF file: its pages cannot be read")
        if len(text) < 20 or count > 2:
            raise source.error(
                "has no text layer, as a scan has none; run OCR on it first, with ocrmypdf for example"
            )
    if 2 * sum(character.isalnum() or character == " " for character in text[:5000]) < len(text[:5000]):
        raise source.error(
            "has a text layer that cannot be read, since its fonts do not name their letters; run OCR on it"
        )
    if pages.damaged:
        source.warn(f"is damaged: {pages.damaged:,} of its pages cannot be read")
    stated = ""
    with suppress(UnicodeError):
        stated = pdf.get_metadata_value("Title")
    return document.citation(source, "pdf", stated, has_pages=True)


def read(source: InputFile) -> Found:
    content = content_of(source)
    _check_streams(content, source)
    with _LOCK, closing(_opened(content, source)) as pdf:
        citation = _citation(pdf, source)
    yield None, citation
