"""What a program may hand to the indexer as one record: a `Citation`, a text or a mapping."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.errors import UsageError
from meshtag.formats.cleaning import year_in
from meshtag.formats.plain import from_text
from meshtag.formats.tables.columns import TEXT_ROLES, cell_text, layout_of

Record: TypeAlias = Citation | str | Mapping[Any, Any] | None


def is_missing(value: object) -> bool:
    """Whether it is what a table holds for no value: None, NaN, or pandas's NA or NaT."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    pandas = sys.modules.get("pandas")
    return value is None or any(value is getattr(pandas, name, None) for name in ("NA", "NaT"))


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if not is_missing(value):
        raise UsageError(f"a title or abstract must be a str, not {type(value).__name__}")
    return ""


def year_of(value: object) -> int | None:
    """The year in a number, a date or a text, as in a file's column of years."""
    return None if is_missing(value) else year_in(str(value))


def is_frame(value: object) -> bool:
    return hasattr(value, "columns")


def joined(texts: Iterable[str]) -> str:
    """The text of several columns as one abstract."""
    return " ".join(dict.fromkeys(filter(None, texts)))


def _from_mapping(record: Mapping[Any, Any]) -> Citation:
    """Its keys mean what the columns of a table do."""
    keys, values = tuple(map(str, record)), list(record.values())
    layout = layout_of(keys)
    if not any(role in layout for role in TEXT_ROLES):
        raise UsageError(f"a record needs the key title, abstract or text; this one has {list(keys[:20])}")

    def first(role: str) -> str:
        return next(filter(None, (text_of(values[place]) for place in layout.get(role, ()))), "")

    title, abstract = first("title"), first("abstract")
    if not abstract and (text := first("text")):
        whole = Citation(title=title, abstract=text) if title else from_text(text)
        title, abstract = whole.title, whole.abstract
    abstract = joined([abstract, *(text_of(values[place]) for place in layout.get("more_text", ()))])
    ids = (values[place] for role in ("id", "pmid", "doi", "accession") for place in layout.get(role, ()))
    identifier = next((cell_text(value) for value in ids if not is_missing(value)), None)
    return Citation(id=identifier, title=title, abstract=abstract)


def _checked(record: Citation) -> Citation:
    """`Citation` checks no types, and a program may have filled it from a data frame's cells."""
    title, abstract = text_of(record.title), text_of(record.abstract)
    if title is not record.title or abstract is not record.abstract:
        record = replace(record, title=title, abstract=abstract)
    if not isinstance(record.journal, str | None):
        record = replace(record, journal=None if is_missing(record.journal) else str(record.journal))
    return record if isinstance(record.year, int | None) else replace(record, year=year_of(record.year))


def as_citation(record: object) -> Citation:
    if isinstance(record, Citation):
        return _checked(record)
    if isinstance(record, Mapping):
        return _from_mapping(record)
    if isinstance(record, str) or is_missing(record):
        return from_text(text_of(record))
    raise UsageError(f"a record must be a Citation, a str or a mapping, not {type(record).__name__}")


def as_citations(records: Iterable[Record]) -> Iterator[Citation]:
    """Refuses at once a whole argument whose items would be letters or the names of columns."""
    if isinstance(records, str | bytes | PathLike):
        raise UsageError("index takes citations: give it meshtag.read(path), or use suggest for a text")
    if is_frame(records):
        raise UsageError("index takes records one by one; use index_frame for a data frame")
    if isinstance(records, Mapping | Citation):
        raise UsageError("index takes many records; put a single one in a list")
    return map(as_citation, records)
