"""Where a record stands in its file, for messages on its cells."""

from typing import NamedTuple

from meshtag.errors import InputError
from meshtag.formats.cleaning import one_line


class RowPlace(NamedTuple):
    file: str
    line: int | None
    record: int  # its number in the file

    def error(self, column: str, value: object, cause: str) -> InputError:
        shown = f"column {one_line(column)!r}: {one_line(str(value))[:60]!r} {cause}"
        return InputError(self.file, shown if self.line else f"record {self.record}, {shown}", self.line)
