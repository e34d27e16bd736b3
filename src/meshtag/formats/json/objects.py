"""JSON objects of any layout: BioASQ's, Annif's, CSL's or a data frame's. Each is read as a table's row."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from meshtag.citation import AssignedHeading, Citation
from meshtag.formats.cleaning import group_author, is_english
from meshtag.formats.json.results import without_results
from meshtag.formats.notation import spell
from meshtag.formats.record import Cell, Original
from meshtag.formats.source import InputFile
from meshtag.formats.tables.columns import CONTENT_ROLES, fit, layout_of, mismatch, row_citation

# The keys under which an object in a list keeps the value that matters.
_VALUE_KEYS = ("uri", "ui", "descriptor_ui", "label", "name", "display_name", "date-parts")
_encode = msgspec.json.Encoder(decimal_format="number").encode


def cell_of(value: Any) -> Cell:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # an escape can spell half a surrogate pair
    if isinstance(value, list):
        return "; ".join(str(cell) for cell in map(cell_of, value) if cell not in (None, ""))
    if isinstance(value, dict):
        if isinstance(value.get("literal"), str):  # CSL's name of a group
            return cell_of(group_author(value["literal"]))
        if "family" in value:
            return cell_of(", ".join(str(value[key]) for key in ("family", "given") if value.get(key)))
        keys = (*_VALUE_KEYS, *filter(is_english, value))
        return cell_of(next((value[key] for key in keys if value.get(key)), list(value.values())))
    if isinstance(value, bool) or value is None:
        return value
    if isinstance(value, int):
        return value if abs(value) < 2**63 else str(value)
    return float(value) if value == value and abs(value) < 1e300 else None


def _assigned(listed: Any) -> tuple[AssignedHeading, ...] | None:
    """The headings of a list in the corpus's layout. One with a score is a suggestion, and is left out."""
    if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
        return None
    headings = msgspec.convert([item for item in listed if "score" not in item], tuple[AssignedHeading, ...])
    return headings if all(heading.ui or heading.name for heading in headings) else None


def _rows_in(frame: dict[str, Any], source: InputFile, line: int) -> list[Any] | None:
    """The rows of an object that is a whole table, as pandas and R write one; None for a single record."""
    columns = {
        name: dict(enumerate(value)) if isinstance(value, list) else value
        for name, value in frame.items()
        if isinstance(value, dict | list)
    }
    if not columns:
        return None
    names, is_all_columns, options = tuple(frame), len(columns) == len(frame), source.options
    if not fit(names, options):  # rows by their index
        rows = list(frame.values())
        is_rows = all(isinstance(row, dict) and fit(tuple(row), options) for row in rows)
        return rows if is_rows and "metadata" not in frame else None
    layout = layout_of(names, options)
    texts = [columns.get(names[layout[role][0]], {}) for role in CONTENT_ROLES if role in layout]
    index = texts[0].keys()
    # One record may have its title in a list, as Crossref's has, or by language.
    is_index = (len(index) > 1 or all(map(_is_digits, index))) and not any(
        is_english(str(key)) for key in index
    )
    if not (index and is_index and (is_all_columns or (texts[1:] and texts[1].keys() == index))):
        return None
    if max(map(len, texts)) * len(frame) > 10 * sum(map(len, columns.values())) + 100_000:
        raise source.error("is a table by columns, but they differ too much in length", line)
    return [
        {name: columns[name].get(key) if name in columns else value for name, value in frame.items()}
        for key in dict.fromkeys(key for text in texts for key in text)
    ]


def _is_digits(key: object) -> bool:
    return isinstance(key, str) and key.isdecimal()


def citations_in(
    value: Any, source: InputFile, line: int, *, is_first: bool, text: str = ""
) -> Iterator[Citation]:
    """The citations in a JSON value, which `text` may spell: a record, or a whole table in one object."""
    rows = _rows_in(value, source, line) if isinstance(value, dict) else None
    for record in [value] if rows is None else rows:
        if citation := citation_in(
            record, source, line, is_first=is_first, text=text if rows is None else ""
        ):
            is_first = False
            yield citation


def citation_in(
    record: Any, source: InputFile, line: int, *, is_first: bool, text: str = ""
) -> Citation | None:
    """The citation in a decoded record, or None once it has been reported as unreadable."""
    if not isinstance(record, dict):
        source.skip("the record is not a JSON object", line)
        return None
    whole, record = record, without_results(record)
    if isinstance(metadata := record.get("metadata"), dict):
        record = metadata | {key: value for key, value in record.items() if key != "metadata"}
    if "subjects" in record and "headings" not in record:
        record = {"headings" if key == "subjects" else key: value for key, value in record.items()}
    try:
        text = text or _encode(whole).decode()
        headings = _assigned(record.get("headings"))
        if headings is not None:
            record = record | {"headings": list(map(spell, headings))}
        columns, cells = tuple(str(cell_of(key)) for key in record), [cell_of(v) for v in record.values()]
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        source.skip(f"the record is malformed: {error}", line)
        return None
    if is_first and not fit(columns, source.options):
        raise source.error(mismatch(columns, source.options), line)
    layout = layout_of(columns, source.options)
    values = list(record.values())
    for role in ("title", "abstract"):
        if any(isinstance(values[place], bool | int) for place in layout.get(role, ())):
            source.skip(f"the record's {role} is not text", line)
            return None
    citation = row_citation(columns, cells, layout, Original("csv", text))
    if record.get("supplementary") == []:
        citation = replace(citation, supplementary=())
    if headings:
        citation = replace(citation, headings=headings)
    if isinstance(record.get("source"), str):  # in JSON, as in the corpus, where the record came from
        origin = str(cell_of(record["source"]))
        journal = None if citation.journal == origin else citation.journal
        citation = replace(citation, source=origin, journal=journal)
    return citation
