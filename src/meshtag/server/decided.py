"""From a review to the headings that a file is written with, and from such a file back to a review."""

from contextlib import suppress

import msgspec
from pydantic import ValidationError

from meshtag.citation import (
    AssignedHeading,
    AssignedQualifier,
    Citation,
    Evidence,
    Heading,
    Headings,
    Qualifier,
)
from meshtag.formats import reviewed_headings
from meshtag.labels import DESCRIPTORS, LABEL_SPACES, LabelSpace, space_of
from meshtag.mesh import Vocabulary
from meshtag.server.descriptors import existing_headings, identify
from meshtag.server.review_schema import ChosenQualifier, Decision, OwnHeading, Review
from meshtag.server.store import StoredRecord

CERTAIN = 1.0  # the score of whatever a person has accepted or let stand


def _heading(ui: str, name: str, label: Decision | AssignedHeading, evidence: object = None) -> Heading:
    qualifiers = tuple(Qualifier(q.name, CERTAIN, q.major) for q in label.qualifiers or ())
    major = bool(label.major) or any(qualifier.major for qualifier in qualifiers)
    shown = msgspec.convert(evidence, Evidence | None, from_attributes=True)
    return Heading(ui, name, CERTAIN, major, qualifiers, shown)


def _final_labels(
    record: StoredRecord, space: LabelSpace, vocabulary: Vocabulary, explain: bool
) -> list[Heading]:
    decisions = {d.ui: d for d in record.review.decisions if space_of(d.ui) is space}
    evidence = (
        {h.ui: h.evidence for h in record.suggestions.labels()} if record.suggestions and explain else {}
    )
    # A label keeps the name that the record gave it, by which the writer finds its line.
    own_names: dict[str, str] = {}
    undecided = []
    for label in space.assigned(record.citation) or ():
        ui, name = identify(vocabulary, space, label) or (label.ui, label.name)
        own_names[ui] = label.name
        if ui not in decisions:
            undecided.append(_heading(ui, label.name or name, label, evidence.get(ui)))
    accepted = (d for d in decisions.values() if d.accepted)
    return [
        *(_heading(d.ui, own_names.get(d.ui) or d.name, d, evidence.get(d.ui)) for d in accepted),
        *undecided,
    ]


def _final_types(record: StoredRecord) -> list[str]:
    review = record.review
    names = dict.fromkeys([*(record.citation.publication_types or ()), *review.publication_types])
    return [name for name in names if name not in review.rejected_publication_types]


def final_headings(
    record: StoredRecord, vocabulary: Vocabulary, *, keep_own: bool, explain: bool
) -> Headings:
    """What was accepted and, with `keep_own`, what the record came with unless it was rejected."""
    year = record.suggestions.mesh_year if record.suggestions else vocabulary.year
    if not keep_own:
        record = record._replace(citation=Citation())
    final = Headings(publication_types=_final_types(record), mesh_year=year)
    for space in LABEL_SPACES:
        getattr(final, space.key).extend(_final_labels(record, space, vocabulary, explain))
    return final


def training_citation(record: StoredRecord) -> Citation:
    """The record as training data, with the accepted labels in place of any that it came with."""
    citation = record.citation
    for space in LABEL_SPACES:
        decisions = [d for d in record.review.decisions if space_of(d.ui) is space]
        if decisions or space.assigned(citation):
            accepted = tuple(_assigned(decision, space) for decision in decisions if decision.accepted)
            # With no decision in a space, nothing is known of it.
            unknown = getattr(Citation(), space.key)
            citation = msgspec.structs.replace(citation, **{space.key: accepted if decisions else unknown})
    # Accepting no publication type does not say that the record has none.
    types = tuple(_final_types(record)) or None
    return msgspec.structs.replace(
        citation, source="reviews", indexing_method="Curated", publication_types=types
    )


def _assigned(decision: Decision | Heading, space: LabelSpace) -> AssignedHeading:
    if not space.qualified:
        return AssignedHeading(decision.ui, decision.name)
    qualifiers = tuple(AssignedQualifier(q.name, q.major) for q in decision.qualifiers)
    return AssignedHeading(decision.ui, decision.name, decision.major, qualifiers)


def _marks(label: Decision | OwnHeading) -> tuple[bool, dict[str, bool]]:
    return label.major, {qualifier.name: qualifier.major for qualifier in label.qualifiers}


def with_earlier_review(citation: Citation, vocabulary: Vocabulary) -> tuple[Citation, Review | None]:
    """A record with the decisions that it holds, if it was exported from the reviews."""
    final = reviewed_headings(citation, vocabulary)
    if final is None:
        return citation, None
    # A heading that this MeSH lacks cannot be decided, so it is kept as one of the record's own.
    own = {heading.name for heading in citation.headings}
    unknown = [_assigned(h, DESCRIPTORS) for h in final if not h.ui and h.name not in own]
    review = _review_of(final, citation, vocabulary)
    return msgspec.structs.replace(citation, headings=(*citation.headings, *unknown)), review


def _review_of(final: Headings, citation: Citation, vocabulary: Vocabulary) -> Review | None:
    """A label that is just as the record has it was perhaps only left standing, so it stays undecided."""
    own = {heading.ui: _marks(heading) for heading in existing_headings(vocabulary, citation)}
    with suppress(ValidationError):  # more, or longer, than a review can hold: so not written by us
        decisions = [
            Decision(
                ui=label.ui,
                name=label.name,
                accepted=True,
                major=label.major,
                qualifiers=[ChosenQualifier(name=q.name, major=q.major) for q in label.qualifiers],
            )
            for space in LABEL_SPACES
            for label in space.suggested(final)
            if label.ui
        ]
        return Review(
            revision=0,
            decisions=[decision for decision in decisions if own.get(decision.ui) != _marks(decision)],
            publication_types=[
                n for n in final.publication_types if n not in (citation.publication_types or ())
            ],
        )
    return None
