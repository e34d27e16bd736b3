"""Reading Parquet, through pyarrow."""

import datetime
import decimal
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from meshtag.errors import needs_extra
from meshtag.formats import limits
from meshtag.formats.json.objects import cell_of
from meshtag.formats.record import Cell, Found, Moment, Original
from meshtag.formats.source import InputFile
from meshtag.formats.tables.columns import fit, layout_of, mismatch, row_citation

with needs_extra("parquet"):
    import pyarrow
    import pyarrow.parquet

_BATCH = 1024  # rows


@dataclass(frozen=True)
class BatchRow:
    """Where a record stands among the rows that were read together, which keep their types."""

    batch: Any = field(compare=False)
    row: int


def _plain(value: Any) -> Any:
    """The value with only the types that JSON has."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, decimal.Decimal):
        return float(value) if decimal.Decimal(repr(float(value))) == value else str(value)
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _cell(value: Any) -> Cell:
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return value.isoformat()  # a workbook has no time zones
    if isinstance(value, datetime.date):
        return Moment(value.isoformat())
    return value if value is None or isinstance(value, str) else cell_of(_plain(value))


def _cells(column: Any) -> list[Cell]:
    if pyarrow.types.is_timestamp(column.type):  # Python has no nanoseconds
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return list(map(_cell, column.to_pylist()))


@contextmanager
def _guarded(source: InputFile) -> Iterator[None]:
    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(f"is a damaged or truncated Parquet file ({str(error)[:100]})") from error


def _batches(source: InputFile, table: Any) -> Iterator[tuple[Any, list[list[Cell]]]]:
    with _guarded(source):
        for batch in table.iter_batches(_BATCH, use_threads=False):
            yield batch, list(map(_cells, batch.columns))


def read(source: InputFile) -> Found:
    """The place that it gives for a record is the number of its row."""
    with tempfile.TemporaryFile() as content:
        content.writelines(source.blocks())  # the file is read from its end, so a stream will not do
        size = content.tell()
        with _guarded(source):
            table = pyarrow.parquet.ParquetFile(content, pre_buffer=False, buffer_size=1 << 20)
            columns = tuple(table.schema_arrow.names)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            expanded = sum(group.total_byte_size for group in groups)
        if fault := limits.expansion_fault(size, expanded, limits.GZIP_BYTES):
            raise source.error(fault)
        if not fit(columns, source.options):
            raise source.error(mismatch(columns, source.options))
        layout, number = layout_of(columns, source.options), 0
        for batch, by_column in _batches(source, table):
            for row, cells in enumerate(zip(*by_column, strict=True)):
                number += 1
                if any(cell not in (None, "") for cell in cells):
                    original = Original("csv", place=BatchRow(batch, row))
                    yield number, row_citation(columns, cells, layout, original)
