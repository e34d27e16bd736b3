"""Changes to a review, as operations that each set one field.

An operation names the value that its author saw. So changes to different fields merge, in whatever order
they arrive, and a change to a field that someone else has set meanwhile is refused.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from meshtag.server.review_schema import ChosenQualifier, Decision, Review
from meshtag.server.rules import Label
from meshtag.server.schema import Name, StrictBody

State = Literal["undecided", "accepted", "rejected"]
QualifierUse = Literal["absent", "plain", "starred"]
Outcome = Literal["applied", "unchanged", "refused"]
FieldValues = dict[tuple[str, str], str | bool]  # by field and name


class SetState(StrictBody):
    """A heading keeps the star and qualifiers with which it was suggested or came in the record."""

    field: Literal["state"]
    ui: Name
    value: State
    was: State | None = None


class SetStar(StrictBody):
    """The heading's own star. A starred qualifier makes it a major topic as well."""

    field: Literal["star"]
    ui: Name
    value: bool
    was: bool | None = None


class SetQualifier(StrictBody):
    field: Literal["qualifier"]
    ui: Name
    name: Name
    value: QualifierUse
    was: QualifierUse | None = None


class SetType(StrictBody):
    field: Literal["type"]
    name: Name
    value: State
    was: State | None = None


class SetFinished(StrictBody):
    field: Literal["finished"]
    value: bool
    was: bool | None = None


Operation = Annotated[SetState | SetStar | SetQualifier | SetType | SetFinished, Field(discriminator="field")]


class ReviewChange(StrictBody):
    id: Name = Field(description="Chosen by the sender. A change that is sent again is not applied again")
    fingerprint: Name | None = Field(None, description="If the record has another, the answer is 404")
    operations: list[Operation] = Field(
        max_length=2000, description="One without `was` is applied whatever its field holds"
    )


class ChangeResult(BaseModel):
    review: Review
    outcomes: list[Outcome] = Field(description="For each operation. A heading's are refused together")


_DEFAULTS: dict[str, str | bool] = {"qualifier": "absent", "type": "undecided"}


def _key(operation: Operation) -> tuple[str, str]:
    return operation.field, getattr(operation, "name", "")


def _heading_fields(label: Label | None) -> FieldValues:
    qualifiers = label.qualifiers if label else []
    state = ("accepted" if label.accepted else "rejected") if isinstance(label, Decision) else "undecided"
    star = label is not None and label.major and not any(qualifier.major for qualifier in qualifiers)
    uses: FieldValues = {("qualifier", q.name): "starred" if q.major else "plain" for q in qualifiers}
    return {("state", ""): state, ("star", ""): star, **uses}


def _set(fields: FieldValues, operations: Sequence[Operation]) -> tuple[FieldValues, list[Outcome]]:
    """Apply all of the operations, or none."""
    after = dict(fields)
    outcomes: list[Outcome] = []
    for operation in operations:
        default = _DEFAULTS.get(operation.field)
        now = after.get(_key(operation), default)
        if operation.was is not None and now not in (operation.was, operation.value):
            return fields, ["refused"] * len(operations)
        outcomes.append("unchanged" if now == operation.value else "applied")
        after[_key(operation)] = operation.value
        if operation.value == default:
            del after[_key(operation)]
    return after, outcomes


def _change_heading(
    ui: str, decision: Decision | None, offered: Label | None, operations: Sequence[Operation]
) -> tuple[Decision | None, list[Outcome]]:
    after, outcomes = _set(_heading_fields(decision or offered), operations)
    if "applied" not in outcomes:
        return decision, outcomes
    stated = [operation for operation in operations if operation.field == "state"]
    if after["state", ""] == "undecided" and stated:
        # Clearing would also drop a star or qualifier that someone else has set.
        if stated[-1].was is not None and after != _heading_fields(offered):
            return decision, ["refused"] * len(operations)
        return None, outcomes
    uses = [(name, use) for (field, name), use in after.items() if field == "qualifier"]
    if any(operation.field == "qualifier" for operation in operations):
        uses.sort()
    qualifiers = [ChosenQualifier(name=name, major=use == "starred") for name, use in uses]
    accepted, major = after["state", ""] != "rejected", bool(after["star", ""])
    return Decision(ui=ui, accepted=accepted, major=major, qualifiers=qualifiers), outcomes


def applied(review: Review, offered: Iterable[Label], operations: Sequence[Operation]) -> ChangeResult:
    """The review after the operations, still to be checked against the rules."""
    shown = {label.ui: label for label in offered}
    decisions: dict[str, Decision | None] = {decision.ui: decision for decision in review.decisions}
    fields: FieldValues = {
        ("finished", ""): review.finished,
        **{("type", name): "accepted" for name in review.publication_types},
        **{("type", name): "rejected" for name in review.rejected_publication_types},
    }
    outcomes: dict[int, Outcome] = {}
    by_heading: dict[str, list[int]] = {}
    for place, operation in enumerate(operations):
        if isinstance(operation, SetType | SetFinished):
            fields, (outcomes[place],) = _set(fields, [operation])
        else:
            by_heading.setdefault(operation.ui, []).append(place)
    for ui, places in by_heading.items():
        own = [operations[place] for place in places]
        decisions[ui], results = _change_heading(ui, decisions.get(ui), shown.get(ui), own)
        outcomes.update(zip(places, results, strict=True))
    changed = Review(
        revision=review.revision,
        decisions=[decision for decision in decisions.values() if decision],
        publication_types=[name for (_, name), state in fields.items() if state == "accepted"],
        rejected_publication_types=[name for (_, name), state in fields.items() if state == "rejected"],
        finished=bool(fields["finished", ""]),
    )
    return ChangeResult(review=changed, outcomes=[outcomes[place] for place in range(len(operations))])
