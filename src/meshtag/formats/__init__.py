"""Reading citations from files, and writing them back with their headings."""

import gzip
from collections.abc import Iterator
from os import PathLike

import msgspec

from meshtag.citation import Citation


def read(path: str | PathLike[str]) -> Iterator[Citation]:
    """The citations of a corpus file."""
    decoder = msgspec.json.Decoder(Citation)
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rb") as lines:
        yield from map(decoder.decode, lines)
