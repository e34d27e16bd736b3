"""The bibliographic details that carry over when a record is written in another format than its own."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from meshtag.citation import AssignedHeading, Citation
from meshtag.formats.cleaning import as_pmid, doi_in, one_line, tidy
from meshtag.formats.record import Fields, Original, first, listed, pmid_of
from meshtag.formats.registry import field_reader

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary


@dataclass(frozen=True)
class Details:
    """Every value is on one line, and empty where unknown."""

    pmid: str
    other_id: str  # the citation's id, if that is neither its PMID nor its DOI
    doi: str
    title: str
    abstract: str
    journal: str
    year: str
    authors: list[str]
    volume: str
    issue: str
    pages: str
    issn: str
    url: str
    keywords: list[str]
    types: list[str]
    mesh: list[AssignedHeading]  # from a real MeSH field; those read from keywords stay keywords


@cache
def bundled_vocabulary() -> "Vocabulary":
    from meshtag.mesh import load_vocabulary

    return load_vocabulary()


def _named(heading: AssignedHeading) -> AssignedHeading:
    number = None if heading.name else bundled_vocabulary().numbers.get(heading.ui)
    return heading if number is None else replace(heading, name=bundled_vocabulary().names[number])


def details_of(citation: Citation) -> Details:
    original, identifier = citation.original, one_line(citation.id or "")
    fields: Fields = {"pmid": [identifier] if as_pmid(identifier) == identifier else []}
    if isinstance(original, Original):
        fields = field_reader(original.format)(original)
    pmid, doi = pmid_of(fields), doi_in(first(fields, "doi")) or doi_in(identifier)
    keywords = listed(fields, "keywords")
    from_keywords = bool(keywords) and not listed(fields, "mesh")
    return Details(
        pmid=pmid,
        other_id="" if identifier in (pmid, doi) else identifier,
        doi=doi,
        title=one_line(citation.title),
        abstract=one_line(citation.abstract),
        journal=one_line(citation.journal or ""),
        year=str(citation.year or ""),
        authors=[name for value in fields.get("authors", ()) for name in map(tidy, value.split(";")) if name],
        volume=first(fields, "volume"),
        issue=first(fields, "issue"),
        pages="-".join(filter(None, (first(fields, "pages"), first(fields, "last_page")))),
        issn=first(fields, "issn"),
        url=first(fields, "url"),
        keywords=keywords,
        types=[one_line(name) for name in citation.publication_types or ()],
        mesh=[] if from_keywords else [_named(heading) for heading in citation.headings],
    )
