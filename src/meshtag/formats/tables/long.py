"""The long layout of a table: a row for each record and heading."""

from meshtag.citation import Headings
from meshtag.formats.output import Output
from meshtag.formats.record import Cell

FORMATS = ("csv", "tsv", "xlsx", "parquet")
RECORD_COLUMN = "meshtag_record"
COLUMNS = (
    RECORD_COLUMN,
    "meshtag_heading",
    "meshtag_ui",
    "meshtag_uri",
    "meshtag_score",
    "meshtag_major",
    "meshtag_qualifiers",
    "meshtag_tree_numbers",
)
REPLACED = ("meshtag_headings", "meshtag_uis", "meshtag_uris", "meshtag_scores")  # of the wide layout


def heading_rows(number: int, headings: Headings, output: Output) -> list[list[Cell]]:
    """The values of `COLUMNS` for the record with this number. One without headings still gets a row."""
    vocabulary, rows = output.vocabulary, []
    for heading in headings:
        known = vocabulary.numbers.get(heading.ui)
        row: list[Cell] = [number, heading.name, heading.ui, heading.uri, heading.score, heading.major]
        row.append("; ".join(f"{'*' * qualifier.major}{qualifier.name}" for qualifier in heading.qualifiers))
        row.append("" if known is None else "; ".join(vocabulary.tree.positions[known]))
        rows.append(row)
    return rows or [[number, *[None] * (len(COLUMNS) - 1)]]
