"""Where `meshtag index` puts its results."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from meshtag.citation import Citation, Headings
from meshtag.cli.index_input import DASH, warn
from meshtag.errors import OutputError, UsageError
from meshtag.files import check_unprotected, writing
from meshtag.formats import OUTPUTS, output_file, output_format
from meshtag.formats.reading import files_in
from meshtag.formats.record import format_of
from meshtag.formats.registry import suffix_of
from meshtag.formats.tables.long import FORMATS as LONG_FORMATS
from meshtag.progress import Progress

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary

_SAME_ENDING = {"pubmed-xml": ("marcxml", "oai-dc", "mods", "datacite-xml"), "bioasq": ("datacite-json",)}
# These inputs are also plain tables, for which the ending has a meaning of its own.
_ALSO_WANTED = (("csv", "dspace-csv"), ("bioasq", "csl-json"))


def long_format(format_name: str | None) -> str:
    if format_name not in (None, *LONG_FORMATS):
        raise UsageError(f"--long is a layout of {', '.join(LONG_FORMATS)}, not of {format_name}")
    return format_name or "csv"


def chosen_format(format_name: str | None, output: Path, long: bool = False) -> str:
    name = format_name or output_format(output)
    if name == "datacite" and suffix_of(output) in (".xml", ".json"):
        name = f"datacite-{suffix_of(output)[1:]}"
    if long:
        name = long_format(name if format_name or output.suffix else None)
    if name in ("xlsx", "parquet") and output == DASH and sys.stdout.isatty():
        kind = "a workbook" if name == "xlsx" else "Parquet"
        raise UsageError(f"{kind} cannot be shown in a terminal; give -o results.{name}")
    return name


def format_for_catalogue(name: str, citations: Iterator[Citation]) -> tuple[str, Iterator[Citation]]:
    """Given the format that an ending chose: the first record's own, if a catalogue's shares that ending."""
    first = list(islice(citations, 1))
    own = format_of(first[0]) if first else ""
    if own in _SAME_ENDING.get(name, ()):
        name = own
    elif (name, own) in _ALSO_WANTED:
        warn(f"writing {OUTPUTS[name].label}; to load the records back, give --format {own}")
    return name, chain(first, citations)


def protect_inputs(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse an output that is an input under any name, a file in an input folder, or write-protected."""
    if output != DASH and output.is_dir():
        raise OutputError(f"{output}: cannot be written: it is a folder")
    with suppress(OSError):  # an output that does not exist yet, or a stream that is no file
        target = os.fstat(sys.stdout.fileno()) if output == DASH else output.stat()
        for path in filter(None, inputs):
            for file in files_in(path) if path != DASH and path.is_dir() else [path]:
                if _is_file(file, target):
                    name = "on standard input" if file == DASH else file
                    raise UsageError(f"the output would overwrite the input {name}; choose another name")
    if output != DASH:
        check_unprotected(output)


def _is_file(path: Path, other: os.stat_result) -> bool:
    with suppress(OSError):
        found = os.fstat(sys.stdin.fileno()) if path == DASH else path.stat()
        return stat.S_ISREG(found.st_mode) and os.path.samestat(found, other)
    return False


@contextmanager
def destination(output: Path) -> Iterator[BinaryIO]:
    """Standard output, or a file that takes the place of `output` only if all goes well."""
    if output != DASH:
        with output_file(output) as stream:
            yield stream
        return
    with writing(Path("standard output")):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


def with_progress(
    results: Iterable[tuple[Citation, Headings]], output: Path
) -> Iterable[tuple[Citation, Headings]]:
    """Count records on the terminal, unless the results themselves appear there."""
    if sys.stderr.isatty() and output != DASH:
        return Progress(visible=True).track(results, "indexing")
    return results


def write_query(
    results: Iterable[tuple[Citation, Headings]], vocabulary: "Vocabulary", stream: BinaryIO
) -> None:
    from meshtag.cli.search_output import drafted
    from meshtag.search.seeds import SeedSet, seeds_of
    from meshtag.search.thesaurus import Thesaurus

    thesaurus = Thesaurus(vocabulary)
    stream.write(drafted(SeedSet(seeds_of(results, thesaurus), thesaurus)))
