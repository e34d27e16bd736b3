"""Reading JSON Lines: the corpus's layout by a fast path, and objects of any other."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from meshtag.citation import Citation
from meshtag.formats import limits
from meshtag.formats.json.corpus import CorpusLine, corpus_citation
from meshtag.formats.json.counting import counted_citation
from meshtag.formats.json.results import without_results
from meshtag.formats.record import Found
from meshtag.formats.source import InputFile


def _has_known_headings(row: CorpusLine) -> bool:
    return not row.headings or any(heading.ui or heading.name for heading in row.headings)


def read(source: InputFile) -> Found:
    decode = msgspec.json.Decoder(CorpusLine).decode
    plain, is_first = not source.options.columns, True
    counting = source.options.counting
    for number, line in source.lines():
        if plain and counting and (brief := counted_citation(line, counting)):
            is_first = False
            yield number, brief
            continue
        try:
            row = decode(line) if plain else None
        except (msgspec.DecodeError, RecursionError):
            row = None
        if row and _has_known_headings(row) and not (row.headings and '"score"' in line):
            is_first = False
            yield number, corpus_citation(row, line if source.options.indexing else None)
        elif line.strip():
            for citation in _other_layout(source, number, line, is_first):
                is_first = False
                yield number, citation


def _other_layout(source: InputFile, number: int, line: str, is_first: bool) -> Iterator[Citation]:
    from meshtag.formats.json.objects import citations_in

    try:
        record = json.loads(line, strict=False, parse_constant=lambda _: None)  # data frames write NaN
    except RecursionError:
        source.skip(limits.TOO_DEEP, number)
    except ValueError as error:
        if source.ends_mid_line:
            raise source.truncated(number) from error
        source.skip(f"bad JSON: {str(error).replace(': line 1', ',').partition(' (char')[0]}", number)
    else:
        if _depth(record) > limits.NESTING:
            source.skip(limits.TOO_DEEP, number)
        elif row := None if source.options.columns else _as_corpus_line(record):
            yield corpus_citation(row, line)
        else:
            yield from citations_in(record, source, number, is_first=is_first, text=line)


def _as_corpus_line(record: Any) -> CorpusLine | None:
    """The record, if only our results or a NaN kept it from the fast path."""
    try:
        line = msgspec.json.encode(without_results(record) if isinstance(record, dict) else record)
        row = msgspec.json.decode(line, type=CorpusLine)
    except (msgspec.DecodeError, UnicodeError, OverflowError):
        return None
    return row if _has_known_headings(row) and not (row.headings and b'"score"' in line) else None


def _depth(value: Any) -> int:
    level, depth = [value], 0
    while level := [item for item in level if isinstance(item, dict | list)]:
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth
