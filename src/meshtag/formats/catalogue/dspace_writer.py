"""Writing DSpace's CSV. Its import refuses any column that is not a metadata field, so we add only one."""

import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Sequence

import msgspec

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.conversion import details_of
from meshtag.formats.catalogue.dspace import ACCEPTED, MESH_FIELD, NEW_ITEM, UNCERTAIN, field_of, subject_of
from meshtag.formats.catalogue.subjects import Subject
from meshtag.formats.cleaning import is_english
from meshtag.formats.metadata import author_text
from meshtag.formats.output import Output
from meshtag.formats.record import Original, Results, TableFile, original_in
from meshtag.formats.tables.columns import OUR_PREFIX, cell_text
from meshtag.formats.tables.delimited import guarded

_BREAKS = re.compile(r"([|:])(?=\1)")
Row = list[tuple[str, str]]  # each cell with its column's name


def _own(citation: Citation) -> Original | None:
    original = original_in("csv", citation)
    fields = (field_of(column)[0] for column in original.columns) if original and original.table else ()
    return original if any(field.startswith(("dc.", "dcterms.")) for field in fields) else None


def _converted(citation: Citation, output: Output) -> Row:
    """A new item, in fields that every DSpace has."""
    record = details_of(citation, output, no_place_for=("volume", "issue", "pages"))
    identifiers = [record.pmid and f"PMID: {record.pmid}", record.doi]
    values = {
        "dc.title": [record.title],
        "dc.contributor.author": list(map(author_text, record.authors)),
        "dc.date.issued": [record.year],
        "dc.description.abstract": [record.abstract],
        "dc.relation.ispartof": [record.journal],
        "dc.identifier": [record.other_id],
        "dc.identifier.issn": [record.issn],
        "dc.identifier.other": identifiers,
        "dc.identifier.uri": [record.url],
        "dc.language.iso": [record.language],
        "dc.type": record.types,
        "dc.subject": record.keywords,
    }
    # Two bars would start another value, and two colons an authority.
    cells = {
        name: "||".join(_BREAKS.sub(r"\1 ", text) for text in texts if text) for name, texts in values.items()
    }
    kept = ((name, guarded(cell)) for name, cell in cells.items() if cell or name == "dc.title")
    return [("id", NEW_ITEM), ("collection", ""), *kept]


def _value(subject: Subject) -> str:
    confidence = UNCERTAIN if subject.origin == "suggested" else ACCEPTED
    return f"{subject.label}::{subject.uri}::{confidence}" if subject.ui else subject.label


def _with_subjects(row: Row, citation: Citation, headings: Headings, editor: SubjectEditor) -> Row:
    """Ours go in the row's column for MeSH in English or no language, or else in a new one."""

    def is_ours(name: str) -> bool:
        return field_of(name)[0] == MESH_FIELD and (not field_of(name)[1] or is_english(field_of(name)[1]))

    if not any(is_ours(name) for name, _ in row):
        row = [*row, (MESH_FIELD, "")]
    values = {n: cell.split("||") for n, (name, cell) in enumerate(row) if field_of(name)[0] == MESH_FIELD}
    found = [(subject_of(v), (n, m)) for n, items in values.items() for m, v in enumerate(items) if v.strip()]
    gone, added = editor.changes(found, citation, headings)
    target = next(n for n, (name, _) in enumerate(row) if is_ours(name))
    for n, items in values.items():
        kept = [value for m, value in enumerate(items) if value and (n, m) not in gone]
        new = "||".join(map(_value, added)) if n == target else ""
        row[n] = row[n][0], "||".join(filter(None, [*kept, new if kept else guarded(new)]))
    return row


def write(results: Results, output: Output) -> None:
    """The header is known only after the last record, so the rows wait in a temporary file."""
    editor = SubjectEditor(output, Places())
    places: dict[tuple[str, int], int] = {}  # by name, and how often the row had that name before
    saved: TableFile | None = None
    with tempfile.TemporaryFile() as waiting:
        for citation, headings in results:
            if original := _own(citation):
                cells = zip(original.columns, map(cell_text, original.cells), strict=True)
                row = [(name, cell) for name, cell in cells if not name.startswith(OUR_PREFIX)]
            else:
                row = _converted(citation, output)
            saved = saved or (original and original.table) or TableFile()
            counts: Counter[str] = Counter()
            placed = {}
            for name, cell in _with_subjects(row, citation, headings, editor):
                counts[name] += 1
                placed[places.setdefault((name, counts[name]), len(places))] = cell
            waiting.write(msgspec.json.encode(placed) + b"\n")
        waiting.seek(0)
        saved = saved or TableFile()
        output.write(("\ufeff" * saved.has_byte_order_mark + saved.above).encode())
        _write_row([name for name, _ in places] or ["id", MESH_FIELD], saved, output)
        for line in waiting:
            placed = msgspec.json.decode(line, type=dict[int, str])
            _write_row([placed.get(place, "") for place in range(len(places))], saved, output)


def _write_row(cells: Sequence[str], saved: TableFile, output: Output) -> None:
    line = io.StringIO()
    csv.writer(line, delimiter=saved.separator or ",").writerow(cells)
    output.write(line.getvalue().encode())
