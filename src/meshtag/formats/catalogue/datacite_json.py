"""DataCite's JSON: one record, a list, JSON Lines, or a reply of its REST API."""

from typing import Any

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.datacite import citation_in, described, mesh_subject, subject_item
from meshtag.formats.catalogue.json_records import read_records
from meshtag.formats.catalogue.json_writing import write_records
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Results, original_in
from meshtag.formats.source import InputFile


def _attributes(record: dict[str, Any]) -> dict[str, Any]:
    attributes = record.get("attributes")
    return attributes if isinstance(attributes, dict) else record


def read(source: InputFile) -> Found:
    return read_records(
        source, "datacite-json", lambda record, original: citation_in(_attributes(record), original)
    )


def write(results: Results, output: Output) -> None:
    editor = SubjectEditor(output, Places())

    def edit(record: dict[str, Any], citation: Citation, headings: Headings) -> None:
        attributes = _attributes(record)
        listed = attributes.get("subjects") or []
        items = listed if isinstance(listed, list) else [listed]
        found = ((mesh_subject(item), place) for place, item in enumerate(items) if isinstance(item, dict))
        gone, added = editor.changes(((s, place) for s, place in found if s), citation, headings)
        if gone or added:
            kept = [item for place, item in enumerate(items) if place not in gone]
            attributes["subjects"] = [*kept, *map(subject_item, added)]

    write_records(
        results,
        output,
        lambda citation: original_in("datacite-json", citation),
        lambda citation: described(citation, output),
        edit,
        stands_alone=True,
    )
