"""A search strategy as a tree, free of any database's syntax."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from meshtag.search.text_index import Words

Operator = Literal["AND", "OR", "NOT"]
TITLE, ABSTRACT, KEYWORDS = "title", "abstract", "keywords"
HEADING_WORDS, SUBSTANCE_WORDS, TYPE_WORDS = "headings", "supplementary concepts", "publication types"


class Leaf(Struct, frozen=True, kw_only=True):
    source: str = ""  # as the searcher wrote it


class FreeText(Leaf, frozen=True):
    words: Words
    fields: tuple[str, ...] = (TITLE, ABSTRACT)


class Proximity(Leaf, frozen=True):
    """Free text, or ORs of it, with at most `gap` words between. None means adjacent and in this order."""

    operands: tuple["Node", ...]
    gap: int | None
    fields: tuple[str, ...]


class SubjectTerm(Leaf, frozen=True):
    """A descriptor. Any one of the qualifiers will do."""

    name: str
    explode: bool = True
    major: bool = False
    qualifiers: tuple[str, ...] = ()
    explode_qualifiers: bool = True


class Substance(Leaf, frozen=True):
    """A supplementary concept."""

    name: str


class Attribute(Leaf, frozen=True):
    """Something else that a record has. Years are written as `first:last`."""

    kind: Literal["pmid", "years", "publication type", "qualifier", "drug class", "language"]
    value: str
    explode: bool = True


class Unsupported(Leaf, frozen=True):
    """Syntax whose result cannot be told from the seeds' records."""

    cause: str


class Reference(Struct, frozen=True):
    line: int


class Operation(Struct, frozen=True):
    """NOT takes all its other operands away from the first."""

    operator: Operator
    operands: tuple["Node", ...]


Node = FreeText | Proximity | SubjectTerm | Substance | Attribute | Unsupported | Reference | Operation


def joined(operator: Operator, operands: Iterable[Node]) -> Node:
    """An operation, or the operand if there is just one. `a OR (b OR c)` becomes `a OR b OR c`."""
    flat: list[Node] = []
    for node in operands:
        if isinstance(node, Operation) and node.operator == operator and (operator != "NOT" or not flat):
            flat += node.operands
        else:
            flat.append(node)
    return flat[0] if len(flat) == 1 else Operation(operator, tuple(flat))


def leaves(node: Node) -> Iterator[Node]:
    """The terms and references of a line."""
    if isinstance(node, Operation):
        for operand in node.operands:
            yield from leaves(operand)
    else:
        yield node
