"""A summary as CSV, JSON or a workbook, and the list of the records behind it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO

import msgspec
from msgspec.structs import astuple

from meshtag.analysis.account import account, cautions
from meshtag.analysis.summary import Row, Summary
from meshtag.arrays import batched, row_of_entries
from meshtag.errors import OutputError
from meshtag.formats import limits
from meshtag.formats.cleaning import one_line
from meshtag.formats.record import Cell
from meshtag.formats.tables.delimited import guarded

_COLUMNS = Row.__struct_fields__


def _write_rows(rows: Iterable[Sequence[Cell]], stream: BinaryIO) -> None:
    for some in batched(rows, 1000):
        text = io.StringIO()
        csv.writer(text).writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in some)
        stream.write(text.getvalue().encode())


def write_csv(summary: Summary, stream: BinaryIO) -> None:
    _write_rows([_COLUMNS], stream)
    _write_rows(map(astuple, summary.rows()), stream)


def write_json(summary: Summary, stream: BinaryIO) -> None:
    stream.write(b"[")
    for number, row in enumerate(summary.rows()):
        stream.write((b",\n" if number else b"\n") + msgspec.json.encode(row))
    stream.write(b"\n]\n")


def _by_group(summary: Summary) -> Iterator[list[Cell]]:
    """A row for each category, and a column for each group."""
    labels = summary.portfolio.grouping.labels
    counts: dict[tuple[str | None, str], dict[Cell, float]] = {}
    for row in summary.rows():
        counts.setdefault((row.ui, row.name), {})[row.group] = row.count
    yield ["ui", "name", *("(none)" if label is None else label for label in labels), "all"]
    for (ui, name), found in sorted(counts.items(), key=lambda item: -sum(item[1].values())):
        yield [ui, name, *(found.get(label, 0) for label in labels), sum(found.values())]
    yield [None, "All records", *summary.totals.tolist(), float(summary.totals.sum())]


def write_xlsx(summary: Summary, stream: BinaryIO) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font

    from meshtag.formats.tables.xlsx import MOST_ROWS
    from meshtag.formats.tables.xlsx_writer import typed_cell

    if len(summary.counts.count) >= MOST_ROWS:
        raise OutputError(f"a sheet holds only {MOST_ROWS:,} rows; write CSV instead")
    book = openpyxl.Workbook(write_only=True)

    def add_sheet(title: str, rows: Iterable[Sequence[Cell]], widths: dict[str, int]) -> None:
        sheet: Any = book.create_sheet(title)
        sheet.freeze_panes, sheet.sheet_format.defaultColWidth = "A2", 14
        for letter, width in widths.items():
            sheet.column_dimensions[letter].width = width
        rows = iter(rows)
        header = [typed_cell(sheet, name) for name in next(rows)]
        header = [cell if hasattr(cell, "font") else WriteOnlyCell(sheet, cell) for cell in header]
        for cell in header:
            cell.font = Font(bold=True)
        sheet.append(header)
        for row in rows:
            sheet.append([typed_cell(sheet, cell) for cell in row])

    add_sheet("Counts", [_COLUMNS, *map(astuple, summary.rows())], {"B": 60})
    groups = len(summary.totals)
    if 1 < groups < limits.COLUMNS - 2 and groups * len(summary.estimator.chosen) < MOST_ROWS:
        add_sheet("By group", _by_group(summary), {"B": 60})
    add_sheet("About", ([text] for text in ("About", *account(summary), *cautions(summary))), {"A": 140})
    content = io.BytesIO()
    book.save(content)
    stream.write(content.getvalue())


def write_records(summary: Summary, stream: BinaryIO) -> None:
    """CSV with a row for each record and each category that it may belong to."""
    portfolio, categories = summary.portfolio, summary.categories
    groups, weights = portfolio.grouping.numbers.tolist(), portfolio.weights.tolist()
    _write_rows([("record", "id", "title", "group", "weight", "ui", "name", "probability")], stream)
    for part, found in summary.estimator.memberships(summary.records):
        chosen, rows = summary.estimator.chosen[found.indices], row_of_entries(found) + part.start
        entries = zip(rows.tolist(), chosen.tolist(), found.data.round(3).tolist(), strict=True)
        _write_rows(
            (
                (
                    *(row + 1, one_line(portfolio.ids[row]), one_line(portfolio.titles[row])),
                    *(portfolio.grouping.labels[groups[row]], weights[row]),
                    *(categories.uis[category], categories.names[category], probability),
                )
                for row, category, probability in entries
            ),
            stream,
        )
