"""Reading PubMed XML: NLM's baseline and update files, and what E-utilities return."""

from collections.abc import Iterator
from typing import NamedTuple

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation
from meshtag.formats.cleaning import prose, tidy, year_in
from meshtag.formats.reading import Input, opened
from meshtag.formats.record import Fields, Found, Original
from meshtag.formats.source import InputFile, OnError, ReadOptions
from meshtag.formats.xml.elements import Element, parse, records, text_of, texts

OURS = "meshtag"  # the `Source` attribute of each element that we add

_ARTICLES = "PubmedArticle|PubmedBookArticle"
_JOURNAL_NAMES = ("ISOAbbreviation", "Title", "BookTitle")


class PmidUpdate(NamedTuple):
    """What a file says of one PMID: its record, or None if it is deleted."""

    pmid: str
    version: int
    citation: Citation | None


def _children(element: Element | None) -> dict[object, Element]:
    """Children by name: several times faster than a path search for each."""
    return {} if element is None else {child.tag: child for child in element}


def _theirs(parent: Element | None, name: str) -> list[Element]:
    return [] if parent is None else [e for e in parent.iterchildren(name) if e.get("Source") != OURS]


def document_of(record: Element) -> Element:
    """The element that holds the PMID."""
    return next(record.iterchildren("MedlineCitation", "BookDocument"), record)


def _abstract(abstract: Element | None) -> str:
    """The sections, each after its label as in MEDLINE text."""
    parts = []
    for section in _theirs(abstract, "AbstractText"):
        label, text = section.get("Label", "UNLABELLED"), text_of(section)
        parts.append(text if label in ("UNLABELLED", "") else f"{label}: {text}")
    return prose(" ".join(parts))


def headings_in(listing: Element | None) -> tuple[AssignedHeading, ...]:
    """The headings of a `MeshHeadingList`, without our own."""
    found = []
    for heading in _theirs(listing, "MeshHeading"):
        descriptor, qualifiers = None, []
        for part in heading:
            if part.tag == "DescriptorName":
                descriptor = part
            elif part.tag == "QualifierName":
                qualifiers.append(AssignedQualifier(_name(part), part.get("MajorTopicYN") == "Y"))
        if descriptor is not None:
            major = descriptor.get("MajorTopicYN") == "Y"
            found.append(
                AssignedHeading(descriptor.get("UI", ""), _name(descriptor), major, tuple(qualifiers))
            )
    return tuple(found)


def _name(element: Element | None) -> str:
    return "" if element is None else " ".join((element.text or "").split())


def _citation(text: str, record: Element) -> Citation:
    document = document_of(record)
    top = _children(document)
    article = _children(top["Article"]) if "Article" in top else top
    journal = _children(article.get("Journal", article.get("Book")))
    date = _children(journal.get("JournalIssue")).get("PubDate", journal.get("PubDate"))
    titles = (article.get("ArticleTitle"), article.get("VernacularTitle"), journal.get("BookTitle"))
    abstract = _abstract(article.get("Abstract"))
    if not abstract and "OtherAbstract" in top:
        others = document.iterchildren("OtherAbstract")
        abstract = _abstract(min(others, key=lambda other: other.get("Language", "eng") != "eng"))
    names = (_children(top.get("MedlineJournalInfo")).get("MedlineTA"), *map(journal.get, _JOURNAL_NAMES))
    types = _theirs(article.get("PublicationTypeList", document), "PublicationType")
    headings = headings_in(top.get("MeshHeadingList"))
    return Citation(
        id=_name(top.get("PMID")) or _other_id(document) or None,
        title=next(filter(None, (prose(text_of(title)) for title in titles)), ""),
        abstract=abstract,
        journal=next(filter(None, map(_name, names)), None),
        year=None if date is None else year_in(" ".join(part.text or "" for part in date)),
        indexing_method=document.get("IndexingMethod"),
        publication_types=tuple(map(_name, types)) or None,
        headings=headings,
        original=Original("pubmed-xml", text, fields=_fields(record, headings)),
    )


def _other_id(document: Element) -> str:
    return tidy("".join(texts(document, "OtherID", "Article/ELocationID[@EIdType='doi']")[:1]))


def _changes(source: InputFile) -> Iterator[tuple[int, PmidUpdate]]:
    head = source.head()
    bare = "<MedlineCitation" in head and "<PubmedArticle" not in head  # NLM's files before 2017
    for line, text, record in records(source, f"{'MedlineCitation' if bare else _ARTICLES}|DeleteCitation"):
        document = document_of(record)
        citation = None
        if record.tag != "DeleteCitation":
            citation = _citation(f"<PubmedArticle>{text}</PubmedArticle>" if bare else text, record)
            if not (citation.id or citation.title or citation.abstract or len(document) > 1):
                source.skip("the record has no PMID, title or abstract", line)
                continue
        pmids = list(document.iterchildren("PMID"))
        for pmid in pmids if citation is None else pmids[:1] or [document]:
            version = pmid.get("Version", "1")
            yield line, PmidUpdate(_name(pmid), int(version[:9]) if version.isdecimal() else 1, citation)


def changes(path: Input, name: str | None = None, on_error: OnError | None = None) -> Iterator[PmidUpdate]:
    """Every record and deletion of a file, in order. A set with neither is no fault here."""
    with opened(path, ReadOptions(), name, on_error) as source:
        if "<PubmedArticleSet" not in source.head() and "<MedlineCitation" not in source.head():
            raise source.error("is not PubMed XML")
        yield from (change for _, change in _changes(source))


def read(source: InputFile) -> Found:
    return ((line, change.citation) for line, change in _changes(source) if change.citation)


def fields(original: Original) -> Fields:
    record = parse(original.text)
    return _fields(record, headings_in(document_of(record).find("MeshHeadingList")))


def _author(author: Element) -> str:
    parts = _children(author)
    last, given = (
        next((text for name in names if (text := text_of(parts.get(name))).strip()), "")
        for names in (("LastName", "CollectiveName"), ("ForeName", "Initials"))
    )
    return f"{last}, {given}" if last and given else last or given


def _fields(record: Element, headings: tuple[AssignedHeading, ...]) -> Fields:
    document = document_of(record)
    return {
        "pmid": texts(document, "PMID"),
        "doi": texts(record, "*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
        "authors": list(map(_author, document.iter("Author"))),
        "volume": texts(document, ".//Volume"),
        "issue": texts(document, ".//Issue"),
        "pages": texts(document, ".//MedlinePgn", ".//StartPage"),
        "issn": texts(document, ".//ISSN"),
        "keywords": texts(document, "KeywordList/Keyword"),
        "mesh": [heading.name or heading.ui for heading in headings],
    }
