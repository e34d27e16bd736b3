"""The bibliographic details that carry over when a record is written in another format than its own."""

from dataclasses import dataclass

from msgspec.structs import replace

from meshtag.citation import AssignedHeading, Citation
from meshtag.formats.cleaning import as_pmid, doi_in, one_line, tidy
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, Original, first, listed, pmid_of


@dataclass(frozen=True)
class Metadata:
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


def _named(heading: AssignedHeading, output: Output) -> AssignedHeading:
    return heading if heading.name else replace(heading, name=output.name_of(heading.ui))


def metadata_of(citation: Citation, output: Output) -> Metadata:
    original, identifier = citation.original, one_line(citation.id or "")
    fields: Fields = {"pmid": [identifier] if as_pmid(identifier) == identifier else []}
    if isinstance(original, Original):
        fields = original.fields
    pmid, doi = pmid_of(fields), doi_in(first(fields, "doi")) or doi_in(identifier)
    keywords = listed(fields, "keywords")
    from_keywords = bool(keywords) and not listed(fields, "mesh")
    return Metadata(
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
        mesh=[] if from_keywords else [_named(heading, output) for heading in citation.headings],
    )
