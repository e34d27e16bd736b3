"""Reading DSpace's CSV for batch editing, and its XML, dim."""

import csv
import re
from collections.abc import Sequence
from functools import lru_cache

from meshtag.citation import Citation
from meshtag.formats import limits
from meshtag.formats.catalogue.dublin_core import dublin_core_fields
from meshtag.formats.catalogue.subjects import Origin, Subject, citation_with, subject_in
from meshtag.formats.catalogue.xml_records import read_records
from meshtag.formats.record import Found, Original, TableFile
from meshtag.formats.source import InputFile
from meshtag.formats.tables.csv_rows import CsvRows
from meshtag.formats.tables.rows import HEADER_SEARCH, is_filler, names_in
from meshtag.formats.xml.elements import Element, text_of

MESH_FIELD = "dc.subject.mesh"
NEW_ITEM = "+"
UNCERTAIN, ACCEPTED = "500", "600"  # DSpace's confidence in a value's authority
_COLUMN = re.compile(r"\s*(\w+(?:\.[\w-]+){1,2})\s*(?:\[([^\]]*)\])?\s*")
_TEXT_COLUMN = re.compile(
    r"""(?:^|([,;\t]))[ "]*dc(?:terms)?\.(?:title|description|abstract)\b[^,;\t]*([,;\t])?""", re.I
)


@lru_cache(maxsize=1024)
def field_of(column: str) -> tuple[str, str]:
    """A column's metadata field and language. `id` and the like have neither."""
    found = _COLUMN.fullmatch(column)
    return (found[1].lower(), found[2] or "") if found else ("", "")


def _subject(text: str, authority: str, confidence: str) -> Subject:
    origin: Origin = "suggested" if confidence == UNCERTAIN and "id.nlm.nih.gov" in authority else "own"
    return subject_in(text, authority, origin)


def subject_of(value: str) -> Subject:
    """From a cell's `text::authority::confidence`."""
    text, authority, confidence, *_ = [*value.strip().split("::"), "", ""]
    return _subject(text, authority, confidence)


def _dim_citation(record: Element, original: Original) -> Citation:
    subjects, values = [], []
    for node in record.iterchildren("{*}field"):
        field = ".".join(filter(None, map(node.get, ("mdschema", "element", "qualifier"))))
        if field == MESH_FIELD:
            subjects.append(_subject(text_of(node), node.get("authority", ""), node.get("confidence", "")))
        else:
            values.append((field, text_of(node), node.get("lang", "")))
    return citation_with(subjects, dublin_core_fields(values), original)


def read_dim(source: InputFile) -> Found:
    return read_records(source, "dim", "dim", _dim_citation)


def _row_citation(columns: tuple[str, ...], cells: Sequence[str], saved: TableFile) -> Citation:
    subjects, values, identifier, others = [], [], "", []
    for column, cell in zip(columns, cells, strict=True):
        field, language = field_of(column)
        if field == MESH_FIELD:
            subjects += [subject_of(value) for value in cell.split("||") if value.strip()]
        elif field:
            values += [
                (field, re.sub(r"::\S*::-?\d+\s*\Z", "", value), language) for value in cell.split("||")
            ]
        elif column.strip().lower() == "id":
            identifier = cell.strip()
        elif cell.strip() and not column.startswith("meshtag_"):
            others.append(column)
    fields = dublin_core_fields(values)
    if identifier == NEW_ITEM:  # DSpace has yet to give it an id
        identifier = next((value for field, value, _ in values if field == "dc.identifier"), "")
    fields["id"], fields["others"] = [identifier], others + fields["others"]
    fields["format"] = ["dspace-csv"]
    # As "csv", a row keeps all its columns when it is written as any other table.
    return citation_with(subjects, fields, Original("csv", columns=columns, cells=tuple(cells), table=saved))


def read(source: InputFile) -> Found:
    lines, above = source.lines(), ""
    for number, header in lines:
        if (found := _TEXT_COLUMN.search(header[: limits.HEADER])) or number == HEADER_SEARCH:
            break
        above += f"{header}\n"
    if not found or len(header) > limits.HEADER:
        raise source.error("has no dc.title column, so it is not DSpace's CSV", 1)
    separator = found[1] or found[2] or ","
    columns = tuple(next(csv.reader([header], delimiter=separator, skipinitialspace=True)))
    if (width := len(columns)) > limits.COLUMNS:
        raise source.error(f"has more than the limit of {limits.COLUMNS:,} columns", number)
    saved = TableFile(
        separator, False, source.has_byte_order_mark, above if above.strip(f"{separator} \n") else ""
    )
    rows = CsvRows(source, lines, separator, width, f"{separator} " in header)
    for number, cells in rows:
        if is_filler(cells, names_in(columns)):
            continue
        if "".join(cells[width:]).strip():
            source.skip(f"the row has {len(cells)} cells but the header {width}", number)
        elif len(cells) < width - 2 and rows.at_ragged_end():
            raise source.truncated(number)
        else:
            yield number, _row_citation(columns, [*cells[:width], *[""] * (width - len(cells))], saved)
