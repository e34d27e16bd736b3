"""JSON Lines: the corpus format, objects of other layouts, and our results."""

import json
from typing import Any

import msgspec

from meshtag.citation import AssignedHeading, Citation, Heading
from meshtag.formats import limits
from meshtag.formats.cleaning import is_absent
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Results
from meshtag.formats.source import InputFile

_encode = msgspec.json.Encoder().encode


class _CorpusLine(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    id: str | int | None = None
    title: str | None = None
    abstract: str | None = None
    journal: str | None = None
    year: int | None = None
    source: str | None = None
    indexing_method: str | None = None
    publication_types: tuple[str, ...] | None = None
    headings: tuple[AssignedHeading, ...] = ()


def _text(text: str | None) -> str:
    return "" if text is None or is_absent(text) else text


def read(source: InputFile) -> Found:
    """A line in the corpus's layout takes a fast path, and its text stays exactly as it is."""
    decode = msgspec.json.Decoder(_CorpusLine).decode
    plain, is_first = not source.options.columns, True
    for number, line in source.lines():
        try:
            row = decode(line) if plain else None
        except (msgspec.DecodeError, RecursionError):
            row = None
        citation: Citation | None
        if row and not (
            row.headings and ('"score"' in line or not any(h.ui or h.name for h in row.headings))
        ):
            citation = Citation(
                id=None if row.id is None else str(row.id),
                title=_text(row.title),
                abstract=_text(row.abstract),
                journal=row.journal,
                year=row.year,
                source=row.source,
                indexing_method=row.indexing_method,
                publication_types=row.publication_types,
                headings=row.headings,
            )
        else:
            citation = _other_layout(source, number, line, is_first) if line.strip() else None
        if citation is not None:
            is_first = False
            yield number, citation


def _other_layout(source: InputFile, number: int, line: str, is_first: bool) -> Citation | None:
    from meshtag.formats.json.objects import citation_in

    try:
        record = json.loads(line, strict=False)  # unlike msgspec, it takes the NaN that data frames write
    except RecursionError:
        source.skip(limits.TOO_DEEP, number)
    except ValueError as error:
        if source.ends_mid_line:
            raise source.truncated(number) from error
        source.skip(f"bad JSON: {str(error).replace(': line 1', ',').partition(' (char')[0]}", number)
    else:
        if _depth(record) <= limits.NESTING:
            return citation_in(record, source, number, is_first=is_first)
        source.skip(limits.TOO_DEEP, number)
    return None


def _depth(value: Any) -> int:
    level, depth = [value], 0
    while level := [item for item in level if isinstance(item, dict | list)]:
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth


class _Result(msgspec.Struct, gc=False):
    id: str | None
    title: str
    abstract: str | msgspec.UnsetType  # only beside evidence, whose offsets point into it
    headings: list[Heading]
    publication_types: list[str]
    mesh_year: int | None


def write(results: Results, output: Output) -> None:
    for citation, headings in results:
        explained = any(heading.evidence is not None for heading in headings)
        abstract = citation.abstract if explained else msgspec.UNSET
        types, year = headings.publication_types, headings.mesh_year
        line = _encode(_Result(citation.id, citation.title, abstract, headings, types, year))
        # Inside a JSON string a quote is escaped, so this can match nothing but the key.
        output.write(line.replace(b',"evidence":null', b"") + b"\n")


def corpus_line(citation: Citation) -> bytes:
    """The citation as one line of a corpus."""
    row = msgspec.structs.asdict(citation)
    del row["original"]
    for key in ("indexing_method", "supplementary"):
        if row[key] is None:
            del row[key]
    return _encode(row) + b"\n"
