"""The rules of MeSH that a review must keep.

Whatever a record came with, was suggested or had decided under another year's MeSH stays valid for it.
"""

from meshtag.errors import UsageError
from meshtag.labels import space_of
from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.server.descriptors import describe, existing_headings
from meshtag.server.review_schema import Decision, OwnHeading, Review
from meshtag.server.schema import HeadingBody
from meshtag.server.store import StoredRecord

Label = HeadingBody | OwnHeading | Decision


def offered(record: StoredRecord, vocabulary: Vocabulary) -> list[Label]:
    """The labels that the page shows before any decision. Of two with one UI, it shows the later."""
    suggested = record.suggestions.labels() if record.suggestions else []
    return [*suggested, *existing_headings(vocabulary, record.citation)]


def checked(review: Review, record: StoredRecord, vocabulary: Vocabulary) -> Review:
    """The review with its names filled in, or an error that says which rule it breaks."""
    earlier: dict[str, list[Label]] = {}
    for label in [*offered(record, vocabulary), *record.review.decisions]:
        earlier.setdefault(label.ui, []).append(label)
    decisions: dict[str, Decision] = {}
    for decision in review.decisions:
        if decision.ui in decisions:
            raise UsageError(f"{decision.ui} is decided twice")
        decisions[decision.ui] = _checked_decision(decision, earlier.get(decision.ui, []), vocabulary)

    accepted, rejected = review.publication_types, review.rejected_publication_types
    for name in (*accepted, *rejected):
        _check_type(name, record, vocabulary)
    return Review(
        revision=review.revision,
        decisions=list(decisions.values()),
        publication_types=list(dict.fromkeys(accepted)),
        rejected_publication_types=[name for name in dict.fromkeys(rejected) if name not in accepted],
        finished=review.finished,
    )


def _checked_decision(decision: Decision, earlier: list[Label], vocabulary: Vocabulary) -> Decision:
    known = describe(vocabulary, decision.ui)
    allowed = {qualifier.name for label in earlier for qualifier in label.qualifiers}
    if known and not known.publication_type:
        name = known.name
        allowed.update(known.allowable_qualifiers)
    elif earlier:
        name = earlier[-1].name
    else:
        raise UsageError(f"{decision.ui} is not a subject heading in this MeSH")
    chosen = [qualifier.name for qualifier in decision.qualifiers]
    for qualifier in chosen:
        if qualifier not in allowed:
            raise UsageError(f"{name} does not allow the qualifier {qualifier!r}")
        if chosen.count(qualifier) > 1:
            raise UsageError(f"{name} has the qualifier {qualifier!r} twice")
    major = decision.major or any(qualifier.major for qualifier in decision.qualifiers)
    if major and not any(label.major for label in earlier):
        if decision.ui in CHECK_TAGS:
            raise UsageError(f"{name} is a check tag, and so never a major topic")
        if not space_of(decision.ui).qualified:
            raise UsageError(f"{name} is not a descriptor, and so never a major topic")
    return decision.model_copy(update={"name": name, "major": major})


def _check_type(name: str, record: StoredRecord, vocabulary: Vocabulary) -> None:
    earlier = [
        *(record.citation.publication_types or ()),
        *(record.suggestions.publication_types if record.suggestions else ()),
        *record.review.publication_types,
        *record.review.rejected_publication_types,
    ]
    number = vocabulary.resolve(name)
    known = number is not None and not vocabulary.is_subject[number] and vocabulary.names[number] == name
    if not known and name not in earlier:
        raise UsageError(f"{name!r} is not a publication type")
