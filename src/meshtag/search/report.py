"""A draft in one syntax, with the seeds by their ids: what every output format shows."""

from collections.abc import Sequence

from msgspec import Struct

from meshtag.search.draft import Draft, DraftLine, SearchConcept, TermKind, lines_of
from meshtag.search.seeds import Seed
from meshtag.search.syntax import SYNTAXES
from meshtag.search.syntax.writing import Syntax


class ReportedTerm(Struct, frozen=True):
    kind: TermKind
    text: str
    ui: str | None
    origin: str
    seeds: list[str]


class ReportedConcept(Struct, frozen=True):
    name: str
    required: bool
    seeds: list[str]
    lacking: list[str]
    terms: list[ReportedTerm]


class ReportedLine(Struct, frozen=True):
    label: str
    text: str
    concept: str | None
    found: int  # seeds
    hits: int | None = None  # in PubMed, if it was asked


class ReportedSeed(Struct, frozen=True):
    id: str
    title: str
    indexed: bool  # whether it has NLM's headings
    found: bool
    fits: bool


class DraftReport(Struct, frozen=True):
    syntax: str
    query: str
    lines: list[ReportedLine]
    concepts: list[ReportedConcept]
    seeds: list[ReportedSeed]
    warnings: list[str]

    @property
    def optional(self) -> list[ReportedConcept]:
        return [concept for concept in self.concepts if not concept.required]


def numbered(lines: Sequence[DraftLine], syntax: Syntax) -> str:
    return "".join(f"{syntax.label.format(line.number)} {syntax.write(line.node)}\n" for line in lines)


def report_draft(
    draft: Draft, seeds: Sequence[Seed], syntax_name: str, hits: Sequence[int] = ()
) -> DraftReport:
    """`hits` may hold a number for each line. A draft that requires nothing has no lines."""
    syntax, lines = SYNTAXES[syntax_name], lines_of(draft.required)
    found = lines[-1].seeds if lines else frozenset()
    return DraftReport(
        syntax=syntax_name,
        query=syntax.write(lines[-1].query) if lines else "",
        lines=[
            ReportedLine(
                syntax.label.format(line.number),
                syntax.write(line.node),
                line.concept,
                len(line.seeds),
                hits[place] if hits else None,
            )
            for place, line in enumerate(lines)
        ],
        concepts=[_concept(concept, seeds) for concept in draft.concepts],
        seeds=[
            ReportedSeed(
                seed.label, seed.title, seed.is_indexed, number in found, number not in draft.misfits
            )
            for number, seed in enumerate(seeds)
        ],
        warnings=list(draft.warnings),
    )


def _concept(concept: SearchConcept, seeds: Sequence[Seed]) -> ReportedConcept:
    found = concept.seeds()
    return ReportedConcept(
        concept.name,
        concept.required,
        [seeds[number].label for number in sorted(found)],
        [seed.label for number, seed in enumerate(seeds) if number not in found],
        [
            ReportedTerm(term.kind, term.text, term.ui, term.origin, [seeds[n].label for n in term.seeds])
            for term in concept.terms
        ],
    )
