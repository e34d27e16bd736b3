"""The vocabulary as the routes show it, and the rules of MeSH that a review must keep."""

from meshtag.citation import Citation
from meshtag.errors import UsageError
from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.mesh.tree import CATEGORIES
from meshtag.server.schema import (
    ChosenQualifier,
    Decision,
    DescriptorBody,
    OwnHeading,
    Review,
    Suggestions,
    TreePosition,
)


def describe(vocabulary: Vocabulary, number: int) -> DescriptorBody:
    descriptor = vocabulary[number]
    positions = [
        TreePosition(
            tree_number=position,
            path=[
                CATEGORIES.get(position[0], position[0]),
                *(vocabulary.names[above] for above in vocabulary.tree.path(position)),
            ],
        )
        for position in descriptor.tree_numbers
    ]
    return DescriptorBody(
        ui=descriptor.ui,
        name=descriptor.name,
        positions=positions,
        allowable_qualifiers=sorted(descriptor.allowable_qualifiers),
        check_tag=descriptor.ui in CHECK_TAGS,
        publication_type=not vocabulary.is_subject[number],
    )


def existing_headings(vocabulary: Vocabulary, citation: Citation) -> list[OwnHeading]:
    """The record's own headings, each once, as far as they could be accepted under this vocabulary."""
    found: dict[int, OwnHeading] = {}
    for heading in citation.headings:
        number = vocabulary.resolve(heading.ui or heading.name)
        if number is None or not vocabulary.is_subject[number]:
            continue
        descriptor = vocabulary[number]
        blank = OwnHeading(ui=descriptor.ui, name=descriptor.name, major=False, qualifiers=[])
        existing = found.setdefault(number, blank)
        may_be_major = descriptor.ui not in CHECK_TAGS
        existing.major |= heading.starred and may_be_major
        for qualifier in heading.qualifiers or ():
            name = qualifier.name.lower()
            if name in descriptor.allowable_qualifiers and all(q.name != name for q in existing.qualifiers):
                existing.qualifiers.append(ChosenQualifier(name=name, major=qualifier.major and may_be_major))
    return list(found.values())


def checked(
    review: Review, vocabulary: Vocabulary, suggestions: Suggestions | None, before: Review
) -> Review:
    """The review with its names filled in, or an error that says which rule it breaks.

    What was suggested or decided under another year's MeSH stays valid for that record.
    """
    earlier = [*(suggestions.headings if suggestions else ()), *before.decisions]
    decisions: dict[str, Decision] = {}
    for decision in review.decisions:
        if decision.ui in decisions:
            raise UsageError(f"{decision.ui} is decided twice")
        own = [(e.name, [q.name for q in e.qualifiers]) for e in earlier if e.ui == decision.ui]
        number = vocabulary.numbers.get(decision.ui)
        if number is not None and vocabulary.is_subject[number]:
            own.append((vocabulary.names[number], list(vocabulary[number].allowable_qualifiers)))
        if not own:
            raise UsageError(f"{decision.ui} is not a subject heading in this MeSH")
        decisions[decision.ui] = _named(decision, own[-1][0], {q for _, names in own for q in names})

    offered = [*(suggestions.publication_types if suggestions else ()), *before.publication_types]
    for name in review.publication_types:
        number = vocabulary.resolve(name)
        known = number is not None and not vocabulary.is_subject[number] and vocabulary.names[number] == name
        if not known and name not in offered:
            raise UsageError(f"{name!r} is not a publication type")
    types = list(dict.fromkeys(review.publication_types))
    return review.model_copy(update={"decisions": list(decisions.values()), "publication_types": types})


def _named(decision: Decision, name: str, allowed: set[str]) -> Decision:
    chosen = [qualifier.name for qualifier in decision.qualifiers]
    for qualifier in chosen:
        if qualifier not in allowed:
            raise UsageError(f"{name} does not allow the qualifier {qualifier!r}")
        if chosen.count(qualifier) > 1:
            raise UsageError(f"{name} has the qualifier {qualifier!r} twice")
    major = decision.major or any(qualifier.major for qualifier in decision.qualifiers)
    if major and decision.ui in CHECK_TAGS:
        raise UsageError(f"{name} is a check tag, and so never a major topic")
    return decision.model_copy(update={"name": name, "major": major})
