"""Writing Excel workbooks: the one that the records came from with our columns added, or else a new one."""

import datetime
import io
from itertools import chain
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from meshtag.errors import OutputError
from meshtag.formats import limits
from meshtag.formats.cleaning import printable
from meshtag.formats.output import Output
from meshtag.formats.record import Cell, Moment, Results, original_in
from meshtag.formats.tables.columns import TEXT_ROLES, cell_text, layout_of
from meshtag.formats.tables.rows import names_in
from meshtag.formats.tables.table_writer import table_of
from meshtag.formats.tables.xlsx import MOST_ROWS, SheetRow
from meshtag.formats.tables.xlsx_patch import LONGEST_CELL, as_stored, with_our_columns


def typed_cell(sheet: Any, cell: Cell) -> Any:
    if isinstance(cell, Moment):
        moment = datetime.datetime.fromisoformat(cell.iso)
        return moment if moment.time() != datetime.time() else moment.date()
    if not isinstance(cell, str):
        return cell
    text = as_stored(cell)
    if not text.startswith(("=", "+", "-", "@", "#")):
        return text or None
    typed = WriteOnlyCell(sheet, text)
    typed.data_type, typed.quotePrefix = "s", True  # text now, and still text after it is edited
    return typed


def _new_workbook(results: Results, output: Output) -> bytes:
    with table_of(results, output, LONGEST_CELL) as rows:
        names = names_in(next(rows))
        if len(names) > limits.COLUMNS:
            raise OutputError(f"a sheet holds only {limits.COLUMNS:,} columns; write CSV instead")
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("Records")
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
            if number > MOST_ROWS:
                sheet.close()
                raise OutputError(f"a sheet holds only {MOST_ROWS:,} rows; write CSV instead")
            sheet.append([typed_cell(sheet, cell) for cell in row])
        content = io.BytesIO()  # openpyxl would leave its archive open if the stream failed
        book.save(content)
        return content.getvalue()


def write(results: Results, output: Output) -> None:
    results, taken, workbook = iter(results), [], None
    for result in results:
        taken.append(result)
        original = original_in("csv", result[0])
        place = original.place if original and not (output.reviewed or output.long) else None
        if not isinstance(place, SheetRow) or (workbook and workbook is not place.workbook):
            workbook = None
            break
        workbook = place.workbook
    patched = with_our_columns(workbook, taken) if workbook else None
    output.stream.write(patched or _new_workbook(chain(taken, results), output))
