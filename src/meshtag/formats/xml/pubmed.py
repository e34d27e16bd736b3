"""Reading PubMed XML: NLM's baseline and update files, and what E-utilities return."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any, NamedTuple

from lxml import etree

from meshtag.citation import AssignedHeading, AssignedQualifier, Citation
from meshtag.formats.cleaning import group_author, is_english, prose, tidy, year_in
from meshtag.formats.reading import Input, opened
from meshtag.formats.record import Fields, Found, Original, with_surroundings
from meshtag.formats.source import InputFile, OnError, ReadOptions
from meshtag.formats.xml.elements import Element, other_children, parse, records, text_of, texts

OURS = "meshtag"  # the `Source` attribute of each element that we add

UNKNOWN_LANGUAGE = "und"

_READ_NAMES = (
    "PMID Article MedlineJournalInfo ChemicalList SupplMeshList MeshHeadingList KeywordList Journal "
    "ArticleTitle Pagination ELocationID Abstract AuthorList Language PublicationTypeList PublicationType"
)
_READ = frozenset(_READ_NAMES.split())
_DOIS: Callable[[Element], Any] = etree.XPath(
    "(*/Article|*/Book)/ELocationID[@EIdType='doi'][not(@ValidYN='N')]"
    " | */ArticleIdList/ArticleId[@IdType='doi']"
)
_INNER_OTHERS: Callable[[Element], Any] = etree.XPath(
    "*/Article/AuthorList/Author[AffiliationInfo][1]/AffiliationInfo[1]"
    " | */Article/Abstract/CopyrightInformation | */History | */ReferenceList[1]"
)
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


def heading_in(element: Element) -> AssignedHeading | None:
    """The heading of a `MeshHeading`."""
    descriptor, qualifiers = None, []
    for part in element:
        if part.tag == "DescriptorName":
            descriptor = part
        elif part.tag == "QualifierName":
            qualifiers.append(AssignedQualifier(_name(part), part.get("MajorTopicYN") == "Y"))
    if descriptor is None:
        return None
    major = descriptor.get("MajorTopicYN") == "Y"
    return AssignedHeading(descriptor.get("UI", ""), _name(descriptor), major, tuple(qualifiers))


def headings_in(listing: Element | None) -> tuple[AssignedHeading, ...]:
    """The headings of a `MeshHeadingList`, without our own."""
    return tuple(filter(None, map(heading_in, _theirs(listing, "MeshHeading"))))


def _concepts(top: dict[object, Element], descriptors: set[str]) -> tuple[AssignedHeading, ...]:
    """The supplementary concepts. `ChemicalList` also has the substances that are descriptors."""
    names = [c.find("NameOfSubstance") for c in _theirs(top.get("ChemicalList"), "Chemical")]
    names += _theirs(top.get("SupplMeshList"), "SupplMeshName")
    found = (AssignedHeading(name.get("UI", ""), _name(name)) for name in names if name is not None)
    return tuple(dict.fromkeys(c for c in found if not c.ui.startswith("D") and c.name not in descriptors))


def _name(element: Element | None) -> str:
    return "" if element is None else " ".join((element.text or "").split())


def _citation(text: str | None, record: Element, with_fields: bool) -> Citation:
    document = document_of(record)
    top = _children(document)
    article = _children(top["Article"]) if "Article" in top else top
    journal = _children(article.get("Journal", article.get("Book")))
    date = _children(journal.get("JournalIssue")).get("PubDate", journal.get("PubDate"))
    titles = (article.get("ArticleTitle"), article.get("VernacularTitle"), journal.get("BookTitle"))
    abstract = _abstract(article.get("Abstract"))
    if not abstract and "OtherAbstract" in top:
        others = document.iterchildren("OtherAbstract")
        english_first = sorted(others, key=lambda other: not is_english(other.get("Language", "eng")))
        abstract = next(filter(None, map(_abstract, english_first)), "")
    names = (_children(top.get("MedlineJournalInfo")).get("MedlineTA"), *map(journal.get, _JOURNAL_NAMES))
    types = _theirs(article.get("PublicationTypeList", document), "PublicationType")
    headings = headings_in(top.get("MeshHeadingList"))
    details = _fields(record, headings) if with_fields else {}
    concepts = _concepts(top, {heading.name for heading in headings})
    return Citation(
        id=_name(top.get("PMID")) or _other_id(record) or None,
        title=next(filter(None, (prose(text_of(title)) for title in titles)), ""),
        abstract=abstract,
        journal=next(filter(None, map(_name, names)), None),
        year=None if date is None else year_in(" ".join(part.text or "" for part in date)),
        indexing_method=document.get("IndexingMethod"),
        publication_types=tuple(map(_name, types)) or None,
        headings=headings,
        supplementary=concepts if concepts or headings else None,
        original=Original("pubmed-xml", text, fields=details) if text else None,
    )


def _other_id(record: Element) -> str:
    paths = ("*/OtherID", "PubmedData/ArticleIdList/ArticleId[@IdType='pii']")
    return tidy("".join([*texts(record, *paths), *map(_name, _DOIS(record))][:1]))


def _changes(source: InputFile, originals: bool = True) -> Iterator[tuple[int, PmidUpdate]]:
    head = source.head()
    bare = "<MedlineCitation" in head and "<PubmedArticle" not in head  # NLM's files before 2017
    for line, text, record in records(source, f"{'MedlineCitation' if bare else _ARTICLES}|DeleteCitation"):
        document = document_of(record)
        citation = None
        if record.tag != "DeleteCitation":
            whole = f"<PubmedArticle>{text}</PubmedArticle>" if bare else text
            citation = _citation(whole if originals else None, record, source.options.indexing)
            if not (citation.id or citation.title or citation.abstract or len(document) > 1):
                source.skip("the record has no PMID, title or abstract", line)
                continue
        pmids = list(document.iterchildren("PMID"))
        for pmid in pmids if citation is None else pmids[:1] or [document]:
            version = pmid.get("Version", "1")
            yield line, PmidUpdate(_name(pmid), int(version[:9]) if version.isdecimal() else 1, citation)


def changes(
    path: Input,
    name: str | None = None,
    on_error: OnError | None = None,
    *,
    originals: bool = True,
    encoding: str | None = None,
) -> Iterator[PmidUpdate]:
    """Every record and deletion of a file, in order. A set with neither is no fault here.

    Without `originals` it is faster, but the citations have only what a corpus holds.
    """
    with opened(path, ReadOptions(encoding=encoding), name, on_error) as source:
        if "<PubmedArticleSet" not in source.head() and "<MedlineCitation" not in source.head():
            raise source.error("is not PubMed XML")
        yield from (change for _, change in _changes(source, originals))


def read(source: InputFile) -> Found:
    """A deletion is no record. It is kept, as its `PMID` element, for the writer."""
    return with_surroundings(
        (line, change.citation)
        if change.citation
        else f'<PMID Version="{change.version}">{escape(change.pmid)}</PMID>'
        for line, change in _changes(source)
    )


def fields(original: Original) -> Fields:
    """For a record that was not read for indexing: they are slow to gather, and few callers need them."""
    record = parse(original.text)
    return _fields(record, headings_in(document_of(record).find("MeshHeadingList")))


def _author(author: Element) -> str:
    parts = {part.tag: part.text or "" for part in author}
    if "CollectiveName" in parts:
        return group_author(text_of(author.find("CollectiveName")))
    last, given = parts.get("LastName", ""), parts.get("ForeName") or parts.get("Initials")
    return f"{last}, {given}" if last and given else last or given or ""


def _named(parts: dict[object, Element], *names: str) -> list[str]:
    """The text of the first of these children that has any."""
    return [text for name in names if (text := _name(parts.get(name)))][:1]


def _fields(record: Element, headings: tuple[AssignedHeading, ...]) -> Fields:
    document = document_of(record)
    top = _children(document)
    article = top.get("Article", document)
    # A chapter has its own authors, and its book has editors.
    lists = [*article.iterchildren("AuthorList")] or [*document.iterfind("Book/AuthorList")]
    authors = (
        a for listing in lists if listing.get("Type") != "editors" for a in listing.iterchildren("Author")
    )
    parts = _children(article)
    journal, pages = _children(parts.get("Journal", parts.get("Book"))), _children(parts.get("Pagination"))
    issue = _children(journal.get("JournalIssue")) or journal
    others = [*other_children(document, _READ), *other_children(top.get("Article"), _READ)]
    return {
        "pmid": [_name(top.get("PMID"))],
        "doi": list(map(_name, _DOIS(record)[-1:])),
        "authors": [_author(author) for author in authors if author.get("ValidYN") != "N"],
        "volume": _named(issue, "Volume"),
        "issue": _named(issue, "Issue"),
        "pages": _named(pages, "MedlinePgn", "StartPage"),
        "last_page": [] if _named(pages, "MedlinePgn") else _named(pages, "EndPage"),
        "issn": _named(journal, "ISSN"),
        "language": [
            name for name in map(_name, article.iterchildren("Language")) if name != UNKNOWN_LANGUAGE
        ],
        "keywords": [
            text_of(k)
            for listing in _theirs(document, "KeywordList")
            for k in listing.iterchildren("Keyword")
        ],
        "mesh": [heading.name or heading.ui for heading in headings],
        "others": others + [str(part.tag) for part in _INNER_OTHERS(record)],
    }
