"""Adding our columns to a workbook's sheets, and leaving every other byte of it as it is.

Loading and saving it with openpyxl would drop its charts and pictures, and the values of its formulas.
"""

import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from html import escape

from openpyxl.utils import column_index_from_string, get_column_letter

from meshtag.errors import OutputError
from meshtag.formats import limits
from meshtag.formats.cleaning import printable
from meshtag.formats.record import Cell, Results
from meshtag.formats.tables.table_writer import OUR_COLUMNS, REVIEWED_COLUMN, our_cells

LONGEST_CELL = 32_767
_Sheets = dict[
    str, tuple[int, tuple[str, ...], dict[int, list[Cell]]]
]  # the header's row and names; our rows
_DATA = re.compile(r"<((?:\w+:)?)sheetData>(.*)</\1sheetData>", re.DOTALL)
_DIMENSION = re.compile(r"""(<(?:\w+:)?dimension\s+ref=["'][A-Z]+\d+)(?::([A-Z]+)(\d+))?""")


def as_stored(text: str) -> str:
    """The text as a cell holds it: Excel would read `_x0041_` as an escape."""
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", printable(text))


def _attribute(name: str, element: re.Match[str]) -> str:
    found = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", element["attributes"])
    return found[1] if found else ""


def _elements(name: str, prefix: str, text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Each row or cell with its number, which follows the last one's where it is not stated."""
    pattern = rf"<{prefix}{name}\b(?P<attributes>[^>]*?)(?:/>|>(?P<content>.*?)</{prefix}{name}>)"
    number = 0
    for element in re.finditer(pattern, text, re.DOTALL):
        stated = _attribute("r", element)
        if name == "row":
            number = int(float(stated)) if stated else number + 1
        else:
            number = column_index_from_string(stated.rstrip("0123456789")) if stated else number + 1
        yield number, element


def _cell(prefix: str, column: int, row: int, value: Cell, style: str) -> str:
    start = f'<{prefix}c r="{get_column_letter(column)}{row}"' + (f' s="{style}"' if style else "")
    if not isinstance(value, str):
        return f"{start}/>" if value is None else f"{start}><{prefix}v>{value}</{prefix}v></{prefix}c>"
    text = escape(as_stored(value[:LONGEST_CELL]), quote=False)
    inline = f"<{prefix}is><{prefix}t>{text}</{prefix}t></{prefix}is>"
    return f'{start} t="inlineStr">{inline}</{prefix}c>' if text else f"{start}/>"


def _row(prefix: str, number: int, row: re.Match[str], values: dict[int, Cell], is_header: bool) -> str:
    """The row with these values by column. In the header, they look like the names before them."""
    found = dict(_elements("c", prefix, row["content"] or ""))
    named = [_attribute("s", cell) for cell in found.values() if cell["content"]]
    cells = {column: cell[0] for column, cell in found.items()}
    for column, value in values.items():
        style = named[-1] if is_header else _attribute("s", found[column]) if column in found else ""
        cells[column] = _cell(prefix, column, number, value, style)
    attributes = re.sub(r"""\sspans\s*=\s*["'][^"']*["']""", "", row["attributes"])
    return f"<{prefix}row{attributes}>{''.join(cells[column] for column in sorted(cells))}</{prefix}row>"


def _patched(
    sheet: str, data: re.Match[str], header: int, names: tuple[str, ...], rows: dict[int, list[Cell]]
) -> str:
    prefix, body = data[1], data[2]
    cells = (
        cell
        for _, row in _elements("row", prefix, body)
        for cell in _elements("c", prefix, row["content"] or "")
    )
    last = max(column for column, cell in cells if cell["content"])
    places = {name: column for column, name in enumerate(names, 1) if name in (*OUR_COLUMNS, REVIEWED_COLUMN)}
    for name in OUR_COLUMNS:
        if name not in places:
            places[name] = last = last + 1
    if last > limits.COLUMNS:
        raise OutputError(f"a sheet holds only {limits.COLUMNS:,} columns; write CSV instead")
    parts, position = [], 0
    for number, row in _elements("row", prefix, body):
        if number == header or number in rows:
            named = dict(zip(OUR_COLUMNS, rows.get(number, OUR_COLUMNS), strict=True))
            values = {c: name if number == header else named.get(name) for name, c in places.items()}
            parts += [body[position : row.start()], _row(prefix, number, row, values, number == header)]
            position = row.end()

    def widened(dimension: re.Match[str]) -> str:
        widest = max(last, column_index_from_string(dimension[2] or "A"))
        return f"{dimension[1]}:{get_column_letter(widest)}{max(int(dimension[3] or 1), *rows)}"

    start = _DIMENSION.sub(widened, sheet[: data.start(2)], count=1)
    return "".join([start, *parts, body[position:], sheet[data.end(2) :]])


def with_our_columns(workbook: io.BytesIO, results: Results) -> bytes | None:
    """The records' one workbook, with their results added; None if it is not a sound, plain .xlsx file."""
    sheets: _Sheets = {}
    for citation, headings in results:
        place = citation.original.place
        *_, rows = sheets.setdefault(place.part, (place.header, citation.original.columns, {}))
        rows[place.row] = our_cells(headings)
    try:
        return _copied(workbook, sheets)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):  # in a part that reading did not open
        return None


def _copied(workbook: io.BytesIO, sheets: _Sheets) -> bytes | None:
    content = io.BytesIO()
    with zipfile.ZipFile(workbook) as old, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new:
        if b"spreadsheetml.sheet.main" not in old.read("[Content_Types].xml"):
            return None  # Excel opens neither macros nor a template under the name .xlsx
        for member in old.infolist():
            entry = zipfile.ZipInfo(member.filename, member.date_time)
            entry.compress_type = zipfile.ZIP_DEFLATED
            with old.open(member) as reader, new.open(entry, "w") as writer:
                if member.filename not in sheets:
                    shutil.copyfileobj(reader, writer)
                    continue
                sheet = reader.read().decode(errors="surrogateescape")
                if not (data := _DATA.search(sheet)):
                    return None
                writer.write(_patched(sheet, data, *sheets[member.filename]).encode(errors="surrogateescape"))
    return content.getvalue()
