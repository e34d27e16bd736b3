"""The routes that read records and change their reviews."""

from typing import Annotated

from fastapi import Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from msgspec.structs import replace
from pydantic import ValidationError

from meshtag.errors import UsageError
from meshtag.formats import text_used
from meshtag.formats.cleaning import prose
from meshtag.server.certainty import candidates, certainty
from meshtag.server.changes import ChangeResult, Outcome, ReviewChange, applied
from meshtag.server.descriptors import describe, existing_headings, unknown_headings
from meshtag.server.guards import reviews_router
from meshtag.server.problems import NotFound
from meshtag.server.queue import LARGEST, QueueQuery
from meshtag.server.review_schema import QueueEntry, RecordUnderReview, Review
from meshtag.server.rules import checked, offered
from meshtag.server.schema import RecordText, Suggestions
from meshtag.server.services import Services
from meshtag.server.store import StoredRecord

router = reviews_router()

Id = Annotated[int, Path(ge=0, le=LARGEST)]


@router.get("/records")
def list_records(query: Annotated[QueueQuery, Query()], services: Services) -> list[QueueEntry]:
    """A page of a file's records, by default the least certain first."""
    services.store.file(query.file)
    return services.store.summaries(query)


@router.get("/count")
def count_records(query: Annotated[QueueQuery, Query()], services: Services) -> int:
    """How many records the same query lists over all its pages. With `before`, that is a record's place."""
    services.store.file(query.file)
    return services.store.count(query)


@router.post("/records", status_code=201)
async def add_record(text: RecordText, response: Response, services: Services) -> RecordUnderReview:
    """Add a record to the file of pasted texts. A text that is there already is found again (200)."""
    citation = replace(text.citation(), title=prose(text.title), abstract=prose(text.abstract))
    if not citation.title and not citation.abstract:
        raise UsageError("give a title or an abstract")
    record, is_new = await run_in_threadpool(services.store.add_pasted, citation)
    services.scorer.wake()
    response.status_code = 201 if is_new else 200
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
    labels = [*offered(stored._replace(suggestions=suggestions), vocabulary), *stored.review.decisions]
    described = (describe(vocabulary, ui) for ui in dict.fromkeys(label.ui for label in labels))
    return RecordUnderReview(
        id=stored.id,
        fingerprint=stored.fingerprint,
        file=stored.file,
        source_id=citation.id,
        title=citation.title,
        abstract=citation.abstract,
        text_used=text_used(citation),
        journal=citation.journal,
        year=citation.year,
        existing=existing_headings(vocabulary, citation),
        existing_publication_types=list(dict.fromkeys(citation.publication_types or ())),
        unknown_headings=unknown_headings(vocabulary, citation),
        suggestions=suggestions,
        review=stored.review,
        descriptors={descriptor.ui: descriptor for descriptor in described if descriptor},
    )


@router.patch("/records/{record_id}")
def change_review(record_id: Id, change: ReviewChange, services: Services) -> ChangeResult:
    """Apply operations to a record's review as it now stands. They are on the disk before the answer."""
    vocabulary = services.indexer.vocabulary

    def apply(stored: StoredRecord) -> tuple[Review, list[Outcome]]:
        if change.fingerprint not in (None, stored.fingerprint):
            raise NotFound(f"record {record_id} has another fingerprint in this reviews file")
        try:
            result = applied(stored.review, offered(stored, vocabulary), change.operations)
        except ValidationError as error:
            raise UsageError(f"the review would be too large: {error.errors()[0]['msg']}") from error
        return checked(result.review, stored, vocabulary), result.outcomes

    review, outcomes = services.store.change(record_id, change.id, apply)
    return ChangeResult.model_validate({"review": review, "outcomes": outcomes})


@router.put("/records/{record_id}")
def save_review(record_id: Id, review: Review, services: Services) -> Review:
    """Replace a record's review. It is on the disk before the answer; 409 if `revision` is out of date."""
    stored = services.store.record(record_id)
    if "rejected_publication_types" not in review.model_fields_set:
        review.rejected_publication_types = stored.review.rejected_publication_types
    return services.store.save(record_id, checked(review, stored, services.indexer.vocabulary))


@router.delete("/records/{record_id}", status_code=204)
def remove_record(record_id: Id, services: Services) -> None:
    """Delete a pasted record and the decisions on it."""
    store = services.store
    if not store.file(store.record(record_id).file).pasted:
        raise UsageError("only a pasted record can be deleted alone; delete its file instead")
    store.remove_record(record_id)
