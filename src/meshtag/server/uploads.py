"""The routes that add, list and delete the files under review."""

import hashlib
import tempfile
from typing import Annotated, BinaryIO

from fastapi import HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from meshtag.errors import InputError, UsageError
from meshtag.formats import INPUTS, read
from meshtag.server import exports
from meshtag.server.decided import with_earlier_review
from meshtag.server.guards import reviews_router
from meshtag.server.review_schema import File, FileList
from meshtag.server.reviews import Id
from meshtag.server.schema import Name, StrictBody
from meshtag.server.services import Services, Shared
from meshtag.server.store import ReadingNotes

router = reviews_router()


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
    return FileList(
        files=services.store.files(),
        input_formats=inputs,
        output_formats=exports.labels(),
        accepted_only=list(exports.ACCEPTED_ONLY),
    )


@router.post(
    "/files", status_code=201, openapi_extra={"requestBody": {"required": True, "content": exports.BYTES}}
)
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
        is_new = False
        if file is None:
            file, is_new = await run_in_threadpool(_add, services, copy, reading, digest.hexdigest())
            services.scorer.wake()
    response.status_code = 201 if is_new else 200
    return await run_in_threadpool(store.file, file)


def _add(services: Shared, stream: BinaryIO, reading: Reading, digest: str) -> tuple[int, bool]:
    notes = ReadingNotes()
    citations = read(
        stream, **reading.model_dump(), on_error=notes.skip, on_warning=notes.warn, indexing=True
    )
    vocabulary = services.indexer.vocabulary
    records = (with_earlier_review(citation, vocabulary) for citation in citations)
    try:
        return services.store.add_file(reading.name, digest, records, notes)
    except InputError as error:
        if notes.problems:  # they may be why the file has no readable record
            raise UsageError(f"{error} ({notes.problems[0]})") from error
        raise


@router.get("/files/{file_id}")
def show_file(file_id: Id, services: Services) -> File:
    return services.store.file(file_id)


@router.delete("/files/{file_id}", status_code=204)
def remove_file(file_id: Id, services: Services) -> None:
    """Delete a file's records and every decision on them."""
    services.store.remove_file(services.store.file(file_id).id)
