"""MeSH as tables: JSON Lines of records, and tables of changes, places, concepts, terms and journals."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from meshtag.errors import InputError
from meshtag.mesh.changes import Change
from meshtag.mesh.concepts import CLASSES, CONCEPT_UI, Concept
from meshtag.mesh.opening import text_of, year_in
from meshtag.mesh.release import Release
from meshtag.mesh.tree import POSITION, class_at
from meshtag.mesh.vocabulary import Descriptor, Extras, Journal

Record = TypeVar("Record", Descriptor, Extras)

_DESCRIPTOR_UI = re.compile(r"D[0-9]{6}([0-9]{3})?")
_UI = "ui|descriptorui"
_CLASSES = {key: number for number, name in CLASSES.items() for key in (name, str(number))}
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
    rows = _rows(path, "ui", "kind")
    _, header = next(rows, (0, []))
    years = sorted(int(cell[4:]) for cell in header if re.fullmatch(r"name\d{4}", cell))
    if len(years) != 2 or not {"ui", "kind"} <= set(header):
        raise InputError(path, "a table of changes needs the columns ui, name_YEAR, name_YEAR and kind")
    changes = []
    for number, cells in rows:
        row = dict(zip(header, cells, strict=False))
        ui, old, new, kind = (row.get(c, "") for c in ("ui", *(f"name{y}" for y in years), "kind"))
        if kind.lower() not in _KINDS:
            raise InputError(path, f"truncated, or the kind {kind!r} is not new, renamed or deleted", number)
        kind = _KINDS[kind.lower()]
        if not _DESCRIPTOR_UI.fullmatch(ui.upper()) or not (new or kind == "deleted"):
            raise InputError(path, f"a {kind} descriptor needs a UI and a name", number)
        changes.append(Change(kind, ui.upper(), old, new))
    return years[0], years[1], changes


def read_places(path: Path) -> Release:
    """Read a table of descriptors' UIs, names and tree numbers."""
    records: dict[str, Descriptor] = {}
    for number, (ui, name, joined) in _columns(path, _UI, "name|mesh|descriptorname", "treenumbers"):
        ui, positions = ui.upper(), _codes(joined)
        if not (_DESCRIPTOR_UI.fullmatch(ui) and name and all(map(POSITION.fullmatch, positions))):
            raise InputError(path, "truncated or damaged: a row needs a UI, a name and tree numbers", number)
        positions = tuple(dict.fromkeys(records[ui].tree_numbers + positions)) if ui in records else positions
        records[ui] = Descriptor(ui, name, positions, descriptor_class=class_at(positions))
    if not records:
        raise InputError(path, "holds no descriptors")
    return Release(list(records.values()), year_in(path.name), places_only=True)


def read_concept_table(path: Path) -> Release:
    """Read a table of supplementary concepts. The release has no descriptors."""
    concepts: dict[str, Concept] = {}
    rows = _columns(path, "ui", "name", "headingmappedto", optional=("synonyms", "class"))
    for number, (ui, name, mapped, synonyms, kind) in rows:
        ui, mapped_to = ui.upper(), _codes(mapped)
        if not (CONCEPT_UI.fullmatch(ui) and name and all(map(_DESCRIPTOR_UI.fullmatch, mapped_to))):
            cause = "truncated or damaged: a concept needs a UI, a name and the UIs of its descriptors"
            raise InputError(path, cause, number)
        if ui in concepts:
            raise InputError(path, f"{ui} has two records", number)
        if kind and kind.lower() not in _CLASSES:
            raise InputError(path, f"the class {kind!r} is none of {', '.join(CLASSES.values())}", number)
        concepts[ui] = Concept(ui, name, _items(synonyms, "|"), mapped_to, _CLASSES.get(kind.lower()))
    if not concepts:
        raise InputError(path, "holds no supplementary concepts")
    return Release([], year_in(path.name), concepts=list(concepts.values()))


def read_lists(path: Path, column: str) -> dict[str, tuple[str, ...]]:
    """The distinct values of a column, by UI."""
    lists: dict[str, dict[str, None]] = defaultdict(dict)
    for _, (ui, value) in _columns(path, _UI, column):
        if value:
            lists[ui.upper()][value] = None
    return {ui: tuple(values) for ui, values in lists.items()}


def read_journals(path: Path) -> list[Journal]:
    """Read rows of NLM's catalogue, in which headings look like `HIV Infections/therapy*; Genomics`."""
    rows = _columns(path, "medlineta", "title", optional=("broadsubjectterms", "mesh"))
    return [
        Journal(short, title.rstrip("."), _items(subjects, "|"), _items(re.sub(r"/[^;]*|\*", "", mesh), ";"))
        for _, (short, title, subjects, mesh) in rows
    ]


def _items(cell: str, separator: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split(separator))))) if cell else ()


def _codes(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s,;|*]+", cell.upper())))


def _columns(path: Path, *needed: str, optional: tuple[str, ...] = ()) -> Iterator[tuple[int, list[str]]]:
    """The cells of some columns, with their line numbers. Bars part the names that a column may have."""
    rows = _rows(path, *needed)
    _, header = next(rows, (0, []))
    if not header:
        raise InputError(path, f"needs the columns {', '.join(n.partition('|')[0] for n in needed)}")
    places = [
        next((header.index(name) for name in names.split("|") if name in header), -1)
        for names in (*needed, *optional)
    ]
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(path, f"a row has more cells than the header's {len(header)}", number)
        cells += [""] * (len(header) + 1 - len(cells))
        yield number, [cells[place] for place in places]


def _rows(path: Path, *needed: str) -> Iterator[tuple[int, list[str]]]:
    """The header, in lower-case letters and digits, and the rows below it, with their line numbers.

    The header is the first line that names the needed columns, and shows the separator.
    """
    lines = io.StringIO(text_of(path)).readlines()
    for start, line in enumerate(lines[:100]):
        separator = max("\t,;|", key=line.count)
        header = [re.sub(r"[\W_]", "", cell.lower()) for cell in line.split(separator)]
        if all(set(names.split("|")) & set(header) for names in needed):
            yield start + 1, header
            yield from _body(path, lines, start + 1, separator)
            return


def _body(path: Path, lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows from `lines[start]` on, each with the number of its first line."""
    rows_in = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, first = rows_in(lines[start:]), start
    try:
        for row in reader:
            end = start + reader.line_num
            # A stray quote would take the rows below it into its cell.
            if end - first > 1 or lines[first].count('"') % 2:
                list(rows_in(lines[first:end], strict=True))
            if any(cells := [" ".join(cell.split()) for cell in row]):
                yield first + 1, cells
            first = end
    except csv.Error as error:
        is_quoted = '"' in lines[first]
        cause = 'a quote (") opens a cell here and is not closed' if is_quoted else f"damaged: {error}"
        raise InputError(path, cause, first + 1) from error
