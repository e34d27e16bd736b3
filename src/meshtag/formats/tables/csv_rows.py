"""Cutting delimited text into rows. A row that keeps the rules of CSV stands; only others are repaired."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from meshtag.formats import limits
from meshtag.formats.source import InputFile

_MOST_PASSES = 20  # over a line, on average; each unclosed quote costs one over the lines that it took

csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD))


class CsvRows:
    """The rows below the header. A row with a broken quote costs its own line and no other."""

    def __init__(
        self, source: InputFile, lines: Iterator[tuple[int, str]], delimiter: str, width: int, is_spaced: bool
    ) -> None:
        self.source, self.lines, self.delimiter, self.width = source, lines, delimiter, width
        self.is_spaced = is_spaced  # whether a space after the delimiter belongs to it
        self.ahead: deque[tuple[int, str]] = deque()  # lines that were read, then put back
        self.taken: list[tuple[int, str]] = []  # the lines of the last row
        self._passes = 0
        end = re.escape(delimiter)
        self._quoted = re.compile(rf'(?<![^{end}])(?:"(?:[^"]|"")*+"(?![^{end}])|("[^"]*+"[^{end}]*+))')

    def _feed(self, first: str) -> Iterator[str]:
        yield f"{first}\n"
        size = len(first)
        while size < limits.RECORD and (
            line := self.ahead.popleft() if self.ahead else next(self.lines, None)
        ):
            self.taken.append(line)
            size += len(line[1]) + 1
            yield f"{line[1]}\n"

    def _put_back(self) -> None:
        self._passes += len(self.taken) - 1
        if self._passes > _MOST_PASSES * max(self.taken[-1][0], 1000):
            raise self.source.error('too many quotes (") are not closed', self.taken[0][0])
        self.ahead.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]

    def _standard(self, first: str, is_spaced: bool) -> list[str] | None:
        """The row that starts with this line, if it keeps the rules."""
        self._put_back()
        try:
            return next(
                csv.reader(
                    self._feed(first), delimiter=self.delimiter, skipinitialspace=is_spaced, strict=True
                )
            )
        except csv.Error:
            return None

    def _requoted(self, line: str) -> str:
        """The line with proper quotes around each cell that only begins with a quoted word."""
        return self._quoted.sub(
            lambda cell: '"{}"'.format(cell[1].replace('"', '""')) if cell[1] else cell[0], line
        )

    def _are_whole_rows(self, lines: Iterable[tuple[int, str]]) -> bool:
        rows = (
            re.split("\t" if self.delimiter == "\t" else f"[{self.delimiter}](?! )", text)
            for _, text in lines
        )
        return all(len(row) >= self.width and row[self.width :] in ([], [""]) for row in rows)

    def _row(self, number: int, line: str) -> list[str] | None:
        cells = self._standard(line, self.is_spaced)
        if self.delimiter == "\t" and '"' in line and self.width > 1:
            # Most tab-separated exports do not quote at all, and that reading is as valid.
            is_doubtful = cells is None or len(self.taken) > 1 or len(cells) < self.width
            if is_doubtful and self._are_whole_rows(self.taken[:1] if cells is None else self.taken):
                self._put_back()
                return line.split("\t")
        if cells is None and (requoted := self._requoted(line)) != line:
            return self._standard(requoted, self.is_spaced)
        if cells and any(cells[self.width :]) and f'{self.delimiter} "' in line:
            return self._standard(line, is_spaced=True)
        if cells and len(self.taken) > 1 and self.width > 2 and self._are_whole_rows(self.taken):
            last = self.taken[-1][0]
            self.source.warn(
                f"a quoted cell runs on to line {last}; if those lines are rows, a quote is stray", number
            )
        return cells

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        while first := self.ahead.popleft() if self.ahead else next(self.lines, None):
            self.taken = [first]
            if (cells := self._row(*first)) is not None:
                yield first[0], cells
                continue
            self.source.check_size(sum(len(text) + 1 for _, text in self.taken), first[0])
            self._put_back()
            if self.at_ragged_end():
                raise self.source.truncated(first[0])
            self.source.skip('a quote (") opens a cell here and is not closed', first[0])

    def at_ragged_end(self) -> bool:
        return self.source.ends_mid_line and not self.ahead
