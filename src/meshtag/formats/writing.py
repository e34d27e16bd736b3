"""From citations and their headings to a stream or a file."""

import gzip
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from meshtag.citation import Citation
from meshtag.files import atomic_file
from meshtag.formats.json.lines import corpus_line
from meshtag.formats.output import Output
from meshtag.formats.record import Results
from meshtag.formats.registry import writer

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary


def write(results: Results, stream: BinaryIO, format: str, *, vocabulary: "Vocabulary | None" = None) -> None:
    """Write (citation, headings) pairs in one of `OUTPUTS`, whatever format they were read from.

    `vocabulary`, by default the bundled one, completes headings that have only a name or only a UI.
    """
    writer(format)(results, Output(stream, vocabulary))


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
