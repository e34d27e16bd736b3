"""The route that exports reviewed records."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Annotated, BinaryIO
from urllib.parse import quote

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from meshtag.errors import UsageError, unknown
from meshtag.formats import OUTPUTS, corpus_line, write
from meshtag.mesh import Vocabulary
from meshtag.server.decided import final_headings, training_citation
from meshtag.server.guards import reviews_router
from meshtag.server.queue import LARGEST
from meshtag.server.services import Services
from meshtag.server.store import StoredRecord

router = reviews_router()

BLOCK = 1 << 16
BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
CORPUS = "corpus"
# These have one list of headings, which programs take for the ones that a person accepted.
ACCEPTED_ONLY = ("jsonl", "bioasq", CORPUS)
MOST_LEFT_OUT = 2000  # characters of the header, which must fit in a proxy's buffer


def labels() -> dict[str, str]:
    """The formats by name, with what a person calls each."""
    return {name: format.label for name, format in OUTPUTS.items()} | {CORPUS: "Training corpus"}


def suffix(format: str) -> str:
    return ".corpus.jsonl" if format == CORPUS else next(iter(OUTPUTS[format].suffixes), ".txt")


def media_type(format: str) -> str:
    return OUTPUTS["jsonl" if format == CORPUS else format].media_type


def export(records: Iterable[StoredRecord], stream: BinaryIO, format: str, vocabulary: Vocabulary) -> str:
    """Write the records, and say what the format had no place for."""
    left_out: list[str] = []
    if format == CORPUS:
        stream.writelines(corpus_line(c) for c in map(training_citation, records) if c.headings)
        if not stream.tell():
            raise UsageError("no record has an accepted heading yet, so the corpus would be empty")
    else:
        final = partial(final_headings, keep_own=format not in ACCEPTED_ONLY, explain=format == "html")
        results = ((record.citation, final(record, vocabulary)) for record in records)
        write(results, stream, format, vocabulary=vocabulary, reviewed=True, warn=left_out.append)
    return "; ".join(left_out)


@router.get("/export", response_class=Response, responses={200: {"content": BYTES}})
def export_reviews(
    services: Services,
    format: Annotated[str, Query(max_length=50, description="An output format, or `corpus`")] = "jsonl",
    file: Annotated[int | None, Query(ge=0, le=LARGEST, description="By default all of them")] = None,
    unfinished: Annotated[
        bool | None,
        Query(description="Include records that are only begun. By default yes, but not in a corpus"),
    ] = None,
) -> Response:
    """The reviewed records, with their decisions. `Meshtag-Left-Out` names what the format cannot hold."""
    if format not in labels():
        raise unknown("format", format, labels())
    store = services.store
    stem = "meshtag" if file is None else PurePath(store.file(file).name.removesuffix(".gz")).stem
    if unfinished is None:  # A model would learn from a half-reviewed record that the rest is wrong.
        unfinished = format != CORPUS
    if next(store.reviewed(file, unfinished=unfinished), None) is None:
        raise UsageError(f"no record is {'reviewed' if unfinished else 'finished'} yet")
    # Written whole before the first byte is sent, so that a failure cannot look like a short file.
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        records = store.reviewed(file, unfinished=unfinished)
        left_out = export(records, copy, format, services.indexer.vocabulary)
    except BaseException:
        copy.close()
        raise
    name = quote(f"{stem}-reviewed{suffix(format)}", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{name}",
        "Content-Length": str(copy.tell()),
    }
    if left_out:
        headers["Meshtag-Left-Out"] = _header_text(left_out)
    return StreamingResponse(_blocks(copy), media_type=media_type(format), headers=headers)


def _header_text(text: str) -> str:
    encoded = quote(text, safe=" ;:", errors="replace")
    if len(encoded) <= MOST_LEFT_OUT:
        return encoded
    return f"{encoded[:MOST_LEFT_OUT].rpartition(';')[0]}; and more"


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    with stream:
        stream.seek(0)
        while block := stream.read(BLOCK):
            yield block
