"""Reading Excel workbooks."""

import datetime
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from meshtag.formats import limits
from meshtag.formats.cleaning import printable
from meshtag.formats.record import Cell, Found, Moment, Original, TableFile
from meshtag.formats.source import InputFile, ReadOptions
from meshtag.formats.tables.columns import fold, layout_of, mismatch, row_citation
from meshtag.formats.tables.rows import (
    HEADER_SEARCH,
    SIDEWAYS,
    best_header,
    is_filler,
    is_record,
    is_sideways,
    names_in,
    padded_row,
    trimmed,
)

MOST_ROWS = 1_048_576
# openpyxl has no error of its own for a damaged part. An XML parser's errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)


@contextmanager
def _guarded(source: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that we do not need
            yield
    except (*_DAMAGE, AttributeError, RuntimeError) as error:
        raise source.error(f"is a damaged or truncated workbook ({str(error)[:100]})") from error


@dataclass(frozen=True)
class SheetRow:
    """Where a record stands in its workbook."""

    workbook: io.BytesIO = field(compare=False)
    part: str  # the sheet's name in the archive
    header: int
    row: int


def _content(source: InputFile) -> io.BytesIO:
    content = io.BytesIO()
    for block in source.blocks():  # a zip file is read from its end, so a stream will not do
        content.write(block)
        if content.tell() > limits.WORKBOOK_BYTES:
            raise source.error(f"is over the limit of {limits.WORKBOOK_BYTES:,} bytes for a workbook")
    return content


def _open(source: InputFile, content: io.BytesIO) -> Any:
    size = content.tell()
    with _guarded(source), zipfile.ZipFile(content) as archive:
        expanded = sum(member.file_size for member in archive.infolist())
        if fault := limits.expansion_fault(size, expanded, limits.WORKBOOK_BYTES):
            raise source.error(fault)
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise source.error("is a zip archive but not an Excel workbook; unpack it, or save it as CSV")
        return openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)


def _cell(value: object) -> Cell:
    if isinstance(value, datetime.date):
        return Moment(value.isoformat())
    if isinstance(value, str):
        return printable(unescape(value)) if "_x" in value else value
    if isinstance(value, int) and abs(value) >= 2**63:
        return str(value)
    return value if value is None or isinstance(value, int | float) else str(value)


def _rows(source: InputFile, sheet: Any) -> Iterator[tuple[int, list[Cell]]]:
    """The rows that are not empty, with their numbers."""
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = enumerate(sheet.iter_rows(values_only=True), 1)
    while True:
        with _guarded(source):
            batch = list(islice(rows, 100))
        if not batch:
            return
        if batch[-1][0] > MOST_ROWS:
            raise source.error(f"a sheet has more than Excel's limit of {MOST_ROWS:,} rows")
        for number, values in batch:
            if any(str(value).strip() for value in values if value is not None):
                yield number, [_cell(value) for value in trimmed(values)]


class _Sheet:
    def __init__(self, source: InputFile, sheet: Any) -> None:
        self.title, self.part, self.is_visible = (
            sheet.title,
            sheet._worksheet_path,
            sheet.sheet_state == "visible",
        )
        self.rest = _rows(source, sheet)
        self.top = list(islice(self.rest, HEADER_SEARCH))
        self.cells = [cells for _, cells in self.top]
        self.fit, self.place = best_header(self.cells, source.options) if self.is_visible else (0, 0)

    def is_about_the_search(self, options: ReadOptions) -> bool:
        """Whether its one known name is a label, as on a cover sheet, and not the head of a column."""
        names = names_in(self.cells[self.place])
        labels = layout_of(names_in([cells[0] for cells in self.cells]))
        is_vague = not {"title", "abstract"} & {*map(fold, names)} and "title" not in layout_of(
            names, options
        )
        return self.fit == 1 and (is_vague or len(labels) > 1)


def _sheets_of_records(source: InputFile, book: Any) -> list[_Sheet]:
    sheets = [sheet for sheet in (_Sheet(source, found) for found in book.worksheets) if sheet.top]
    headed = [sheet for sheet in sheets if sheet.fit]
    if not headed and (visible := [sheet for sheet in sheets if sheet.is_visible]):
        names = max((cells for sheet in visible for cells in sheet.cells[:5]), key=len)
        raise source.error(mismatch(names_in(names), source.options))
    chosen = [sheet for sheet in headed if not sheet.is_about_the_search(source.options)] or headed
    if any(sheet.fit < 3 and is_sideways(sheet.cells) for sheet in chosen):
        raise source.error(SIDEWAYS)
    for sheet in sheets:
        if sheet not in chosen:
            cause = "has no title or abstract column" if sheet.is_visible else "is hidden"
            source.warn(f"the sheet {sheet.title!r} {cause}, so it is not read")
    return chosen


def read(source: InputFile) -> Found:
    """The records of every visible sheet that has a header."""
    content = _content(source)
    with closing(_open(source, content)) as book:
        sheets = _sheets_of_records(source, book)
        for sheet in sheets:
            header, columns = sheet.top[sheet.place][0], names_in(sheet.cells[sheet.place])
            layout, is_first = layout_of(columns, source.options), True
            saved = TableFile(sheet=sheet.title if len(sheets) > 1 else "")
            for number, found in chain(sheet.top[sheet.place + 1 :], sheet.rest):
                if is_filler(found, columns):
                    continue
                names, cells = padded_row(columns, found, None)
                if is_record(cells, layout, is_first=is_first):
                    original = Original(
                        "csv", table=saved, place=SheetRow(content, sheet.part, header, number)
                    )
                    yield number, row_citation(names, cells, layout, original)
                is_first = False
