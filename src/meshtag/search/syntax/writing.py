"""What the writers of all syntaxes share."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from meshtag.search.strategy import FreeText, Node, Operation, Reference, SubjectTerm, Substance
from meshtag.search.text_index import Words


@dataclass(frozen=True)
class Syntax:
    """How one database spells a draft. `free_text` gives the terms to join with OR for some phrases."""

    title: str
    heading: Callable[[str], str]
    substance: Callable[[str], str]
    free_text: Callable[[Sequence[Words]], list[str]]
    reference: str  # with {} for a line's number
    label: str  # the same, at the start of the line
    lower_case: bool = False  # of operators

    def write(self, node: Node) -> str:
        operator = node.operator if isinstance(node, Operation) else "OR"
        return f" {operator.lower() if self.lower_case else operator} ".join(self._operands(node))

    def _operands(self, node: Node) -> Iterator[str]:
        if not isinstance(node, Operation):
            node = Operation("OR", (node,))
        for is_text, run in groupby(node.operands, lambda operand: isinstance(operand, FreeText)):
            if is_text and node.operator == "OR":
                yield from self.free_text([text.words for text in run if isinstance(text, FreeText)])
            else:
                yield from map(self._operand, run)

    def _operand(self, node: Node) -> str:
        match node:
            case SubjectTerm():
                return self.heading(_inert(node.name))
            case Substance():
                return self.substance(_inert(node.name))
            case Reference():
                return self.reference.format(node.line)
            case Operation() | FreeText():
                return f"({self.write(node)})"
        raise TypeError(f"a draft holds no {type(node).__name__}")


def _inert(name: str) -> str:
    """A name without the characters that have a meaning even between quotes."""
    return " ".join(re.sub(r'["“”\[\]*?$#]', " ", name).split())


def spelt(words: Words) -> str:
    """A phrase as people write it, with the apostrophe of a possessive."""
    return re.sub(r"(?<=[a-z]{2}) s\b(?!\*)", "'s", " ".join(words))
