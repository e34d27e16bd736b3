"""A draft as a workbook: the grid of headings, the strategy, its terms and the seeds."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import openpyxl
from openpyxl.styles import Alignment, Font, PatternFill

from meshtag.formats.cleaning import printable
from meshtag.formats.tables.xlsx_patch import LONGEST_CELL, as_stored
from meshtag.search.grid import GridRow, cell_text
from meshtag.search.report import DraftReport

_BOLD, _ITALIC = Font(bold=True), Font(italic=True)
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_NLM, _SUGGESTED = PatternFill("solid", fgColor="D6E7FA"), PatternFill("solid", fgColor="FFF3C4")
_GRID_COLUMNS = {"Heading": 44, "UI": 12, "NLM": 7, "Suggested": 11}


def _put(sheet: Any, row: int, column: int, value: object) -> Any:
    cell = sheet.cell(
        row, column, as_stored(printable(value))[:LONGEST_CELL] if isinstance(value, str) else value
    )
    if isinstance(value, str):
        cell.data_type, cell.quotePrefix = "s", value.startswith(("=", "+", "-", "@"))  # never a formula
    return cell


def _sheet(
    book: Any, title: str, columns: Iterable[tuple[str, int]], rows: Iterable[Sequence[object]]
) -> Any:
    sheet = book.create_sheet(title)
    for column, (name, width) in enumerate(columns, 1):
        cell = _put(sheet, 1, column, name)
        cell.font, sheet.column_dimensions[cell.column_letter].width = _BOLD, width
    for number, row in enumerate(rows, 2):
        for column, value in enumerate(row, 1):
            _put(sheet, number, column, value).alignment = _WRAPPED
    sheet.freeze_panes = "A2"
    return sheet


def _grid(book: Any, report: DraftReport, grid: Sequence[GridRow]) -> None:
    columns = [*_GRID_COLUMNS.items(), *((seed.id, 22) for seed in report.seeds)]
    titles = ["Title", None, None, None, *(seed.title for seed in report.seeds)]
    sheet = _sheet(book, "Grid", columns, [titles, *((r.name, r.ui, r.assigned, r.suggested) for r in grid)])
    sheet.freeze_panes = "B2"
    for number, row in enumerate(grid, 3):
        for seed, heading in row.cells.items():
            cell = _put(sheet, number, len(_GRID_COLUMNS) + 1 + seed, cell_text(heading))
            cell.fill = _SUGGESTED if heading.suggested else _NLM
            if heading.suggested:
                cell.font = _ITALIC


def draft_workbook(report: DraftReport, grid: Sequence[GridRow]) -> bytes:
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    _grid(book, report, grid)
    columns = {"Line": 7, "Concept": 30, "Search": 100, "Seeds": 8}
    if any(line.hits is not None for line in report.lines):
        columns["PubMed hits"] = 13
    lines = ((line.label, line.concept, line.text, line.found, line.hits) for line in report.lines)
    _sheet(
        book, "Strategy", columns.items(), [*lines, *((None, "Warning", text) for text in report.warnings)]
    )
    columns = {"Concept": 36, "Required": 10, "Kind": 15, "Term": 44, "Origin": 22, "Seeds": 8}
    terms = (
        (concept.name, concept.required, term.kind, term.text, term.origin, len(term.seeds))
        for concept in report.concepts
        for term in concept.terms
    )
    _sheet(book, "Terms", columns.items(), terms)
    columns = {"Seed": 22, "Title": 90, "Has NLM's headings": 20, "Found": 8, "Fits the others": 15}
    _sheet(
        book, "Seeds", columns.items(), ((s.id, s.title, s.indexed, s.found, s.fits) for s in report.seeds)
    )
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
