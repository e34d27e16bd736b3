"""Building the elements of PubMed XML, in the order and with the parts that NLM's DTD asks for."""

from lxml import etree

from meshtag.citation import AssignedHeading, Citation, Heading
from meshtag.formats.cleaning import is_english, one_line
from meshtag.formats.metadata import GroupName, Metadata, metadata_of
from meshtag.formats.notation import spell
from meshtag.formats.output import Output
from meshtag.formats.qualifiers import QUALIFIER_UIS
from meshtag.formats.xml.elements import Element
from meshtag.formats.xml.pubmed import UNKNOWN_LANGUAGE

# What the DTD puts after each list.
_LAST = "CoiStatement SpaceFlightMission InvestigatorList GeneralNote"
_AFTER_HEADINGS = f"NumberOfReferences PersonalNameSubjectList OtherID OtherAbstract KeywordList {_LAST}"
_AFTER_CONCEPTS = f"CitationSubset CommentsCorrectionsList GeneSymbolList MeshHeadingList {_AFTER_HEADINGS}"
FOLLOWERS = {
    "ChemicalList": f"SupplMeshList {_AFTER_CONCEPTS}",
    "SupplMeshList": _AFTER_CONCEPTS,
    "MeshHeadingList": _AFTER_HEADINGS,
    "PublicationTypeList": "VernacularTitle ArticleDate",
    "KeywordList": _LAST,
}
_BOOK_FOLLOWERS = "ContributionDate DateRevised GrantList ItemList ReferenceList"  # of its KeywordList
ARTICLE = "Journal Article"
_CONCEPT_TYPES = {2: "Protocol", 3: "Disease", 4: "Organism", 5: "Population", 6: "Anatomy"}  # 1: a chemical


def add_element(parent: Element, path: str, text: str | None = None, **attributes: str) -> Element:
    """Append a chain of elements; the last gets the text and the attributes that are given or required."""
    for name in path.split("/"):
        parent = etree.SubElement(parent, name)
    parent.text = one_line(text or "") or None
    parent.attrib.update(
        {name: one_line(value) for name, value in attributes.items() if value or name == "UI"}
    )
    return parent


def _add_known(parent: Element, path: str, text: str, **attributes: str) -> None:
    if text:
        add_element(parent, path, text, **attributes)


def list_in(parent: Element, name: str, *, new: bool = False) -> Element:
    """The parent's list of this name, made at its place if need be."""
    found = None if new else parent.find(name)
    if found is None:
        found = etree.SubElement(parent, name)
        followers = _BOOK_FOLLOWERS if parent.tag == "BookDocument" else FOLLOWERS[name]
        for follower in list(parent.iterchildren(*followers.split()))[:1]:
            follower.addprevious(found)
    return found


def _add_heading(
    document: Element, heading: Heading | AssignedHeading, output: Output, **attributes: str
) -> None:
    fill_heading(
        add_element(list_in(document, "MeshHeadingList"), "MeshHeading", **attributes), heading, output
    )


def fill_heading(element: Element, heading: Heading | AssignedHeading, output: Output) -> None:
    own_star = spell(heading).startswith("*")
    ui = heading.ui or output.ui_of(heading.name)
    add_element(element, "DescriptorName", heading.name, UI=ui, MajorTopicYN="NY"[own_star])
    for qualifier in heading.qualifiers or ():
        ui = QUALIFIER_UIS.get(qualifier.name, "")
        add_element(element, "QualifierName", qualifier.name, UI=ui, MajorTopicYN="NY"[qualifier.major])


def _add_concept(
    document: Element, heading: Heading | AssignedHeading, output: Output, **attributes: str
) -> None:
    concepts = output.vocabulary.supplementary
    number = concepts.resolve(heading.ui or heading.name)
    ui, kind = (heading.ui, None) if number is None else (concepts.ui(number), concepts.concept_class(number))
    if kind in _CONCEPT_TYPES:
        listing = list_in(document, "SupplMeshList")
        add_element(listing, "SupplMeshName", heading.name, Type=_CONCEPT_TYPES[kind], UI=ui, **attributes)
    else:
        element = add_element(list_in(document, "ChemicalList"), "Chemical", **attributes)
        add_element(element, "RegistryNumber", "0")
        add_element(element, "NameOfSubstance", heading.name, UI=ui)


ADDERS = {"headings": _add_heading, "supplementary": _add_concept}  # by label space


def _language_code(language: str) -> str:
    return "eng" if is_english(language) else language


def _add_article(document: Element, record: Metadata, output: Output) -> None:
    article = add_element(document, "Article", PubModel="Print")
    journal = add_element(article, "Journal")
    _add_known(journal, "ISSN", record.issn, IssnType="Print")
    issue = add_element(journal, "JournalIssue", CitedMedium="Print")
    _add_known(issue, "Volume", record.volume)
    _add_known(issue, "Issue", record.issue)
    add_element(issue, "PubDate/Year", record.year)
    _add_known(journal, "Title", record.journal)
    add_element(article, "ArticleTitle", record.title)
    if record.pages or not record.doi:  # the DTD asks for one of the two
        add_element(article, "Pagination/MedlinePgn", record.pages)
    _add_known(article, "ELocationID", record.doi, EIdType="doi")
    _add_known(article, "Abstract/AbstractText", record.abstract)
    if record.authors:
        authors = add_element(article, "AuthorList")
        for name in record.authors:
            author, (last, _, given) = add_element(authors, "Author"), name.partition(",")
            if isinstance(name, GroupName):
                add_element(author, "CollectiveName", name)
            else:
                add_element(author, "LastName", last)
                _add_known(author, "ForeName", given)
    add_element(article, "Language", _language_code(record.language) or UNKNOWN_LANGUAGE)
    for name in record.types or ([] if output.reviewed else [ARTICLE]):
        add_element(list_in(article, "PublicationTypeList"), "PublicationType", name, UI=output.ui_of(name))


def converted(citation: Citation, output: Output) -> Element:
    record, root = metadata_of(citation, output, no_place_for=["url"]), etree.Element("PubmedArticle")
    method = citation.indexing_method or ""
    document = add_element(root, "MedlineCitation", Status="Publisher", Owner="NOTNLM", IndexingMethod=method)
    add_element(document, "PMID", record.pmid, Version="1")
    _add_article(document, record, output)
    add_element(document, "MedlineJournalInfo/MedlineTA", record.journal)
    for heading in record.mesh:
        _add_heading(document, heading, output)
    for concept in record.supplementary:
        _add_concept(document, concept, output)
    if record.other_id:
        data = add_element(root, "PubmedData")
        add_element(data, "PublicationStatus", "ppublish")
        add_element(data, "ArticleIdList/ArticleId", record.other_id, IdType="pii")
    if record.keywords:
        keywords = add_element(document, "KeywordList", Owner="NOTNLM")
        for keyword in record.keywords:
            add_element(keywords, "Keyword", keyword)
    return root
