"""Writing PubMed XML. Each element that we add carries `Source="meshtag"`."""

from lxml import etree
from msgspec.structs import replace

from meshtag.citation import AssignedHeading, Citation, Heading, Headings
from meshtag.formats.cleaning import one_line
from meshtag.formats.metadata import Metadata, metadata_of
from meshtag.formats.notation import marked, new_labels, provenance, spell
from meshtag.formats.output import Output
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.formats.record import Results, original_in
from meshtag.formats.xml.elements import Element, parse
from meshtag.formats.xml.pubmed import OURS, document_of, headings_in
from meshtag.labels import space_of

_START = b"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" \
"https://dtd.nlm.nih.gov/ncbi/pubmed/out/pubmed_250101.dtd">
<PubmedArticleSet>
"""
# What the DTD puts after each list.
_LAST = (
    "NumberOfReferences PersonalNameSubjectList OtherID OtherAbstract KeywordList CoiStatement "
    "SpaceFlightMission InvestigatorList GeneralNote"
)
_FOLLOWERS = {
    "ChemicalList": "SupplMeshList CitationSubset CommentsCorrectionsList GeneSymbolList "
    f"MeshHeadingList {_LAST}",
    "MeshHeadingList": _LAST,
    "PublicationTypeList": "VernacularTitle ArticleDate",
    "KeywordList": "ContributionDate DateRevised GrantList ItemList ReferenceList",
}


def _add(parent: Element, path: str, text: str | None = None, **attributes: str) -> Element:
    """Append a chain of elements; the last gets the text and the attributes that are not empty."""
    for name in path.split("/"):
        parent = etree.SubElement(parent, name)
    parent.text = one_line(text or "") or None
    parent.attrib.update({name: one_line(value) for name, value in attributes.items() if value})
    return parent


def _add_known(parent: Element, path: str, text: str, **attributes: str) -> None:
    if text:
        _add(parent, path, text, **attributes)


def _list(parent: Element, name: str, *, new: bool = False) -> Element:
    """The parent's list of this name, made at its place if need be."""
    found = None if new else parent.find(name)
    if found is None:
        found = etree.SubElement(parent, name)
        for follower in list(parent.iterchildren(*_FOLLOWERS[name].split()))[:1]:
            follower.addprevious(found)
    return found


def _add_heading(
    document: Element, heading: Heading | AssignedHeading, output: Output, **attributes: str
) -> None:
    element = _add(_list(document, "MeshHeadingList"), "MeshHeading", **attributes)
    own_star = spell(heading).startswith("*")
    ui = heading.ui or output.ui_of(heading.name)
    _add(element, "DescriptorName", heading.name, UI=ui, MajorTopicYN="NY"[own_star])
    for qualifier in heading.qualifiers or ():
        ui = QUALIFIER_UIS.get(qualifier.name, "")
        _add(element, "QualifierName", qualifier.name, UI=ui, MajorTopicYN="NY"[qualifier.major])


def _add_concept(
    document: Element, heading: Heading | AssignedHeading, output: Output, **attributes: str
) -> None:
    element = _add(_list(document, "ChemicalList"), "Chemical", **attributes)
    _add(element, "RegistryNumber", "0")
    _add(element, "NameOfSubstance", heading.name, UI=heading.ui)


_ADDERS = {"headings": _add_heading, "supplementary": _add_concept}  # by label space


def _add_article(document: Element, record: Metadata, output: Output) -> None:
    article = _add(document, "Article", PubModel="Print")
    journal = _add(article, "Journal")
    _add_known(journal, "ISSN", record.issn, IssnType="Print")
    issue = _add(journal, "JournalIssue", CitedMedium="Print")
    _add_known(issue, "Volume", record.volume)
    _add_known(issue, "Issue", record.issue)
    _add(issue, "PubDate/Year", record.year)
    _add_known(journal, "Title", record.journal)
    _add(article, "ArticleTitle", record.title)
    _add_known(article, "Pagination/MedlinePgn", record.pages)
    _add_known(article, "ELocationID", record.doi, EIdType="doi")
    _add_known(article, "Abstract/AbstractText", record.abstract)
    if record.authors:
        authors = _add(article, "AuthorList")
        for name in record.authors:
            author, (last, _, given) = _add(authors, "Author"), name.partition(",")
            _add(author, "LastName", last)
            _add_known(author, "ForeName", given)
    for name in record.types:
        _add(_list(article, "PublicationTypeList"), "PublicationType", name, UI=output.ui_of(name))


def _converted(citation: Citation, output: Output) -> Element:
    record, root = metadata_of(citation, output), etree.Element("PubmedArticle")
    method = citation.indexing_method or ""
    document = _add(root, "MedlineCitation", Status="Publisher", Owner="NOTNLM", IndexingMethod=method)
    _add(document, "PMID", record.pmid, Version="1")
    _add_article(document, record, output)
    _add(document, "MedlineJournalInfo/MedlineTA", record.journal)
    for heading in record.mesh:
        _add_heading(document, heading, output)
    _add_known(document, "OtherID", record.other_id, Source="NOTNLM")
    if record.keywords:
        keywords = _add(document, "KeywordList", Owner="NOTNLM")
        for keyword in record.keywords:
            _add(keywords, "Keyword", keyword)
    return root


def _without_ours(record: Element) -> Element:
    for element in record.findall(f".//*[@Source='{OURS}']"):
        parent = element.getparent()
        if parent is not None:
            parent.remove(element)
            if not len(parent) and parent.tag in _FOLLOWERS and (above := parent.getparent()) is not None:
                above.remove(parent)
    return record


def _add_suggestions(document: Element, citation: Citation, headings: Headings, output: Output) -> None:
    types = [name for name in headings.publication_types if name not in (citation.publication_types or ())]
    added = new_labels(headings, replace(citation, headings=headings_in(document.find("MeshHeadingList"))))
    if not (added or types):
        return
    article = document.find("Article")
    if article is None:  # the DTD gives a book no MeshHeadingList
        keywords = _list(document, "KeywordList", new=True)
        keywords.attrib.update({"Owner": "NOTNLM", "Source": OURS, "MeshYear": str(headings.mesh_year or "")})
        for text in [*map(spell, added), *(f"Publication type: {name}" for name in types)]:
            _add(keywords, "Keyword", marked(text))
        return
    for heading in added:
        _ADDERS[space_of(heading.ui).key](document, heading, output, Source=OURS, Score=f"{heading.score:g}")
    for name in types:
        _add(
            _list(article, "PublicationTypeList"), "PublicationType", name, UI=output.ui_of(name), Source=OURS
        )
    _add(document, "GeneralNote", provenance(headings), Source=OURS)


def write(results: Results, output: Output) -> None:
    output.write(_START)
    for citation, headings in results:
        original = original_in("pubmed-xml", citation)
        record = _without_ours(parse(original.text)) if original else _converted(citation, output)
        _add_suggestions(document_of(record), citation, headings, output)
        output.write(etree.tostring(record, encoding="utf-8") + b"\n")
    output.write(b"</PubmedArticleSet>\n")
