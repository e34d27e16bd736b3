"""Laying out the table that we write: every column of every input, then ours."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import msgspec

from meshtag.citation import Citation, Headings
from meshtag.formats.keywords import split_keywords
from meshtag.formats.metadata import author_text, metadata_of, surroundings_of
from meshtag.formats.notation import spell, without_ours
from meshtag.formats.output import Output
from meshtag.formats.record import Cell, Original, Results, TableFile, original_in, text_used
from meshtag.formats.revision import revised, revisions
from meshtag.formats.tables import long
from meshtag.formats.tables.columns import cell_text, layout_of

OUR_COLUMNS = (
    "meshtag_headings",
    "meshtag_uis",
    "meshtag_scores",
    "meshtag_publication_types",
    "meshtag_mesh_year",
    "meshtag_uris",
    "meshtag_supplementary",
    "meshtag_supplementary_uis",
    "meshtag_warnings",
)
REVIEWED_COLUMN = "meshtag_reviewed"


def our_cells(headings: Headings) -> list[Cell]:
    """The values of `OUR_COLUMNS`."""
    return [
        "; ".join(map(spell, headings)),
        "; ".join(heading.ui for heading in headings),
        "; ".join(f"{heading.score:g}" for heading in headings),
        "; ".join(headings.publication_types),
        headings.mesh_year,
        "; ".join(heading.uri for heading in headings),
        "; ".join(map(spell, headings.supplementary)),
        "; ".join(concept.ui for concept in headings.supplementary),
        "; ".join(headings.warnings),
    ]


def is_our_column(name: str) -> bool:
    return name.strip() in (*OUR_COLUMNS, *long.COLUMNS, REVIEWED_COLUMN)


def our_names(output: Output) -> list[str]:
    """The columns that we add, in the output's layout."""
    kept = [name for name in OUR_COLUMNS if not (output.long and name in long.REPLACED)]
    return [*long.COLUMNS * output.long, *kept, *[REVIEWED_COLUMN] * output.reviewed]


def our_rows(number: int, headings: Headings, output: Output) -> list[list[Cell]]:
    """Their values for the record with this number, in one row or, in the long layout, in several."""
    pairs = zip(OUR_COLUMNS, our_cells(headings), strict=True)
    kept = [cell for name, cell in pairs if not (output.long and name in long.REPLACED)]
    starts = long.heading_rows(number, headings, output) if output.long else [[]]
    return [[*start, *kept, *["yes"] * output.reviewed] for start in starts]


def _revised_cells(original: Original, citation: Citation) -> list[Cell]:
    """The row's cells after a person's decisions on the labels that it came with."""
    cells, layout, changes = list(original.cells), layout_of(original.columns), revisions(citation)
    now = {
        "mesh": map(spell, citation.headings),
        "supplementary": map(spell, citation.supplementary or ()),
        "types": citation.publication_types or (),
    }
    for role, items in now.items():
        text = "; ".join(items)
        for place in layout.get(role, ()) if changes[role] else ():
            cells[place] = cells[place] and text
    for place in layout.get("keywords", ()) if changes["mesh"] and "mesh" not in layout else ():
        cells[place] = revised(cell_text(cells[place]), changes["mesh"])
    return cells


