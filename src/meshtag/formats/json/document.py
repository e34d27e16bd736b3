"""JSON documents: BioASQ's training and test sets, a list of records, or one record; and BioASQ's results."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import ijson
import msgspec

from meshtag.formats import limits
from meshtag.formats.json.objects import citations_in
from meshtag.formats.metadata import leave_out_details, pmid_in
from meshtag.formats.output import Output
from meshtag.formats.recognition import RECORD_LISTS
from meshtag.formats.record import Found, Results
from meshtag.formats.source import InputFile

# A string, which may run past the end of the text, or a constant outside any.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+(?:"|(?P<cut>\\?)\Z)|(?P<constant>NaN|-?Infinity)', re.DOTALL)
_CUT_CONSTANT = re.compile(r"(?:-|Na?|-?I[nfit]{0,6})?\Z")


def _with_nulls(chunks: Iterable[str]) -> Iterator[str]:
    """The text with null for NaN and Infinity, which Python's `json` writes and the parser rejects."""
    opening = held = ""  # what reopens a string that the last chunk ended in; its undecided last letters
    for chunk in chunks:
        text, parts, position = opening + held + chunk, [], len(opening)
        opening = ""
        for token in _TOKEN.finditer(text):
            if token["constant"]:
                parts += [text[position : token.start()], "null"]
                position = token.end()
            elif token["cut"] is not None:
                opening = f'"{token["cut"]}'
        cut = None if opening else _CUT_CONSTANT.search(text, max(position, len(text) - 8))
        held = cut[0] if cut else ""
        yield "".join([*parts, text[position : len(text) - len(held)]])
    yield held


def _events(source: InputFile) -> Iterator[tuple[int, str, Any]]:
    """The parser's events, each with its line. It is fed a line at a time to know that."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=False)
    line, silent = 1, 0
    try:
        for chunk in _with_nulls(source.chunks()):
            for piece in chunk.encode().splitlines(keepends=True):
                parser.send(piece)
                silent = 0 if events else silent + len(piece)
                source.check_size(silent, line)
                yield from ((line, event, value) for event, value in events)
                events.clear()
                line += piece.endswith(b"\n")
        parser.close()
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        said = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        if "premature EOF" in said or "Incomplete" in said:
            raise source.truncated(line) from error
        raise source.error(f"bad JSON: {said.splitlines()[0]}", line) from error


def _records(source: InputFile) -> Iterator[tuple[int, Any]]:
    """The items of the top list or of a known list in the top object; failing those, that object."""
    builder = ijson.ObjectBuilder()
    depth = record_depth = size = start = 0
    key, listed = None, False
    names: Any = None  # pandas's split layout lists the columns, then the rows as lists
    for line, event, value in _events(source):
        may_list_records = depth == 0 or (depth == 1 and key in RECORD_LISTS)
        if event == "start_array" and may_list_records and not record_depth:
            names = builder.value.get("columns") if depth else None
            depth = record_depth = depth + 1
            listed = True
            continue
        if depth == record_depth:
            if event == "end_array":
                depth, record_depth, builder = depth - 1, 0, ijson.ObjectBuilder()
                builder.event("start_map", None)  # for whatever follows the list in the top object
                continue
            builder, start, size, listed = ijson.ObjectBuilder(), line, 0, bool(depth)
        key = value if event == "map_key" else None
        depth += event.startswith("start_") - event.startswith("end_")
        size += len(value) if isinstance(value, str) else 1
        source.check_size(size, start)
        if depth > limits.NESTING:
            raise source.error(limits.TOO_DEEP, line)
        builder.event(event, value)
        if depth == record_depth and (depth or not listed):
            is_row = isinstance(names, list) and isinstance(builder.value, list)
            yield start, dict(zip(map(str, names), builder.value, strict=False)) if is_row else builder.value


def read(source: InputFile) -> Found:
    is_first = True
    for line, record in _records(source):
        for citation in citations_in(record, source, line, is_first=is_first):
            is_first = False
            yield line, citation


def write(results: Results, output: Output) -> None:
    """The `documents` of a submission to task A, which holds descriptors' UIs and nothing else."""
    output.write(b'{"documents": [')
    for number, (citation, headings) in enumerate(results):
        pmid = pmid_in(citation)
        leave_out_details(citation, output)
        document = {"pmid": int(pmid) if pmid else citation.id, "labels": [h.ui for h in headings]}
        output.write((b",\n" if number else b"\n") + msgspec.json.encode(document))
    output.write(b"\n]}\n")
