"""Opening a MeSH file, plain or gzipped, and telling what it holds."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path

from meshtag.errors import InputError


class Kind(Enum):
    """Each value is the pattern by which the start of such a file is known."""

    CONCEPTS = rb"<.*\bSupplementalRecord"
    DESCRIPTORS = rb"<.*\bDescriptorRecord"
    QUALIFIERS = rb"<.*\bQualifierRecord"
    STORED = rb'\{"format_version"'
    LINES = rb"\{"
    TREE = rb"[^\n<]+;\s*[A-Z]\d\d\b"
    CHANGES = rb"(?i)([^<]*\n)?(?=[^\n]*\bui\b)[^\n]*\bkind\b"
    TREE_TABLE = rb"(?i)[^<]*\btree[ _-]?numbers\b"
    CONCEPT_TABLE = rb"(?i)[^<]*\bheading[ _-]?mapped[ _-]?to\b"


_REFUSED = {
    rb"$": "the file is empty",
    rb"(?i)<.*(<|doctype )html|<html": "an HTML page, not a MeSH file (NLM sends one for a missing file)",
    rb"PK\x03\x04": "a ZIP archive; unpack it first",
    rb"\*NEWRECORD": "ASCII MeSH, which NLM has discontinued; use descYEAR.xml",
    rb"\xff\xfe|\xfe\xff": "saved as UTF-16; save it as UTF-8",
}


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    """The file's content. A failure to read it inside the block is reported by the file's name."""
    try:
        with path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream
    except EOFError as error:
        raise InputError(path, "truncated: the compressed data ends early") from error
    except (zlib.error, gzip.BadGzipFile) as error:
        raise InputError(path, f"damaged: {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error


def text_of(path: Path) -> str:
    """With a line feed for every kind of line end."""
    with opened(path) as stream:
        content = stream.read().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(path, "not UTF-8 text; save it as UTF-8", line) from error


def kind_of(path: Path) -> Kind:
    with opened(path) as stream:
        start = stream.read(2048).removeprefix(codecs.BOM_UTF8).lstrip()
    for pattern, cause in _REFUSED.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(path, cause)
    for kind in Kind:
        if re.match(kind.value, start, re.DOTALL):
            return kind
    raise InputError(path, "not a MeSH descriptor, qualifier or tree file, or truncated at its very start")


def year_in(name: str) -> int | None:
    """The last four-digit year in a file's name."""
    years = re.findall(r"(?<!\d)(?:19[6-9]|20\d)\d(?!\d)", name)
    return int(years[-1]) if years else None
