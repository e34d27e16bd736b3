"""CSV and TSV, with commas, semicolons, tabs or bars between the cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from meshtag.citation import Citation
from meshtag.formats import limits
from meshtag.formats.output import Output
from meshtag.formats.record import (
    Cell,
    Fields,
    Found,
    Original,
    Results,
    TableFile,
    original_in,
    with_surroundings,
)
from meshtag.formats.registry import suffix_of
from meshtag.formats.source import InputFile, ReadOptions
from meshtag.formats.tables.columns import cell_text, fold, layout_of, mismatch, row_citation, row_fields
from meshtag.formats.tables.csv_rows import CsvRows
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
from meshtag.formats.tables.table_writer import table_with_lines

_DELIMITERS = ",\t;|"
_QUOTED = re.compile(r'(?<![^,\t;|\n])"(?:[^"]|"")*+"(?![^,\t;|\n])')
_BREAK = "\ufeff"  # stands for a line break in a cell, as no text from a source has one
_FORMULA = re.compile(r"'*[\t\r]|'*\s*[=+\-@]")
# A number in any locale's notation, or a lone sign. A spreadsheet has nothing to run in these.
_NUMBER = re.compile(r"'*\s*(?:[-+]+\s*|[-+][\d.,'\s]*+(?:[eE][-+]?\d+)?\s*%?)")


def _is_too_long(line: str) -> bool:
    return len(line) > limits.HEADER


def _split(line: str, delimiter: str) -> list[str]:
    """The cells of a line that may be the header, forgiving misplaced quotes."""
    return (
        [] if _is_too_long(line) else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    )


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
    spaced = f"{delimiter} " in re.sub(r'"[^"]*"', "", lines[place])
    if fit > 1:
        return not spaced or _is_above_rows(lines[place:], delimiter)
    if delimiter in lines[0]:
        return fit == 1 and place == 0 and not spaced
    return lines[0].strip('" ').lower() in ("title", "text") and "abstract" not in map(fold, lines)


def _is_above_rows(lines: list[str], delimiter: str) -> bool:
    """Whether the first line, which has spaces as prose does, is short names above a row of as many cells."""
    names, *rows = (_split(line, delimiter) for line in lines if line.strip())
    is_names = all(len(name.split()) <= 4 for name in names) and not names[-1].rstrip().endswith(".")
    return is_names and all(len(row) == len(names) for row in rows[:1])


def has_rows(head: str) -> bool:
    """Whether this text starts with a line of short names above lines with as many cells."""
    lines = [line for line in head.split("\n", 6)[:6] if line.strip()]
    for delimiter in _DELIMITERS if len(lines) > 1 else "":
        names, *rows = (_split(line, delimiter) for line in lines)
        short = all(len(name.split()) <= 4 for name in names) and f"{delimiter} " not in lines[0]
        if len(names) > 1 and short and names[-1] and len(rows[0]) == len(names):
            return True
    return False


def _needs_guard(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def guarded(cell: Cell) -> str:
    """A leading apostrophe keeps a spreadsheet from running the text as a formula."""
    text = cell_text(cell)
    return f"'{text}" if _needs_guard(text) else text


def _find_header(source: InputFile, top: list[str]) -> tuple[list[str], str]:
    """The rows down to the header, and the delimiter."""
    texts = _top_rows("\n".join(top))
    fit, place, delimiter = _header(texts, source.options)
    if not fit:
        if any(map(_is_too_long, texts[:5])):
            raise source.error(f"has no header within the limit of {limits.HEADER:,} characters", 1)
        rows = [_split(text, delimiter) for delimiter in _DELIMITERS for text in texts[:5]]
        names = max(rows, key=lambda row: sum(0 < len(cell) <= 40 for cell in row), default=[])
        raise source.error(mismatch([name.replace(_BREAK, " ") for name in names], source.options), 1)
    if fit < 3 and is_sideways([_split(text, delimiter) for text in texts]):
        raise source.error(SIDEWAYS)
    return [text.replace(_BREAK, "\n") for text in texts[: place + 1]], delimiter


def _parts(source: InputFile) -> Iterator[tuple[int, Citation] | str]:
    lines = source.lines()
    top = list(islice(lines, HEADER_SEARCH))
    (*above, header), delimiter = _find_header(source, [text for _, text in top])
    every_name = [_unguarded(name) for name in _split(header, delimiter)]
    columns = tuple(map(cell_text, trimmed(every_name)))
    if len(columns) > limits.COLUMNS:
        raise source.error(f"has more than the limit of {limits.COLUMNS:,} columns", len(above) + 1)
    names, layout, width = names_in(columns), layout_of(columns, source.options), len(every_name)
    saved = TableFile(
        separator=delimiter,
        is_tsv=delimiter == "\t" and suffix_of(source.name) != ".csv",
        has_byte_order_mark=source.has_byte_order_mark,
        above="".join(f"{line}\n" for line in above) if "".join(above).strip(f"{delimiter} \n") else "",
    )
    is_spaced = f"{delimiter} " in _QUOTED.sub("", header)
    body = CsvRows(source, lines, delimiter, width, is_spaced)
    body.ahead.extend(top[sum(1 + text.count("\n") for text in [*above, header]) :])
    original, is_first, any_short = Original("csv", table=saved), True, False
    for number, cells in body:
        if width == 1 and len(cells) > 1 and len(body.taken) == 1:  # a list of titles needs no quotes
            cells = [body.taken[0][1]]
        if is_filler(cells, names):
            continue
        if "".join(cells[width:]).strip():
            cause = f"the row has {len(cells)} cells but the header {width}"
            source.skip(f"{cause}; put quotes around text that contains {delimiter!r}", number)
        elif len(cells) < width - 2 and body.at_ragged_end() and not any_short and not is_first:
            raise source.truncated(number)
        elif is_record(cells, layout, is_first=is_first):
            cells = [_unguarded(cell) if cell[:1] == "'" else cell for cell in cells[:width]]
            row = (columns, cells) if len(cells) == len(columns) else padded_row(columns, cells, "")
            yield number, row_citation(row[0], row[1], layout, original)
        else:
            yield "\n".join(text for _, text in body.taken)
        is_first, any_short = False, any_short or len(cells) < width


def read(source: InputFile) -> Found:
    return with_surroundings(_parts(source), source)


def fields(original: Original) -> Fields:
    return row_fields(original.cells, layout_of(original.columns), original.columns)


def _write(results: Results, output: Output, *, as_tsv: bool) -> None:
    """The table is saved as the first record's was, if that came from the same kind of file."""
    results = iter(results)
    first = list(islice(results, 1))
    original = original_in("csv", first[0][0]) if first else None
    saved = original.table if original and original.table else TableFile()
    delimiter = "\t" if as_tsv else "," if saved.is_tsv else saved.separator or ","
    like = saved if saved.separator == delimiter else None
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)

    def write_lines(lines: str) -> None:
        for row in csv.reader(io.StringIO(lines), delimiter=delimiter):
            writer.writerow(guarded(_unguarded(cell)) for cell in row)

    with table_with_lines(chain(first, results), output, like=like) as rows:
        text.write("\ufeff" * saved.has_byte_order_mark)
        write_lines(like.above if like else "")
        for row in rows:
            if isinstance(row, str):
                write_lines(row)
            else:
                writer.writerow(map(guarded, row))
            output.write(text.getvalue().encode())
            text.seek(0)
            text.truncate()


def write_csv(results: Results, output: Output) -> None:
    _write(results, output, as_tsv=False)


def write_tsv(results: Results, output: Output) -> None:
    _write(results, output, as_tsv=True)
