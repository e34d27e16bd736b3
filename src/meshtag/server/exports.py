"""Reviewed records on their way out. Only what a person has accepted leaves as a heading of ours."""

from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from meshtag.citation import (
    AssignedHeading,
    AssignedQualifier,
    Citation,
    Evidence,
    Heading,
    Headings,
    Qualifier,
)
from meshtag.formats import OUTPUTS, corpus_line, write
from meshtag.server.store import StoredRecord

CORPUS = "corpus"
CERTAIN = 1.0  # the score of whatever a person has accepted


def labels() -> dict[str, str]:
    """The formats by name, with what a person calls each."""
    return {name: format.label for name, format in OUTPUTS.items()} | {CORPUS: "Training corpus"}


def suffix(format: str) -> str:
    return ".corpus.jsonl" if format == CORPUS else next(iter(OUTPUTS[format].suffixes), ".txt")


def media_type(format: str) -> str:
    return OUTPUTS["jsonl" if format == CORPUS else format].media_type


def export(records: Iterable[StoredRecord], stream: BinaryIO, format: str, mesh_year: int | None) -> None:
    """`mesh_year` stands for records that were reviewed without ever being given suggestions."""
    if format == CORPUS:
        stream.writelines(corpus_line(citation) for citation in map(_indexed, records) if citation.headings)
    else:
        write(
            ((r.citation, _accepted(r, mesh_year, explain=format == "html")) for r in records), stream, format
        )


def _accepted(record: StoredRecord, mesh_year: int | None, *, explain: bool) -> Headings:
    suggestions = record.suggestions
    evidence = {h.ui: h.evidence for h in suggestions.headings} if suggestions and explain else {}
    headings = (
        Heading(
            decision.ui,
            decision.name,
            CERTAIN,
            decision.major,
            tuple(Qualifier(qualifier.name, CERTAIN, qualifier.major) for qualifier in decision.qualifiers),
            msgspec.convert(evidence.get(decision.ui), Evidence | None, from_attributes=True),
        )
        for decision in record.review.decisions
        if decision.accepted
    )
    year = suggestions.mesh_year if suggestions else mesh_year
    return Headings(headings, publication_types=record.review.publication_types, mesh_year=year)


def _indexed(record: StoredRecord) -> Citation:
    """The record as training data, with the accepted headings in place of any that it came with."""
    accepted = _accepted(record, None, explain=False)
    headings = tuple(
        AssignedHeading(
            h.ui, h.name, h.major, tuple(AssignedQualifier(q.name, q.major) for q in h.qualifiers)
        )
        for h in accepted
    )
    # Accepting no publication type does not say that the record has none.
    types = (*(record.citation.publication_types or ()), *accepted.publication_types)
    return msgspec.structs.replace(
        record.citation,
        source="reviews",
        indexing_method="Curated",
        publication_types=tuple(dict.fromkeys(types)) or None,
        headings=headings,
    )
