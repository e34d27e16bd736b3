"""Applying a person's decisions to the labels that a record came with.

`write` narrows a reviewed citation's own labels to those that the person kept, with the stars and qualifiers
that they chose. A writer then brings the original record into line with the citation.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation, Heading, Headings
from meshtag.formats.cleaning import tidy
from meshtag.formats.notation import parse_concepts, parse_heading, parse_headings, rejoined, spell
from meshtag.formats.record import listed
from meshtag.labels import LABEL_SPACES


def _is_same(one: Heading | AssignedHeading, other: Heading | AssignedHeading) -> bool:
    return bool(one.ui and one.ui == other.ui) or bool(
        one.name and one.name.casefold() == other.name.casefold()
    )


def _marks(label: Heading | AssignedHeading) -> tuple[bool, set[tuple[str, bool]]]:
    qualifiers = {(qualifier.name, qualifier.major) for qualifier in label.qualifiers or ()}
    return bool(label.major) or any(major for _, major in qualifiers), qualifiers


def _as_chosen(own: AssignedHeading, final: Iterable[Heading]) -> AssignedHeading | None:
    chosen = next((label for label in final if _is_same(own, label)), None)
    if chosen is None:
        return None
    if _marks(chosen) == _marks(own):
        return own
    qualifiers = tuple(AssignedQualifier(qualifier.name, qualifier.major) for qualifier in chosen.qualifiers)
    return replace(own, major=chosen.major, qualifiers=qualifiers)


def as_reviewed(citation: Citation, final: Headings) -> Citation:
    """The citation with only those of its own labels and types that are in `final`, as they are there."""
    for space in LABEL_SPACES:
        if own := space.assigned(citation):
            kept = (_as_chosen(label, space.suggested(final)) for label in own)
            citation = replace(citation, **{space.key: tuple(filter(None, kept))})
    types = tuple(name for name in citation.publication_types or () if name in final.publication_types)
    return replace(citation, publication_types=types or None)


def counterpart(label: AssignedHeading, kept: Iterable[AssignedHeading] | None) -> AssignedHeading | None:
    """What became of a label of the original: itself if it is unchanged, None if it was rejected."""
    found = next((other for other in kept or () if _is_same(label, other)), None)
    return label if found and _marks(found) == _marks(label) else found


def revisions(citation: Citation) -> dict[str, dict[str, str]]:
    """For the roles mesh, supplementary and types: the new text of each changed item, empty if rejected."""
    fields = citation.original.fields
    texts = listed(fields, "mesh")
    as_read = {(heading.ui, heading.name): heading for heading in parse_headings(texts)}
    mesh: dict[str, str] = {}
    rewritten = set()
    for text in texts:
        named = parse_heading(text)
        own = as_read.get((named.ui, named.name))
        if own and (now := counterpart(own, citation.headings)) is not own:
            # Some vendors repeat a heading for each qualifier; the new text holds them all.
            mesh.setdefault(text, spell(now) if now and now not in rewritten else "")
            rewritten.add(now)
    concepts = listed(fields, "supplementary")
    return {
        "mesh": mesh,
        "supplementary": {
            text: ""
            for text in concepts
            if not counterpart(parse_concepts([text])[0], citation.supplementary)
        },
        "types": {
            text: "" for text in listed(fields, "types") if text not in (citation.publication_types or ())
        },
    }


def revised(value: str, changes: dict[str, str]) -> str:
    """A value, which may be a list, with these changes made to its items; empty if none is left."""
    if tidy(value) in changes:
        return changes[tidy(value)]

    def parted(piece: str) -> tuple[str, str]:
        """The separator that leads it, and the item."""
        item = re.sub(r"\A[;|\n]\s*", "", piece)
        return piece.removesuffix(item), item

    def is_changed(piece: str) -> bool:
        return tidy(parted(piece)[1]) in changes

    pieces = list(rejoined(re.findall(r"(?:[;|\n]\s*|\A)[^;|\n]*", value), is_changed, ""))
    if not any(map(is_changed, pieces)):
        return value
    items = ((joint, item, changes.get(tidy(item), item)) for joint, item in map(parted, pieces))
    return "".join(joint + new for joint, old, new in items if new or not old).lstrip(";| \n")
