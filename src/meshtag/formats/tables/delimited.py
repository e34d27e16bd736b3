"""CSV and TSV, with commas, semicolons, tabs or bars between the cells."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from meshtag.formats import limits
from meshtag.formats.output import Output
from meshtag.formats.record import Cell, Fields, Found, Original, Results
from meshtag.formats.source import InputFile, ReadOptions
from meshtag.formats.tables.columns import cell_text, fold, layout_of, mismatch, row_citation, row_fields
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

_DELIMITERS = ",\t;|"
_QUOTED = re.compile(r'(?<![^,\t;|\n])"(?:[^"]|"")*+"(?![^,\t;|\n])')
_BREAK = "\ufeff"  # stands for a line break in a cell, as no text from a source has one
_FORMULA = re.compile(r"'*[\t\r]|'*\s*[=+\-@]")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?")

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD))


def _split(line: str, delimiter: str) -> list[str]:
    """The cells of one line, forgiving misplaced quotes."""
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _top_rows(text: str) -> list[str]:
    """The first rows. A column's name may have line breaks."""
    joined = _QUOTED.sub(lambda cell: cell[0].replace("\n", _BREAK), text)
    return joined.split("\n", HEADER_SEARCH)[:HEADER_SEARCH]


def _header(lines: list[str], options: ReadOptions) -> tuple[int, int, str]:
    """The fit, position and delimiter of the line that serves best as the header."""
    found = [(*best_header([_split(line, d) for line in lines], options), d) for d in _DELIMITERS]
    return max(found, key=lambda f: (f[0], -f[1], len(_split(lines[f[1]], f[2])) if lines else 0))


def has_header(head: str, options: ReadOptions) -> bool:
    """Whether this text has column names. One known word alone may as well begin a plain text."""
    lines = _top_rows(head)
    fit, place, delimiter = _header(lines, options)
    spaced = f"{delimiter} " in lines[place]
    if fit > 1:
        return not (spaced and lines[place].rstrip().endswith("."))
    if delimiter in lines[0]:
        return fit == 1 and place == 0 and not spaced
    return lines[0].strip('" ').lower() in ("title", "text") and "abstract" not in map(fold, lines)


def has_rows(head: str) -> bool:
    """Whether this text starts with a line of short names above lines with as many cells."""
    lines = [line for line in head.split("\n", 6)[:6] if line.strip()]
    for delimiter in _DELIMITERS if len(lines) > 1 else "":
        names, *rows = (_split(line, delimiter) for line in lines)
        short = all(len(name.split()) <= 4 for name in names) and f"{delimiter} " not in lines[0]
        if len(names) > 1 and short and names[-1] and len(rows[0]) == len(names):
            return True
    return False


class _Rows:
    """The rows below the header. A row with a broken quote costs its own line and no other."""

    def __init__(
        self, source: InputFile, lines: Iterator[tuple[int, str]], delimiter: str, width: int
    ) -> None:
        self.source, self.lines, self.delimiter, self.width = source, lines, delimiter, width
        self.ahead: deque[tuple[int, str]] = deque()  # lines that were read, then put back
        self.taken: list[tuple[int, str]] = []

    def _feed(self) -> Iterator[str]:
        size = 0
        while size <= limits.RECORD and (
            line := self.ahead.popleft() if self.ahead else next(self.lines, None)
        ):
            self.taken.append(line)
            size += len(line[1]) + 1
            yield f"{line[1]}\n"

    def _quoted_row(self) -> list[str] | None:
        """The next row by the rules of CSV, if it keeps them."""
        with suppress(csv.Error):
            reader = csv.reader(self._feed(), delimiter=self.delimiter, skipinitialspace=True, strict=True)
            cells = next(reader, [])
            if len(self.taken) <= 1:
                has_lost_tabs = self.delimiter == "\t" and 0 < len(cells) < self.width
                return None if has_lost_tabs and self._is_whole_row(self.taken[0][1]) else cells
            # Two stray quotes can pair up around whole rows.
            inner = [text for _, text in self.taken[1:]]
            swallowed = self.width > 2 and all(
                self._is_whole_row(text) for text in [self.taken[0][1], *inner]
            )
            if not swallowed and self.width - 1 <= len(cells) and not any(cells[self.width :]):
                return cells
        return None

    def _is_whole_row(self, line: str) -> bool:
        cells = line.split("\t") if self.delimiter == "\t" else re.split(f"[{self.delimiter}](?! )", line)
        return len(cells) >= self.width and cells[self.width :] in ([], [""])  # some end each cell with one

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        while True:
            self.taken = []
            cells = self._quoted_row()
            if not self.taken:
                return
            number, line = self.taken[0]
            if cells is None:
                self.ahead.extendleft(reversed(self.taken[1:]))
                if self.delimiter == "\t" and line.count("\t") + 1 >= self.width > 1:
                    cells = line.split("\t")  # most tab-separated exports do not quote at all
                elif line.count('"') % 2 == 0:
                    cells = _split(line, self.delimiter)
                elif self.at_ragged_end():
                    raise self.source.truncated(number)
                else:
                    self.source.skip('a quote (") opens a cell here and is not closed', number)
                    continue
            yield number, cells

    def at_ragged_end(self) -> bool:
        return self.source.ends_mid_line and not self.ahead


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read(source: InputFile) -> Found:
    lines, options = source.lines(), source.options
    top = list(islice(lines, HEADER_SEARCH))
    texts = _top_rows("\n".join(text[:100_000] for _, text in top))
    fit, place, delimiter = _header(texts, options)
    if not fit:
        rows = [_split(text, delimiter) for delimiter in _DELIMITERS for text in texts[:5]]
        names = max(rows, key=lambda row: sum(0 < len(cell) <= 40 for cell in row), default=[])
        raise source.error(mismatch([name.replace(_BREAK, " ") for name in names], options), 1)
    if fit < 3 and is_sideways([_split(text, delimiter) for text in texts]):
        raise source.error(SIDEWAYS)
    columns = names_in([_unguarded(name.replace(_BREAK, "\n")) for name in _split(texts[place], delimiter)])
    layout, width = layout_of(columns, options), len(columns)
    body = _Rows(source, lines, delimiter, width)
    body.ahead.extend(top[sum(1 + text.count(_BREAK) for text in texts[: place + 1]) :])
    for position, (number, cells) in enumerate(body):
        if width == 1 and len(cells) > 1:  # a list of titles needs no quotes
            cells = [body.taken[0][1]]
        if not is_record(cells, columns):
            continue
        if "".join(cells[width:]).strip():
            cause = f"the row has {len(cells)} cells but the header {width}"
            source.skip(f"{cause}; put quotes around text that contains {delimiter!r}", number)
        elif len(cells) < width - 2 and body.at_ragged_end():
            raise source.truncated(number)
        else:
            padded = [*map(_unguarded, cells[:width]), *[""] * (width - len(cells))]
            if position or not is_units(padded, layout):
                yield number, row_citation(columns, padded, layout)


def fields(original: Original) -> Fields:
    return row_fields(original.cells, layout_of(original.columns))


def _guarded(cell: Cell) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = cell_text(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _write(results: Results, output: Output, delimiter: str) -> None:
    with table_of(results, output) as rows:
        writer = csv.writer(codecs.getwriter("utf-8")(output.stream), delimiter=delimiter)
        writer.writerows(map(_guarded, row) for row in rows)


def write_csv(results: Results, output: Output) -> None:
    _write(results, output, ",")


def write_tsv(results: Results, output: Output) -> None:
    _write(results, output, "\t")
