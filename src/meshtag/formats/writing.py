"""From citations and their headings to a stream or a file."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from meshtag.citation import Citation
from meshtag.errors import OutputError
from meshtag.files import atomic_file
from meshtag.formats.cleaning import one_line
from meshtag.formats.json.corpus import corpus_line
from meshtag.formats.output import Output
from meshtag.formats.record import Results
from meshtag.formats.registry import INPUTS, writer
from meshtag.formats.revision import as_reviewed

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary


_MOST_NAMES = 200


def write(
    results: Results,
    stream: BinaryIO,
    format: str,
    *,
    vocabulary: "Vocabulary | None" = None,
    reviewed: bool = False,
    long: bool = False,
    warn: Callable[[str], None] | None = None,
    on_error: Callable[[OutputError], None] | None = None,
) -> None:
    """Write (citation, headings) pairs in one of `OUTPUTS`, whatever format they were read from.

    `vocabulary`, by default the bundled one, completes headings that have only a name or only a UI. With
    `reviewed`, each `Headings` is the complete list that a person chose, the record's own labels included.
    `warn` gets one sentence if the format had no place for parts of the input. `long` gives a table a row for
    each record and heading. A record that the format cannot hold goes to `on_error` and is skipped; without
    `on_error` its `OutputError` is raised.
    """
    output = Output(stream, format, vocabulary, reviewed, long=long, on_error=on_error)
    if reviewed:
        results = ((as_reviewed(citation, final), final) for citation, final in results)
    writer(format)(results, output)
    if warn and output.left_out and format in INPUTS:  # a report for people is no conversion
        names = [one_line(name)[:80] for name in output.left_out]
        more = f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
        warn(f"left out of the {INPUTS[format].label} output: {'; '.join(names[:_MOST_NAMES])}{more}")


@contextmanager
def output_file(path: Path) -> Iterator[BinaryIO]:
    """A stream that replaces `path` only on success, gzipped if the name ends in `.gz`."""
    with atomic_file(path) as stream:
        if path.suffix.lower() != ".gz":
            yield stream
            return
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream, mtime=0) as packed:
            yield cast(BinaryIO, packed)


def write_corpus(citations: Iterable[Citation], path: str | PathLike[str]) -> int:
    """Write a corpus file and return the number of records."""
    with output_file(Path(path)) as stream:
        return sum(1 for citation in citations if stream.write(corpus_line(citation)))
