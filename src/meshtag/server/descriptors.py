"""The labels of the vocabulary as the routes show them, and those that a record came with."""

from collections.abc import Iterator

from meshtag.citation import AssignedHeading, Citation
from meshtag.labels import DESCRIPTORS, LABEL_SPACES, LabelSpace, space_of
from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.mesh.tree import CATEGORIES
from meshtag.server.review_schema import ChosenQualifier, OwnHeading
from meshtag.server.schema import DescriptorBody, TreePosition


def describe(vocabulary: Vocabulary, ui: str) -> DescriptorBody | None:
    """None if the vocabulary has no label with this UI."""
    if space_of(ui) is DESCRIPTORS:
        number = vocabulary.numbers.get(ui)
        return None if number is None else _descriptor(vocabulary, number)
    concepts = vocabulary.supplementary
    if (number := concepts.number(ui)) is None:
        return None
    names = [vocabulary.names[target] for target in vocabulary.mapped_to(number)]
    return DescriptorBody(ui=ui, name=concepts.name(number), mapped_to=names)


def _descriptor(vocabulary: Vocabulary, number: int) -> DescriptorBody:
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


def identify(vocabulary: Vocabulary, space: LabelSpace, label: AssignedHeading) -> tuple[str, str] | None:
    """The UI and name under which a record's own label can be decided, if the vocabulary has it."""
    text = label.ui or label.name
    if space is DESCRIPTORS:
        number = vocabulary.resolve(text)
        if number is None or not vocabulary.is_subject[number]:
            return None
        return vocabulary.uis[number], vocabulary.names[number]
    concepts = vocabulary.supplementary
    number = concepts.resolve(text)
    return None if number is None else (concepts.ui(number), concepts.name(number))


def _own_labels(citation: Citation) -> Iterator[tuple[LabelSpace, AssignedHeading]]:
    return ((space, label) for space in LABEL_SPACES for label in space.assigned(citation) or ())


def existing_headings(vocabulary: Vocabulary, citation: Citation) -> list[OwnHeading]:
    """The record's own labels that the vocabulary has, each once, with all their stars and qualifiers."""
    found: dict[str, OwnHeading] = {}
    for space, label in _own_labels(citation):
        if known := identify(vocabulary, space, label):
            ui, name = known
            own = found.setdefault(ui, OwnHeading(ui=ui, name=name, major=False, qualifiers=[]))
            own.major |= label.starred
            for qualifier in label.qualifiers or ():
                chosen = qualifier.name.lower()[:200]
                if chosen and all(other.name != chosen for other in own.qualifiers):
                    own.qualifiers.append(ChosenQualifier(name=chosen, major=qualifier.major))
    return list(found.values())


def unknown_headings(vocabulary: Vocabulary, citation: Citation) -> list[str]:
    unknown = (label for space, label in _own_labels(citation) if not identify(vocabulary, space, label))
    return list(dict.fromkeys(label.name or label.ui for label in unknown))
