"""The bibliographic details that carry over when a record is written in another format than its own."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from meshtag.citation import AssignedHeading, Citation
from meshtag.formats.cleaning import as_pmid, doi_in, one_line, tidy
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, Original, first, listed, original_in, pmid_of


class GroupName(str):
    """An author that is an organisation, whose name has no family and given parts."""

    __slots__ = ()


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
    authors: list[str]  # a group is a `GroupName`
    volume: str
    issue: str
    pages: str
    issn: str
    url: str
    language: str
    keywords: list[str]  # never the record's headings
    types: list[str]
    mesh: list[AssignedHeading]
    supplementary: list[AssignedHeading]


def _named(heading: AssignedHeading, output: Output) -> AssignedHeading:
    return heading if heading.name else replace(heading, name=output.name_of(heading.ui))


def _authors(fields: Fields) -> list[str]:
    names = filter(None, (tidy(name) for value in fields.get("authors", ()) for name in value.split(";")))
    return [GroupName(name.rstrip(", ")) if name.endswith(",") else name for name in names]


def author_text(name: str) -> str:
    """An author for a format that marks a group by a final comma."""
    return f"{name}," if isinstance(name, GroupName) else name


def _original(citation: Citation) -> Original:
    """A citation that no reader made has no fields, but an id that is a number is taken as its PMID."""
    if (original := original_in("pubmed-xml", citation)) and not original.fields:
        from meshtag.formats.xml.pubmed import fields

        return replace(original, fields=fields(original))
    if isinstance(citation.original, Original):
        return citation.original
    identifier = one_line(citation.id or "")
    return Original("", fields={"pmid": [identifier] if as_pmid(identifier) == identifier else []})


def pmid_in(citation: Citation) -> str:
    return pmid_of(_original(citation).fields)


def metadata_of(citation: Citation, output: Output, *, no_place_for: Iterable[str] = ()) -> Metadata:
    """The record's details. If it came in another format, `output` is told what they leave out.

    `no_place_for` names the attributes of `Metadata` that the caller will not write.
    """
    original = _original(citation)
    record = _metadata(citation, original.fields, output)
    if original.format != output.format:
        accession = first(original.fields, "accession")
        if accession not in ("", record.pmid, record.doi, record.other_id):
            output.leave_out([_name_of_accession(accession, original)])
        unwritten = {
            **{name: getattr(record, name) for name in no_place_for},
            "source": citation.source,
            "indexing method": citation.indexing_method and output.format != "pubmed-xml",
        }
        output.leave_out(name.replace("_", " ") for name, value in unwritten.items() if value)
        output.leave_out(original.fields.get("others", ()))
        output.leave_out(surroundings_of(original))
    return record


def _name_of_accession(accession: str, original: Original) -> str:
    """As the file's owner knows it."""
    if original.format == "bibtex":
        return "citation keys"
    cells = zip(original.columns, original.cells, strict=False) if original.table else ()
    return next((column for column, cell in cells if tidy(str(cell)) == accession), "accession number")


def surroundings_of(original: Original) -> list[str]:
    """Names for the parts of a record's file that belong to no record."""
    table = original.table
    parts = {
        "what stood between the records": any(map(str.strip, (*original.before, *original.after))),
        "the lines above the header": table and table.above,
        "the workbook's formatting, formulas, links and other sheets": table and not table.separator,
    }
    return [name for name, is_there in parts.items() if is_there]


def _metadata(citation: Citation, fields: Fields, output: Output) -> Metadata:
    identifier = one_line(citation.id or "")
    pmid, doi = pmid_of(fields), doi_in(first(fields, "doi")) or doi_in(identifier)
    return Metadata(
        pmid=pmid,
        other_id="" if identifier in (pmid, doi) else identifier,
        doi=doi,
        title=one_line(citation.title),
        abstract=one_line(citation.abstract),
        journal=one_line(citation.journal or ""),
        year=str(citation.year or ""),
        authors=_authors(fields),
        volume=first(fields, "volume"),
        issue=first(fields, "issue"),
        pages="-".join(filter(None, (first(fields, "pages"), first(fields, "last_page")))),
        issn=first(fields, "issn"),
        url=first(fields, "url"),
        language=first(fields, "language"),
        keywords=listed(fields, "keywords"),
        types=[one_line(name) for name in citation.publication_types or ()],
        mesh=[_named(heading, output) for heading in citation.headings],
        supplementary=[_named(concept, output) for concept in citation.supplementary or ()],
    )


def leave_out_details(citation: Citation, output: Output, *, has_abstract: bool = False) -> None:
    """Tell an output that holds only results what it leaves out, but for a journal, a year and the like."""
    original = _original(citation)
    parts = {
        "abstracts": citation.abstract and not has_abstract,
        "authors": original.fields.get("authors"),
        "keywords": original.fields.get("keywords"),
        "the records' own headings": (citation.headings or citation.supplementary) and not output.reviewed,
    }
    output.leave_out(name for name, value in parts.items() if value)
    output.leave_out([*original.fields.get("others", ()), *surroundings_of(original)])
