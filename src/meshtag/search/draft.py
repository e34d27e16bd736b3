"""A drafted search: its concepts and their terms, and the lines or the single query that they make."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from meshtag.search.strategy import FreeText, Node, Reference, SubjectTerm, Substance, joined
from meshtag.search.text_index import words_in

TermKind = Literal["heading", "supplementary", "text"]


class SearchTerm(Struct, frozen=True):
    """`text` is a name, or words with perhaps a final *. `seeds` numbers those found, from 0."""

    kind: TermKind
    text: str
    seeds: tuple[int, ...] = ()
    origin: str = ""
    ui: str | None = None

    def __post_init__(self) -> None:
        if not words_in(self.text):
            raise ValueError("a term needs a word")

    def node(self) -> Node:
        if self.kind == "text":
            *leading, last = words_in(self.text)
            return FreeText((*leading, last + "*" * self.text.endswith("*")))
        return SubjectTerm(self.text) if self.kind == "heading" else Substance(self.text)


class SearchConcept(Struct, frozen=True):
    name: str
    required: bool
    terms: tuple[SearchTerm, ...]

    def seeds(self, kind: TermKind | None = None) -> set[int]:
        return {seed for term in self.terms if kind in (None, term.kind) for seed in term.seeds}


class Draft(Struct, frozen=True):
    """`concepts` has the required ones first, and then those that most seeds have."""

    concepts: tuple[SearchConcept, ...]
    misfits: tuple[int, ...] = ()  # the seeds that were left out of account
    warnings: tuple[str, ...] = ()

    @property
    def required(self) -> list[SearchConcept]:
        return [concept for concept in self.concepts if concept.required and concept.terms]


class DraftLine(Struct, frozen=True):
    number: int
    node: Node
    query: Node  # the same without references
    seeds: frozenset[int]
    concept: str | None  # None on the line that joins the concepts


def _group(term: SearchTerm) -> tuple[TermKind, bool]:
    """The phrases that no seed has get a line of their own."""
    return term.kind, term.kind == "text" and not term.seeds


def query_of(concepts: Sequence[SearchConcept]) -> Node:
    return lines_of(concepts)[-1].query


def lines_of(concepts: Sequence[SearchConcept]) -> list[DraftLine]:
    """For each concept, lines of headings and of free text and their OR; then the AND of the concepts."""
    lines: list[DraftLine] = []

    def combine(operator: Literal["AND", "OR"], parts: list[DraftLine], concept: str | None) -> DraftLine:
        if len(parts) > 1:
            seeds = (frozenset.union if operator == "OR" else frozenset.intersection)(
                *(p.seeds for p in parts)
            )
            node = joined(operator, (Reference(part.number) for part in parts))
            query = joined(operator, (part.query for part in parts))
            lines.append(DraftLine(len(lines) + 1, node, query, seeds, concept))
        return lines[-1]

    ends = []
    for concept in concepts:
        start = len(lines)
        for group in sorted(set(map(_group, concept.terms))):
            terms = [term for term in concept.terms if _group(term) == group]
            node = joined("OR", (term.node() for term in terms))
            seeds = frozenset(seed for term in terms for seed in term.seeds)
            lines.append(DraftLine(len(lines) + 1, node, node, seeds, concept.name))
        ends.append(combine("OR", lines[start:], concept.name))
    if ends:
        combine("AND", ends, None)
    return lines
