"""Where `meshtag index` gets its citations, and the count that it keeps of them."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import click

from meshtag.citation import Citation, Headings
from meshtag.errors import InputError, MeshtagError, OutputError, UsageError
from meshtag.formats import from_text, limits, read
from meshtag.formats.cleaning import printable
from meshtag.formats.plain import STANDARD_INPUT
from meshtag.formats.registry import suffix_of

DASH = Path("-")


@dataclass
class Tally:
    indexed: int = 0
    without_headings: int = 0
    skipped: int = 0
    warnings: Counter[str] = field(default_factory=Counter)  # records, by each warning that they have

    def skip(self, error: MeshtagError) -> None:
        self.skipped += 1
        click.echo(f"meshtag: skipped {printable(str(error))}", err=True)

    def refuse(self, error: OutputError) -> None:
        """Count a record that was indexed, but that the output cannot hold."""
        self.indexed -= 1
        self.skip(error)

    def count(self, results: Iterable[tuple[Citation, Headings]]) -> Iterator[tuple[Citation, Headings]]:
        for result in results:
            self.indexed += 1
            self.without_headings += not result[1]
            if result[1].warnings:
                self.warnings.update(result[1].warnings)
            yield result

    def __str__(self) -> str:
        total = self.indexed + self.skipped
        empty = f" ({self.without_headings:,} with no headings)" if self.without_headings else ""
        records = "record" if total == 1 else "records"
        warned = ", ".join(f"{count:,} {code}" for code, count in sorted(self.warnings.items()))
        counts = f"{total:,} {records} read, {self.indexed:,} indexed{empty}, {self.skipped:,} skipped"
        return f"{counts}; warnings: {warned}" if warned else counts


def warn(message: str) -> None:
    click.echo(f"warning: {printable(message)}", err=True)


def typed_citation(text: str | None, title: str | None, abstract: str | None) -> Citation | None:
    """The record given on the command line, if there is one."""
    given = [value for value in (text, title, abstract) if value is not None]
    if text is not None and len(given) > 1:
        raise UsageError("give either --text, or --title and --abstract")
    if sum(map(len, given)) > limits.TEXT:
        raise UsageError(f"the text is over the limit of {limits.TEXT:,} characters")
    # Bytes that the locale cannot decode arrive as surrogates, which no output can hold.
    text, title, abstract = (
        (value or "").encode(errors="surrogateescape").decode(errors="replace")
        for value in (text, title, abstract)
    )
    if not given:
        return None
    return from_text(text) if text else Citation(title=title, abstract=abstract)


def check_files(files: Sequence[Path]) -> None:
    if files.count(DASH) > 1:
        raise UsageError("standard input (-) can be read only once")
    for path in files:
        if path != DASH and not path.exists():
            raise InputError(path, "no such file or folder")


def file_citations(files: Sequence[Path], reading: Mapping[str, Any], tally: Tally) -> Iterator[Citation]:
    """The records of all the files. A missing file is reported before any is read."""
    check_files(files)
    reading = {**reading, "on_error": tally.skip, "on_warning": warn, "indexing": True}

    def records(path: Path) -> Iterator[Citation]:
        try:
            yield from (
                read(sys.stdin.buffer, name=STANDARD_INPUT, **reading)
                if path == DASH
                else read(path, **reading)
            )
        except InputError as error:
            if len(files) == 1 or suffix_of(path) not in (".pdf", ".docx"):
                raise
            tally.skip(error)  # a document is one record, so `*.pdf` goes on as a folder does

    return chain.from_iterable(map(records, files))


def started(citations: Iterator[Citation]) -> Iterator[Citation]:
    """The same citations, with the first read already: a bad file need not wait for the model to load."""
    first = next(citations, None)
    return citations if first is None else chain([first], citations)
