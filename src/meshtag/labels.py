"""The label spaces: the kinds of MeSH record that a citation can be indexed with.

A label of any space is a `Heading` when suggested and an `AssignedHeading` when it came with a record.
Code that writes, serves or scores labels loops over `LABEL_SPACES` and asks each what it allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from meshtag.citation import AssignedHeading, Citation, Heading, Headings


@dataclass(frozen=True)
class LabelSpace:
    key: str  # its attribute of `Citation` and `Headings`, and its key in JSON
    title: str
    ui_prefix: str
    qualified: bool  # whether its labels take qualifiers and stars

    def assigned(self, citation: Citation) -> tuple[AssignedHeading, ...] | None:
        """The labels that came with a record, or None if its source does not say."""
        labels: tuple[AssignedHeading, ...] | None = getattr(citation, self.key)
        return labels

    def suggested(self, result: Headings) -> Sequence[Heading]:
        labels: Sequence[Heading] = getattr(result, self.key)
        return labels


DESCRIPTORS = LabelSpace("headings", "Headings", "D", qualified=True)
SUPPLEMENTARY = LabelSpace("supplementary", "Supplementary concepts", "C", qualified=False)
LABEL_SPACES = (DESCRIPTORS, SUPPLEMENTARY)

# Publication types that are neither learned nor scored: a title and abstract do not tell them.
_IGNORED_TYPES = ("journal article", "research support", "english abstract")


def is_ignored_type(name: str) -> bool:
    return name.casefold().startswith(_IGNORED_TYPES)


def space_of(ui: str) -> LabelSpace:
    """The space that a UI belongs to. A label known only by its name is a descriptor."""
    return next((space for space in LABEL_SPACES if ui.startswith(space.ui_prefix)), DESCRIPTORS)
