"""Writing Parquet. Columns that came from Parquet keep their types; others get those of their values."""

import datetime
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import Any

from meshtag.arrays import batched
from meshtag.citation import Citation, Headings
from meshtag.errors import needs_extra
from meshtag.formats.output import Output
from meshtag.formats.record import Cell, Moment, Results, original_in
from meshtag.formats.tables.columns import cell_text
from meshtag.formats.tables.parquet import BatchRow
from meshtag.formats.tables.table_writer import is_our_column, our_names, our_rows, table_of

with needs_extra("parquet"):
    import pyarrow
    import pyarrow.parquet

_ROWS = 4096
_OUR_TYPES = {
    "meshtag_record": pyarrow.int64(),
    "meshtag_score": pyarrow.float64(),
    "meshtag_major": pyarrow.bool_(),
    "meshtag_mesh_year": pyarrow.int64(),
}


def _array(name: str, cells: Sequence[Cell]) -> Any:
    if is_our_column(name):
        return pyarrow.array(cells, _OUR_TYPES.get(name, pyarrow.string()))
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds == {Moment}:
        moments = [datetime.datetime.fromisoformat(c.iso) if isinstance(c, Moment) else None for c in cells]
        return pyarrow.array(moments)
    is_exact = kinds == {int, float} and all(abs(cell) < 2**53 for cell in cells if isinstance(cell, int))
    if len(kinds) < 2 or is_exact:
        return pyarrow.array(cells)
    return pyarrow.array([None if cell is None else cell_text(cell) for cell in cells])


def _table(names: Sequence[str], arrays: list[Any]) -> Any:
    """Parquet's readers need a different name for each column."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return pyarrow.table(arrays, distinct)


def _arrays(names: Sequence[str], rows: list[list[Cell]]) -> list[Any]:
    return [_array(name, [row[place] for row in rows]) for place, name in enumerate(names)]


def _pieces(results: Results, output: Output) -> Iterator[Any]:
    """Tables of consecutive rows, whose columns may differ."""

    def place_of(result: tuple[Citation, Headings]) -> Any:
        original = original_in("csv", result[0])
        return original.place if original and not output.reviewed else None

    def batch_of(result: tuple[Citation, Headings]) -> int | None:
        return id(place.batch) if isinstance(place := place_of(result), BatchRow) else None

    numbers, is_empty = count(1), True
    for batch, run in groupby(results, batch_of):
        is_empty = False
        if batch is None:
            with table_of(run, output, numbers=numbers) as rows:
                names = list(map(cell_text, next(rows)))
                yield from (_table(names, _arrays(names, some)) for some in batched(rows, _ROWS))
            continue
        held = list(run)
        ours = [(place_of(r).row, row) for r in held for row in our_rows(next(numbers), r[1], output)]
        theirs = place_of(held[0]).batch
        kept = [place for place, name in enumerate(theirs.schema.names) if not is_our_column(name)]
        theirs = theirs.select(kept).take([row for row, _ in ours])
        added = _arrays(our_names(output), [cells for _, cells in ours])
        piece = _table([*theirs.schema.names, *our_names(output)], [*theirs.columns, *added])
        yield piece.replace_schema_metadata(theirs.schema.metadata)  # pandas keeps its index there
    if is_empty:
        yield _table(our_names(output), _arrays(our_names(output), []))


def _common_type(types: list[Any]) -> Any:
    schemas = [pyarrow.schema([("", kind)]) for kind in types]
    try:
        common = pyarrow.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pyarrow.ArrowException:
        return pyarrow.string()
    return pyarrow.string() if pyarrow.types.is_null(common) else common


def _as_type(column: Any, kind: Any) -> Any:
    try:
        return column.cast(kind, safe=False)
    except pyarrow.ArrowException:  # such as a list, in a column that another file has as text
        return pyarrow.array([None if value is None else str(value) for value in column.to_pylist()], kind)


def write(results: Results, output: Output) -> None:
    """The schema is known only after the last record, so the rows wait in a temporary file."""
    types: dict[str, dict[Any, None]] = {}
    sizes, metadata = [], []
    with tempfile.TemporaryFile() as waiting:
        for piece in _pieces(results, output):
            for field in piece.schema:
                types.setdefault(field.name, {})[field.type] = None
            metadata.append(piece.schema.metadata)
            content = pyarrow.BufferOutputStream()
            with pyarrow.ipc.new_stream(content, piece.schema) as stream:
                stream.write(piece)
            sizes.append(waiting.write(content.getvalue()))
        waiting.seek(0)
        schema = pyarrow.schema(
            [(name, _common_type(list(types[name]))) for name in sorted(types, key=is_our_column)],
            metadata[0] if metadata.count(metadata[0]) == len(metadata) else None,
        )
        with pyarrow.parquet.ParquetWriter(output.stream, schema) as writer:
            for size in sizes:
                piece = pyarrow.ipc.open_stream(waiting.read(size)).read_all()
                columns = [
                    _as_type(piece[field.name], field.type)
                    if field.name in piece.column_names
                    else pyarrow.nulls(len(piece), field.type)
                    for field in schema
                ]
                writer.write(pyarrow.table(columns, schema=schema))