def _their_cells(citation: Citation, output: Output) -> list[tuple[str, Cell, bool]]:
    """Each cell with its column's name, and whether the column is written even if it stays empty."""
    if original := original_in("csv", citation):
        cells = _revised_cells(original, citation) if output.reviewed else original.cells
        pairs = [  # a reference manager's table has our earlier marks among its tags and notes
            (name, without_ours(cell) if isinstance(cell, str) else cell)
            for name, cell in zip(original.columns, cells, strict=True)
        ]
        pairs += [("sheet", original.table.sheet)] if original.table and original.table.sheet else []
        return [(name, cell, True) for name, cell in pairs if not is_our_column(name)]
    record = metadata_of(citation, output)
    values: dict[str, Cell] = {
        "id": citation.id,
        "title": citation.title,
        "abstract": citation.abstract,
        "text_used": text_used(citation),
        "authors": "; ".join(map(author_text, record.authors)),
        "journal": record.journal,
        "year": citation.year,
        "volume": record.volume,
        "issue": record.issue,
        "pages": record.pages,
        "issn": record.issn,
        "language": record.language,
        "pmid": record.pmid,
        "doi": record.doi,
        "url": record.url,
        "publication_types": "; ".join(record.types),
        "keywords": "; ".join(record.keywords),
        "mesh": "; ".join(map(spell, record.mesh)),
        "supplementary": "; ".join(map(spell, record.supplementary)),
    }
    # Without a column for headings, keywords that look like them would be read as such.
    always = {"id", "title", "abstract", *(["mesh"] if split_keywords(record.keywords, "")[0] else [])}
    return [(name, cell, name in always) for name, cell in values.items()]


def _pieces(name: str, cell: Cell, longest: int | None) -> Iterator[tuple[str, Cell]]:
    if longest and isinstance(cell, str) and len(cell) > longest:
        for start in range(0, len(cell), longest):
            yield f"{name} (continued)" if start else name, cell[start : start + longest]
    else:
        yield name, cell


class _Header:
    """The columns so far. A name that comes twice in a row has two."""

    def __init__(self) -> None:
        self.places: dict[tuple[str, int], int] = {}  # by name, and how often the row had that name before
        self.names: list[str] = []
        self.wanted: set[int] = set()

    def placed(self, cells: list[tuple[str, Cell, bool]], longest: int | None) -> dict[int, Cell]:
        row: dict[int, Cell] = {}
        counts: Counter[str] = Counter()
        for column, whole, always in cells:
            for name, cell in _pieces(column, whole, longest):
                counts[key := name.strip().casefold()] += 1
                place = self.places.setdefault((key, counts[key]), len(self.names))
                if place == len(self.names):
                    self.names.append(name)
                if cell not in (None, ""):
                    row[place] = cell
                if always or place in row:
                    self.wanted.add(place)
        return row


@contextmanager
def table_with_lines(
    results: Results,
    output: Output,
    longest_cell: int | None = None,
    like: TableFile | None = None,
    numbers: Iterator[int] | None = None,
) -> Iterator[Iterator[list[Cell] | str]]:
    """The header and the rows. Among them are the other lines of files that were saved `like` this.

    The header is known only after the last record, so the rows wait in a temporary file. Text that is too
    long for a cell continues in a further column. `numbers` gives the records theirs, by default from 1.
    """
    header, numbers = _Header(), numbers or count(1)
    decode = msgspec.json.Decoder(tuple[list[str], dict[int, Cell], list[list[Cell]], list[str]]).decode

    def rows() -> Iterator[list[Cell] | str]:
        kept = sorted(header.wanted)
        yield [*(header.names[place] for place in kept), *our_names(output)]
        for before, theirs, ours, after in map(decode, waiting):
            yield from before
            yield from ([*map(theirs.get, kept), *cells] for cells in ours)
            yield from after

    with tempfile.TemporaryFile() as waiting:
        for citation, headings in results:
            original = original_in("csv", citation) or Original("csv")
            if not (like and original.table == like):
                output.leave_out(surroundings_of(original))
                original = Original("csv")
            row = header.placed(_their_cells(citation, output), longest_cell)
            ours = our_rows(next(numbers), headings, output)
            waiting.write(msgspec.json.encode((original.before, row, ours, original.after)) + b"\n")
        waiting.seek(0)
        yield rows()


@contextmanager
def table_of(
    results: Results, output: Output, longest_cell: int | None = None, numbers: Iterator[int] | None = None
) -> Iterator[Iterator[list[Cell]]]:
    """The header and the rows alone."""
    with table_with_lines(results, output, longest_cell, numbers=numbers) as rows:
        yield (row for row in rows if isinstance(row, list))
