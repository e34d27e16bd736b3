"""From a path, a folder or a stream to citations."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from io import TextIOBase
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeAlias

from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.errors import InputError, UsageError
from meshtag.formats import limits
from meshtag.formats.recognition import recognise
from meshtag.formats.record import original_in, text_used
from meshtag.formats.registry import FORMATS, reader
from meshtag.formats.source import InputFile, OnError, ReadOptions
from meshtag.formats.tables.annif import subjects_in
from meshtag.formats.tables.columns import no_title_warning

Input: TypeAlias = str | PathLike[str] | BinaryIO
_MOST_WAITING = 1000
_DOCUMENT_ENDINGS = (".pdf", ".docx", ".docm", ".txt", ".text", ".md")
_ALL_EMPTY = (
    "was read as {}, but no record has a title or an abstract; it may be in another format "
    "(--input-format), or have its text under other names (--title-column, --abstract-column)"
)


class Located(NamedTuple):
    file: str
    line: int | None
    citation: Citation


def read(
    path: Input,
    *,
    format: str | None = None,
    encoding: str | None = None,
    title_column: str | None = None,
    abstract_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
    name: str | None = None,
    on_error: OnError | None = None,
    on_warning: Callable[[str], None] | None = None,
    indexing: bool = False,
) -> Iterator[Citation]:
    """The citations in a file, a folder of files or a binary stream, one at a time.

    The format is recognised from the content. `name` is what messages call a stream. A record that
    cannot be read goes to `on_error` and is skipped; without `on_error` its `InputError` is raised, as
    that for a fault of the whole file always is. `on_warning` hears of doubts, such as an unread sheet.

    `indexing` says that the records are to be indexed and written back. A corpus's lines are then kept as
    they came, and records that have headings but no text count as empty.
    """
    if isinstance(path, TextIOBase):
        raise UsageError('read takes a path or a binary stream: open the file with "rb"')
    if not (isinstance(path, str | PathLike) or hasattr(path, "read")):
        raise UsageError(f"read takes one path or a binary stream, not {type(path).__name__}")
    abstracts = abstract_column if isinstance(abstract_column, str | None) else tuple(abstract_column)
    options = ReadOptions(format, encoding, title_column, abstracts, id_column, indexing, on_warning)
    return (record.citation for record in read_located(path, options, name, on_error))


def read_located(
    path: Input, options: ReadOptions, name: str | None, on_error: OnError | None
) -> Iterator[Located]:
    """As `read`, with the place of each citation."""
    if options.format is not None:
        reader(options.format)
    if isinstance(path, str | PathLike) and os.path.isdir(path):  # noqa: PTH112 (Path("") is a folder)
        return _folder(Path(path), options, on_error)
    return _file(path, options, name, on_error)


@contextmanager
def opened(
    path: Input, options: ReadOptions, name: str | None, on_error: OnError | None
) -> Iterator[InputFile]:
    if not isinstance(path, str | PathLike):
        yield InputFile(path, name or "the input", options, on_error)
        return
    try:
        stream = Path(path).open("rb")  # noqa: SIM115 (only a failure to open is reported here)
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror or error}") from error
    with stream:
        yield InputFile(stream, name or os.fspath(path), options, on_error)


def _file(path: Input, options: ReadOptions, name: str | None, on_error: OnError | None) -> Iterator[Located]:
    with opened(path, options, name, on_error) as source:
        if not source.start:
            raise source.error("is empty")
        format = options.format or recognise(source)
        any_read = any_content = False
        empty: list[Located] = []  # the first records wait, so that a file of only such yields nothing
        for line, citation in reader(format)(source):
            if len(citation.title) + len(citation.abstract) > limits.TEXT:
                source.skip(f"a record's text is over the limit of {limits.TEXT:,} characters", line)
                continue
            if not any_read and (doubt := _no_title_column(citation, options)):
                source.warn(doubt)
            any_read = True
            any_content = any_content or _has_content(citation, options)
            empty.append(Located(source.name, line, citation))
            if any_content or len(empty) > _MOST_WAITING:
                yield from empty
                empty.clear()
        if not any_read:
            raise source.error("holds no readable record" if source.skipped else "holds no records")
        if not any_content:
            raise source.error(_ALL_EMPTY.format(FORMATS[format].label))


def _no_title_column(citation: Citation, options: ReadOptions) -> str | None:
    original = None if citation.title else original_in("csv", citation)
    return no_title_warning(original.columns, options) if original and original.columns else None


def _has_content(citation: Citation, options: ReadOptions) -> bool:
    return bool(
        options.counting
        or citation.title
        or citation.abstract
        or (citation.headings and not options.indexing)
    )


def files_in(folder: Path) -> Iterator[Path]:
    """The files in and below a folder, by name, without hidden files and the lock files of Office."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(folder, f"cannot be read: {error.strerror or error}") from error
    for path in paths:
        if path.name.startswith((".", "~$")) or path.name.lower() in ("thumbs.db", "desktop.ini"):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from files_in(path)


def _subject_file(text: Path, options: ReadOptions) -> Path | None:
    """The file in which Annif keeps the subjects of a plain text."""
    candidates = [text.with_suffix(suffix) for suffix in (".tsv", ".key")] if text.suffix == ".txt" else []
    found = next(filter(Path.is_file, candidates), None)
    if found:  # `search.txt` and `search.tsv` may as well be two exports
        with suppress(InputError), opened(text, options, None, None) as source:
            return found if (options.format or recognise(source)) == "text" else None
    return found


def _folder(folder: Path, options: ReadOptions, on_error: OnError | None) -> Iterator[Located]:
    any_read = False
    paths = list(files_in(folder))
    subject_files = {path: found for path in paths if (found := _subject_file(path, options))}
    beside_texts = {*subject_files.values(), *(path.with_suffix(".key") for path in subject_files)}
    namesakes = Counter(path.stem for path in paths if path.suffix.lower() in _DOCUMENT_ENDINGS)
    for path in paths:
        if path in beside_texts:
            continue
        try:
            for file, line, citation in _file(path, options, None, on_error):
                if path in subject_files:
                    with opened(subject_files[path], options, None, None) as subjects:
                        citation = replace(citation, headings=subjects_in(subjects))
                if namesakes[path.stem] > 1 and text_used(citation):  # a catalogue would merge them
                    below = path.relative_to(folder).as_posix()
                    citation = replace(citation, id=below.encode(errors="replace").decode())
                any_read = True
                yield Located(file, line, citation)
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
    if not any_read:
        raise InputError(folder, "holds no readable record")
