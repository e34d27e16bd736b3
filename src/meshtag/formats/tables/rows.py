"""What CSV and xlsx share: finding the header, and laying out the table that we write."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from meshtag.citation import Citation, Headings
from meshtag.formats.metadata import metadata_of
from meshtag.formats.notation import spell
from meshtag.formats.output import Output
from meshtag.formats.record import Cell, Results, original_in
from meshtag.formats.source import ReadOptions
from meshtag.formats.tables.columns import TEXT_ROLES, Layout, cell_text, fit, layout_of, row_fields

HEADER_SEARCH = 40  # rows
_NUMBER = re.compile(r"[-+\d.,e\s]+")
_UNIT = re.compile(r"[^\d\s]{0,6}|\(.*\)|\[.*\]")
OUR_COLUMNS = (
    "meshtag_headings",
    "meshtag_uis",
    "meshtag_scores",
    "meshtag_publication_types",
    "meshtag_mesh_year",
)


def names_in(row: Sequence[Cell]) -> tuple[str, ...]:
    return tuple(cell_text(cell).strip() for cell in row)


def best_header(rows: Sequence[Sequence[Cell]], options: ReadOptions) -> tuple[int, int]:
    """The fit and position of the row that serves best as the header; the fit is 0 if none can."""
    fits = [fit(names_in(row), options) for row in rows]
    best = max(fits, default=0)
    return best, fits.index(best) if fits else 0


def is_record(row: Sequence[Cell], columns: tuple[str, ...]) -> bool:
    """False for an empty row, a comment, a row of totals, and the header again where files were joined."""
    cells = names_in(row)
    label, *rest = [cell for cell in cells if cell] or [""]
    is_total = label.lower().rstrip("s:") in ("total", "grand total") and all(map(_NUMBER.fullmatch, rest))
    is_comment = len(columns) > 1 and not rest and cells[:1] == (label,) and label.startswith("# ")
    return bool(label) and not is_total and not is_comment and cells != columns


def is_units(row: Sequence[Cell], layout: Layout) -> bool:
    """Whether the first row holds no text, and only such things as `(years)`, `kg` and `-`."""
    has_text = any(row_fields(row, layout).get(role) for role in TEXT_ROLES)
    return not has_text and all(map(_UNIT.fullmatch, names_in(row)))


def is_sideways(rows: Sequence[Sequence[Cell]]) -> bool:
    """Whether field names run down the first column, as in Embase's "fields by row"."""
    return len(layout_of(names_in([row[0] for row in rows if row]))) >= 4


SIDEWAYS = "has one field a row; export it again with one record a row (fields by column)"


def _their_cells(citation: Citation, output: Output) -> list[tuple[str, Cell]]:
    if original := original_in("csv", citation):
        cells = zip(original.columns, original.cells, strict=True)
        return [(name, cell) for name, cell in cells if name not in OUR_COLUMNS]
    record = metadata_of(citation, output)
    extras: dict[str, Cell] = {
        "authors": "; ".join(record.authors),
        "journal": record.journal,
        "year": citation.year,
        "volume": record.volume,
        "issue": record.issue,
        "pages": record.pages,
        "pmid": record.pmid,
        "doi": record.doi,
        "url": record.url,
        "publication_types": "; ".join(record.types),
        "keywords": "; ".join(record.keywords),
        "mesh": "; ".join(map(spell, record.mesh)),
    }
    return [("id", citation.id), ("title", citation.title), ("abstract", citation.abstract), *extras.items()]


def _our_cells(headings: Headings) -> list[Cell]:
    return [
        "; ".join(map(spell, headings)),
        "; ".join(heading.ui for heading in headings),
        "; ".join(f"{heading.score:g}" for heading in headings),
        "; ".join(headings.publication_types),
        headings.mesh_year,
    ]


def _pieces(name: str, cell: Cell, longest: int | None) -> Iterator[tuple[str, Cell]]:
    if longest and isinstance(cell, str) and len(cell) > longest:
        for start in range(0, len(cell), longest):
            yield f"{name} (continued)" if start else name, cell[start : start + longest]
    else:
        yield name, cell


@contextmanager
def table_of(
    results: Results, output: Output, longest_cell: int | None = None
) -> Iterator[Iterator[list[Cell]]]:
    """The header and the rows: every column of every input, then ours.

    The header is known only after the last record, so the rows wait in a temporary file. Text that is too
    long for a cell continues in a further column.
    """
    places: dict[tuple[str, int], int] = {}  # by name, and how often the row had that name before
    names: list[str] = []
    wanted: set[int] = set()  # the user's own columns, and the others that have a value
    decode = msgspec.json.Decoder(tuple[dict[int, Cell], list[Cell]]).decode

    def rows() -> Iterator[list[Cell]]:
        kept = sorted(wanted)
        yield [*(names[place] for place in kept), *OUR_COLUMNS]
        for theirs, ours in map(decode, waiting):
            yield [*map(theirs.get, kept), *ours]

    with tempfile.TemporaryFile() as waiting:
        for citation, headings in results:
            row: dict[int, Cell] = {}
            is_table = original_in("csv", citation)
            for column, whole in _their_cells(citation, output):
                for name, cell in _pieces(column, whole, longest_cell):
                    key = name.casefold(), 0
                    while places.setdefault(key, len(names)) in row:
                        key = key[0], key[1] + 1
                    if places[key] == len(names):
                        names.append(name)
                    row[places[key]] = cell
                    if cell or (name and is_table) or name in ("id", "title", "abstract"):
                        wanted.add(places[key])
            waiting.write(msgspec.json.encode((row, _our_cells(headings))) + b"\n")
        waiting.seek(0)
        yield rows()
