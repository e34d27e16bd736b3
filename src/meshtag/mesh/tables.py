"""MeSH as tables: JSON Lines of records, and a list of the changes between two years."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from meshtag.errors import InputError
from meshtag.mesh.changes import Change
from meshtag.mesh.opening import text_of
from meshtag.mesh.vocabulary import Descriptor, Extras

Record = TypeVar("Record", Descriptor, Extras)

_KINDS = {"new": "new", "renamed": "renamed", "deleted": "deleted", "gone": "deleted"}


def read_lines(path: Path, kind: type[Record]) -> dict[str, Record]:
    """The records of a JSON Lines file, by UI."""
    decoder = msgspec.json.Decoder(kind, strict=False)
    records: dict[str, Record] = {}
    for number, line in enumerate(text_of(path).split("\n"), 1):
        if line.strip():
            try:
                record = decoder.decode(line)
            except msgspec.DecodeError as error:
                raise InputError(path, f"truncated, or not a MeSH record: {error}", number) from error
            if isinstance(record, Descriptor):
                record = msgspec.structs.replace(record, name=" ".join(record.name.split()))
                if not (record.ui and record.name):
                    raise InputError(path, "a record lacks its ui or name", number)
            if records.setdefault(record.ui, record) is not record:
                raise InputError(path, f"{record.ui} has two records", number)
    return records


def read_changes(path: Path) -> tuple[int, int, list[Change]]:
    """The two years and the rows of a table whose columns are ui, name_YEAR, name_YEAR and kind."""
    rows = _rows(path)
    _, header = next(rows, (0, []))
    header = [re.sub(r"[\s-]", "_", cell.lower()) for cell in header]
    years = sorted(int(cell[5:]) for cell in header if re.fullmatch(r"name_\d{4}", cell))
    if len(years) != 2 or not {"ui", "kind"} <= set(header):
        raise InputError(path, "a table of changes needs the columns ui, name_YEAR, name_YEAR and kind")
    changes = []
    for number, cells in rows:
        row = dict(zip(header, cells, strict=False))
        ui, old, new, kind = (row.get(c, "") for c in ("ui", *(f"name_{y}" for y in years), "kind"))
        if kind.lower() not in _KINDS:
            raise InputError(path, f"truncated, or the kind {kind!r} is not new, renamed or deleted", number)
        kind = _KINDS[kind.lower()]
        if not re.fullmatch(r"D\d{6}(\d{3})?", ui.upper()) or not (new or kind == "deleted"):
            raise InputError(path, f"a {kind} descriptor needs a UI and a name", number)
        changes.append(Change(kind, ui.upper(), old, new))
    return years[0], years[1], changes


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows from the header on, with their line numbers; the header shows the separator."""
    lines = io.StringIO(text_of(path)).readlines()
    for start, line in enumerate(lines):
        if {"ui", "kind"} <= set(re.findall(r"\w+", line.lower())):
            reader = csv.reader(lines[start:], delimiter=max("\t,;|", key=line.count), skipinitialspace=True)
            for row in reader:
                if any(cells := [" ".join(cell.split()) for cell in row]):
                    yield start + reader.line_num, cells
            return
