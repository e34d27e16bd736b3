"""A quick reading of the JSON lines whose headings are only to be counted."""

import msgspec

from meshtag.citation import AssignedHeading, Citation
from meshtag.formats.json.results import REVIEWED_KEY, json_values
from meshtag.formats.record import Original
from meshtag.formats.tables.columns import layout_of


class _Own(msgspec.Struct, gc=False):
    ui: str = ""
    name: str = ""
    score: None = None  # with one, it is a suggestion


class _Line(msgspec.Struct, gc=False):
    id: str | int | None
    title: str | None


_line = msgspec.json.Decoder(_Line).decode
_own = msgspec.json.Decoder(list[_Own]).decode


def is_result(values: dict[str, msgspec.Raw]) -> bool:
    return "headings" in values and "mesh_year" in values and "publication_types" in values


def counted_citation(line: str, counting: str) -> Citation | None:
    """The record with only its id, title and own headings; None if it has to be read in full."""
    try:
        record, values = _line(line), json_values(line)
        key = "original_headings" if is_result(values) else "headings"
        own = _own(values[key]) if counting == "own" and key in values else []
    except (ValueError, RecursionError):
        return None
    if REVIEWED_KEY in values or not (own or is_result(values)):
        return None
    if counting == "own" and not own:
        others = layout_of(tuple(name for name in values if name != "headings"))
        if "subjects" in values or others.keys() & {"mesh", "keywords"}:
            return None
    return Citation(
        id=None if record.id is None else str(record.id),
        title=record.title or "",
        headings=tuple([AssignedHeading(heading.ui, heading.name) for heading in own]),
        original=Original("jsonl", line, place=values),
    )
