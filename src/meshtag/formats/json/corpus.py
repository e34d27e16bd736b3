"""The corpus's layout of a JSON line. Its text is taken exactly as it is."""

from typing import Annotated

import msgspec

from meshtag.citation import AssignedHeading, Citation
from meshtag.formats.cleaning import as_pmid, is_absent
from meshtag.formats.notation import parse_concepts
from meshtag.formats.output import bundled_vocabulary
from meshtag.formats.record import Original


class CorpusLine(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    id: str | int | None = None
    title: str | None = None
    abstract: str | None = None
    journal: str | None = None
    year: Annotated[int, msgspec.Meta(ge=0, le=9999)] | None = None
    source: str | None = None
    indexing_method: str | None = None
    publication_types: tuple[str, ...] | None = None
    headings: tuple[AssignedHeading, ...] = ()
    supplementary: tuple[str, ...] | None = None


def _text(text: str | None) -> str:
    return "" if text is None or is_absent(text) else text


def corpus_citation(row: CorpusLine, line: str | None) -> Citation:
    """`line` is kept with the citation, if it is given."""
    identifier, original = None if row.id is None else str(row.id), None
    if line is not None:
        is_citation = row.journal or row.source or row.headings  # bare texts are often just numbered
        is_pmid = is_citation and identifier and as_pmid(identifier) == identifier
        original = Original("jsonl", line, fields={"pmid": [str(identifier)]} if is_pmid else {})
    return Citation(
        id=identifier,
        title=_text(row.title),
        abstract=_text(row.abstract),
        journal=row.journal,
        year=row.year,
        source=row.source,
        indexing_method=row.indexing_method,
        publication_types=row.publication_types,
        headings=row.headings,
        supplementary=None if row.supplementary is None else parse_concepts(row.supplementary),
        original=original,
    )


def corpus_line(citation: Citation) -> bytes:
    """The citation as one line of a corpus. A supplementary concept is its UI, or its name if it has none."""
    row = msgspec.structs.asdict(citation)
    del row["original"]
    if citation.supplementary:
        row["supplementary"] = [concept.ui or _ui_of(concept.name) for concept in citation.supplementary]
    for key in ("indexing_method", "supplementary"):
        if row[key] is None:
            del row[key]
    return msgspec.json.encode(row) + b"\n"


def _ui_of(name: str) -> str:
    concepts = bundled_vocabulary().supplementary
    number = concepts.resolve(name)
    return name if number is None else concepts.ui(number)
