"""Excel workbooks."""

import datetime
import re
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from meshtag.errors import OutputError
from meshtag.formats import limits
from meshtag.formats.cleaning import printable
from meshtag.formats.output import Output
from meshtag.formats.record import Cell, Found, Moment, Results
from meshtag.formats.source import InputFile
from meshtag.formats.tables.columns import TEXT_ROLES, cell_text, layout_of, mismatch, row_citation
from meshtag.formats.tables.rows import (
    HEADER_SEARCH,
    SIDEWAYS,
    best_header,
    is_record,
    is_sideways,
    is_units,
    names_in,
    table_of,
)

_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
# openpyxl has no error of its own for a damaged part. An XML parser's errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError, LookupError, ValueError, TypeError)


@contextmanager
def _guarded(source: InputFile) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that we do not need
            yield
    except (*_DAMAGE, AttributeError, RuntimeError) as error:
        raise source.error(f"is a damaged or truncated workbook ({str(error)[:100]})") from error


def _open(source: InputFile, copy: IO[bytes]) -> Any:
    for block in source.blocks():  # a zip file is read from its end, so a stream will not do
        copy.write(block)
        if copy.tell() > limits.WORKBOOK_BYTES:
            raise source.error(f"is over the limit of {limits.WORKBOOK_BYTES:,} bytes for a workbook")
    size = copy.tell()
    with _guarded(source), zipfile.ZipFile(copy) as archive:
        expanded = sum(member.file_size for member in archive.infolist())
        if fault := limits.expansion_fault(size, expanded, limits.WORKBOOK_BYTES):
            raise source.error(fault)
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise source.error("is a zip archive but not an Excel workbook; unpack it, or save it as CSV")
        return openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)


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
        if batch[-1][0] > _MOST_ROWS:
            raise source.error(f"a sheet has more than Excel's limit of {_MOST_ROWS:,} rows")
        for number, values in batch:
            if any(value is not None and str(value).strip() for value in values):
                yield number, [_cell(value) for value in values]


def read(source: InputFile) -> Found:
    """The records of every sheet with a header. One known name alone counts only if no sheet has more."""
    options = source.options
    with tempfile.TemporaryFile() as copy, closing(_open(source, copy)) as book:
        sheets = []
        for sheet in book.worksheets:
            rows = _rows(source, sheet)
            top = list(islice(rows, HEADER_SEARCH))
            if top and sheet.sheet_state == "visible":
                sheets.append((*best_header([cells for _, cells in top], options), top, rows))
        best = max((fit for fit, *_ in sheets), default=0)
        if sheets and not best:
            names = max((cells for *_, top, _ in sheets for _, cells in top[:5]), key=len)
            raise source.error(mismatch(names_in(names), options))
        for fit, place, top, rows in sheets:
            if fit < min(best, 2):
                continue
            if fit < 3 and is_sideways([cells for _, cells in top]):
                raise source.error(SIDEWAYS)
            columns = names_in(top[place][1])
            layout = layout_of(columns, options)
            for position, (number, cells) in enumerate(chain(top[place + 1 :], rows)):
                unnamed = ("",) * (len(cells) - len(columns))
                padded = cells + [None] * (len(columns) - len(cells))
                if is_record(padded, columns) and (position or not is_units(padded, layout)):
                    yield number, row_citation(columns + unnamed, padded, layout)


def _typed(sheet: Any, cell: Cell) -> Any:
    if isinstance(cell, Moment):
        moment = datetime.datetime.fromisoformat(cell.iso)
        return moment if moment.time() != datetime.time() else moment.date()
    if not isinstance(cell, str):
        return cell
    text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", printable(cell))  # or Excel would see an escape
    if not text.startswith(("=", "+", "-", "@", "#")):
        return text or None
    typed = WriteOnlyCell(sheet, text)
    typed.data_type, typed.quotePrefix = "s", True  # text now, and still text after it is edited
    return typed


def write(results: Results, output: Output) -> None:
    with table_of(results, output, _LONGEST_CELL) as rows:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("Records")
        names = names_in(next(rows))
        layout = layout_of(names)
        wide = {place for role in TEXT_ROLES for place in layout.get(role, ())}
        header = []
        for place, name in enumerate(names):
            width = 60 if place in wide or name == "meshtag_headings" else 18
            sheet.column_dimensions[get_column_letter(place + 1)].width = width
            header.append(WriteOnlyCell(sheet, printable(cell_text(name))))
            header[-1].data_type, header[-1].font = "s", Font(bold=True)
        sheet.freeze_panes = "A2"
        sheet.append(header)
        for number, row in enumerate(rows, 2):
            if number > _MOST_ROWS:
                sheet.close()
                raise OutputError(f"a sheet holds only {_MOST_ROWS:,} rows; write CSV instead")
            sheet.append([_typed(sheet, cell) for cell in row])
        book.save(output.stream)
