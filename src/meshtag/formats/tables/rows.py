"""What CSV and xlsx share: finding the header, and telling records from other rows."""

import re
from collections.abc import Sequence

from meshtag.formats.cleaning import is_absent
from meshtag.formats.record import Cell
from meshtag.formats.source import ReadOptions
from meshtag.formats.tables.columns import CONTENT_ROLES, Layout, cell_text, fit, layout_of

HEADER_SEARCH = 40  # rows
_LONGEST_TOTAL = 60  # characters in a cell of such a row
# A figure with a currency or a short unit, such as `£27,000`, `USD 1.5M` or `60 grants`; or a dash.
_FIGURE = re.compile(r"[^\d]{0,5}\d[-+\d.,'’e\s]*[^\d]{0,9}|[-–—]+")
_TOTAL = re.compile(
    r"(?:(?:grand|overall|sub)[- ]?)?totals?"
    r"(?: (?:cost|amount|award|awarded|funding|budget|value)s?| (?:for )?(?:fy ?)?[-–/\d]+)?(?: ?\(.*\))?:?"
)
_TOTAL_OF = re.compile(
    r"(?:.* )?(?:sub-?)?totals?(?:[ :].*)?|sum:?"
)  # Excel's subtotals are `Medicine Total`
_UNIT = re.compile(r"[^\d\s]{0,6}|\(.*\)|\[.*\]")


def names_in(row: Sequence[Cell]) -> tuple[str, ...]:
    return tuple(cell_text(cell).strip() for cell in row)


def best_header(rows: Sequence[Sequence[Cell]], options: ReadOptions) -> tuple[int, int]:
    """The fit and position of the row that serves best as the header; the fit is 0 if none can."""
    fits = [fit(names_in(list(filter(None, row))), options) for row in rows]
    best = max(fits, default=0)
    return best, fits.index(best) if fits else 0


def is_filler(row: Sequence[Cell], names: tuple[str, ...]) -> bool:
    """Whether it is an empty row, or the header again where files were joined."""
    if row and cell_text(row[0]).strip() not in ("", *names[:1]):
        return False
    cells = names_in(trimmed(row))
    return not any(cells) or cells == names


def is_record(row: Sequence[Cell], layout: Layout, *, is_first: bool) -> bool:
    """False for a row of totals, and for one without text that is a comment, or units below the header."""
    lead = cell_text(row[0]).strip().lower()
    for place in layout.get("title", ()) if lead and "total" not in lead else ():
        if place < len(row) and not is_absent(cell_text(row[place])):
            return True  # the usual row, without a look at every cell
    cells = names_in(row)
    texts = [cells[place] for role in CONTENT_ROLES for place in layout.get(role, ()) if place < len(cells)]
    label, *rest = filter(None, cells)
    if _is_total(label, rest, texts):
        return False
    if not all(map(is_absent, texts)):
        return True
    is_cut = not texts and not (rest and "countable" in layout)  # a comment may end before any column of text
    is_comment = is_cut or (not rest and label.startswith("# "))
    return not is_comment and not (is_first and all(map(_UNIT.fullmatch, cells)))


def _is_total(label: str, rest: list[str], texts: list[str]) -> bool:
    """A label in a column of text must say no more, since a title may be "Total knee replacement"."""
    if any(len(cell) > _LONGEST_TOTAL for cell in (label, *rest)) or not all(map(_FIGURE.fullmatch, rest)):
        return False
    if label in texts:
        return bool(rest and _TOTAL.fullmatch(label.lower()))
    has_words = any(character.isalpha() for text in texts if not is_absent(text) for character in text)
    return bool((_TOTAL if has_words else _TOTAL_OF).fullmatch(label.lower()))


def trimmed(row: Sequence[Cell]) -> list[Cell]:
    """The row without the empty cells at its end, of which a formatted sheet may have thousands."""
    cells = list(row)
    while cells and cells[-1] in (None, ""):
        cells.pop()
    return cells


def padded_row(
    columns: tuple[str, ...], row: Sequence[Cell], empty: Cell
) -> tuple[tuple[str, ...], list[Cell]]:
    """Columns and cells of one length. Cells beyond the header get columns with no name."""
    cells = trimmed(row)
    return columns + ("",) * (len(cells) - len(columns)), cells + [empty] * (len(columns) - len(cells))


def is_sideways(rows: Sequence[Sequence[Cell]]) -> bool:
    """Whether field names run down the first column, as in Embase's "fields by row"."""
    return len(layout_of(names_in([row[0] for row in rows if row]))) >= 4


SIDEWAYS = "has one field a row; export it again with one record a row (fields by column)"
