"""The routes that read and change the reviews."""

import hashlib
import tempfile
from collections.abc import Iterator
from pathlib import PurePath
from typing import Annotated, BinaryIO, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from meshtag.citation import Citation
from meshtag.errors import InputError, UsageError, unknown
from meshtag.formats import INPUTS, read
from meshtag.server import exports
from meshtag.server.certainty import candidates, certainty
from meshtag.server.descriptors import checked, describe, existing_headings
from meshtag.server.guards import reviewer_only
from meshtag.server.schema import (
    File,
    FileList,
    Name,
    RecordText,
    RecordUnderReview,
    Review,
    StrictBody,
    Suggestions,
    Summary,
)
from meshtag.server.services import Services
from meshtag.server.store import Store

router = APIRouter(prefix="/api/reviews", tags=["Reviews"], dependencies=[Depends(reviewer_only)])

LARGEST = 2**63 - 1  # SQLite's
Id = Annotated[int, Path(ge=0, le=LARGEST)]
BLOCK = 1 << 16
BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Reading(StrictBody):
    """The options of `meshtag index` that settle an ambiguous file."""

    name: str = Field("upload", min_length=1, max_length=300, description="What to call the file")
    format: Name | None = None
    encoding: Name | None = None
    title_column: Name | None = None
    abstract_column: Name | None = None
    id_column: Name | None = None


@router.get("/files")
def list_files(services: Services) -> FileList:
    """The files under review, newest first, with the progress of each."""
    inputs = {name: format.label for name, format in INPUTS.items()}
    return FileList(files=services.store.files(), input_formats=inputs, output_formats=exports.labels())


@router.post("/files", status_code=201, openapi_extra={"requestBody": {"required": True, "content": BYTES}})
async def add_file(
    reading: Annotated[Reading, Query()], request: Request, response: Response, services: Services
) -> File:
    """The body is the file itself. One that was sent before is found again, with its decisions (200)."""
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, as curl --data-binary does, not a form")
    store = services.store
    digest = hashlib.sha256(reading.model_dump_json(exclude={"name"}, exclude_none=True).encode())
    with tempfile.TemporaryFile() as copy:
        async for block in request.stream():
            digest.update(block)
            copy.write(block)
        copy.seek(0)
        file = await run_in_threadpool(store.file_with, digest.hexdigest())
        if file is None:
            file = await run_in_threadpool(_add, store, copy, reading, digest.hexdigest())
            services.scorer.wake()
        else:
            response.status_code = 200
    return await run_in_threadpool(store.file, file)


def _add(store: Store, stream: BinaryIO, reading: Reading, digest: str) -> int:
    problems: list[str] = []
    citations = read(stream, **reading.model_dump(), on_error=lambda error: problems.append(str(error)))
    try:
        return store.add_file(reading.name, digest, citations, problems)
    except InputError as error:
        if problems:  # they may be why the file has no readable record
            raise UsageError(f"{error} ({problems[0]})") from error
        raise


@router.delete("/files/{file_id}", status_code=204)
def remove_file(file_id: Id, services: Services) -> None:
    """Delete a file's records and every decision on them."""
    services.store.remove_file(services.store.file(file_id).id)


@router.get("/records")
def list_records(
    services: Services,
    file: Annotated[int, Query(ge=0, le=LARGEST)],
    order: Literal["certainty", "file"] = "certainty",
    finished: bool | None = None,
    offset: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[Summary]:
    """A page of a file's records, by default the least certain first."""
    services.store.file(file)
    return services.store.summaries(
        file, least_certain_first=order == "certainty", finished=finished, offset=offset, limit=limit
    )


@router.post("/records", status_code=201)
async def add_record(text: RecordText, services: Services) -> RecordUnderReview:
    """Add a record to the file of pasted texts."""
    citation = Citation(title=text.title.strip(), abstract=text.abstract.strip())
    if not citation.title and not citation.abstract:
        raise UsageError("give a title or an abstract")
    record = await run_in_threadpool(services.store.add_pasted, citation)
    return await show_record(record, services)


@router.get("/records/{record_id}")
async def show_record(record_id: Id, services: Services) -> RecordUnderReview:
    """A record with its suggestions and its review."""
    store, vocabulary = services.store, services.indexer.vocabulary
    stored = await run_in_threadpool(store.record, record_id)
    citation, suggestions = stored.citation, stored.suggestions
    if suggestions is None:
        threshold = services.indexer.threshold
        options = candidates(threshold)._replace(explain=True)
        headings = await services.batcher.suggest(citation, options)
        suggestions = Suggestions.of(headings)
        await run_in_threadpool(
            store.keep_suggestions, record_id, suggestions, certainty(headings, threshold)
        )
    existing = existing_headings(vocabulary, citation)
    uis = (
        [h.ui for h in suggestions.headings]
        + [h.ui for h in existing]
        + [d.ui for d in stored.review.decisions]
    )
    return RecordUnderReview(
        id=stored.id,
        file=stored.file,
        source_id=citation.id,
        title=citation.title,
        abstract=citation.abstract,
        journal=citation.journal,
        year=citation.year,
        existing=existing,
        suggestions=suggestions,
        review=stored.review,
        descriptors={
            ui: describe(vocabulary, vocabulary.numbers[ui]) for ui in uis if ui in vocabulary.numbers
        },
    )


@router.put("/records/{record_id}")
def save_review(record_id: Id, review: Review, services: Services) -> Review:
    """Replace a record's review. It is on the disk before the answer; 409 if `revision` is out of date."""
    stored = services.store.record(record_id)
    review = checked(review, services.indexer.vocabulary, stored.suggestions, stored.review)
    return services.store.save(record_id, review)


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
    """The reviewed records, with their accepted headings."""
    if format not in exports.labels():
        raise unknown("format", format, exports.labels())
    store = services.store
    stem = "meshtag" if file is None else PurePath(store.file(file).name.removesuffix(".gz")).stem
    if unfinished is None:  # A model would learn from a half-reviewed record that the rest is wrong.
        unfinished = format != exports.CORPUS
    if next(store.reviewed(file, unfinished=unfinished), None) is None:
        raise UsageError(f"no record is {'reviewed' if unfinished else 'finished'} yet")
    # Written whole before the first byte is sent, so that a failure cannot look like a short file.
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        exports.export(
            store.reviewed(file, unfinished=unfinished), copy, format, services.indexer.vocabulary.year
        )
    except BaseException:
        copy.close()
        raise
    name = quote(f"{stem}-reviewed{exports.suffix(format)}", safe="")
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{name}",
        "Content-Length": str(copy.tell()),
    }
    return StreamingResponse(_blocks(copy), media_type=exports.media_type(format), headers=headers)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    with stream:
        stream.seek(0)
        while block := stream.read(BLOCK):
            yield block
