"""Writing PubMed XML. Each element that we add carries `Source="meshtag"`."""

from lxml import etree
from msgspec.structs import replace

from meshtag.citation import AssignedHeading, Citation, Headings
from meshtag.formats.cleaning import one_line
from meshtag.formats.notation import TYPE_NOTE, marked, new_labels, new_types, provenance, spell
from meshtag.formats.output import Output
from meshtag.formats.record import Results, original_in
from meshtag.formats.revision import counterpart
from meshtag.formats.xml.elements import Element, parse
from meshtag.formats.xml.pubmed import OURS, document_of, headings_in
from meshtag.formats.xml.pubmed_building import (
    ADDERS,
    ARTICLE,
    FOLLOWERS,
    add_element,
    converted,
    fill_heading,
    list_in,
)
from meshtag.labels import space_of

_START = b"""<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" \
"https://dtd.nlm.nih.gov/ncbi/pubmed/out/pubmed_250101.dtd" [
<!ATTLIST MeshHeading Source CDATA #IMPLIED Score CDATA #IMPLIED>
<!ATTLIST Chemical Source CDATA #IMPLIED Score CDATA #IMPLIED>
<!ATTLIST SupplMeshName Source CDATA #IMPLIED Score CDATA #IMPLIED>
<!ATTLIST PublicationType Source CDATA #IMPLIED>
<!ATTLIST KeywordList Source CDATA #IMPLIED MeshYear CDATA #IMPLIED>
]>
<PubmedArticleSet>
"""


def _remove(element: Element | None) -> None:
    """Remove an element, and its list if that is then empty."""
    if element is not None and (parent := element.getparent()) is not None:
        parent.remove(element)
        if not len(parent) and parent.tag in FOLLOWERS:
            _remove(parent)


def _revise(document: Element, citation: Citation, output: Output) -> None:
    """Bring the record's own labels into line with a person's decisions."""
    listing = document.find("MeshHeadingList")
    elements = document.findall("MeshHeadingList/MeshHeading[DescriptorName]")
    for element, own in zip(elements, headings_in(listing), strict=True):
        if (now := counterpart(own, citation.headings)) is None:
            _remove(element)
        elif now is not own:
            element[:] = []
            fill_heading(element, now, output)
    kept = [*citation.headings, *(citation.supplementary or ())]
    for name in [*document.iterfind("ChemicalList/*/NameOfSubstance"), *document.iterfind("SupplMeshList/*")]:
        ui, text = name.get("UI", ""), one_line(name.text or "")
        if not counterpart(AssignedHeading(ui, text), kept):
            _remove(name if name.tag == "SupplMeshName" else name.getparent())
    for element in list(document.iter("PublicationType")):
        if one_line(element.text or "") not in (citation.publication_types or ()):
            _remove(element)


def _kept(text: str, citation: Citation, output: Output) -> Element:
    record = parse(text)
    for element in record.findall(f".//*[@Source='{OURS}']"):
        _remove(element)
    if output.reviewed:
        _revise(document_of(record), citation, output)
    return record


def _add_ours(document: Element, citation: Citation, headings: Headings, output: Output) -> None:
    own_types = tuple(element.text or "" for element in document.iter("PublicationType"))
    own = headings_in(document.find("MeshHeadingList"))
    citation = replace(citation, headings=own, publication_types=own_types)
    added, types = new_labels(headings, citation), new_types(headings, citation)
    notes = [provenance(headings, output.reviewed)] if added or types or output.reviewed else []
    article = document.find("Article")
    if article is None:  # the DTD gives a book no MeshHeadingList
        notes[:0] = map(marked, [*map(spell, added), *(TYPE_NOTE + name for name in types)])
    else:
        for label in added:
            ADDERS[space_of(label.ui).key](document, label, output, Source=OURS, Score=f"{label.score:g}")
        for name in types:
            add_element(
                list_in(article, "PublicationTypeList"),
                "PublicationType",
                name,
                UI=output.ui_of(name),
                Source=OURS,
            )
        if output.reviewed and not (own_types or types):  # the DTD asks for one
            add_element(
                list_in(article, "PublicationTypeList"), "PublicationType", ARTICLE, UI=output.ui_of(ARTICLE)
            )
    if notes:  # a GeneralNote can be owned only by NLM and its partners
        keywords = list_in(document, "KeywordList", new=True)
        keywords.attrib.update({"Owner": "NOTNLM", "Source": OURS, "MeshYear": str(headings.mesh_year or "")})
        for note in notes:
            add_element(keywords, "Keyword", note)


def write(results: Results, output: Output) -> None:
    output.write(_START)
    deleted: list[str] = []  # the DTD puts them last
    for citation, headings in results:
        if original := original_in("pubmed-xml", citation):
            record = _kept(original.text, citation, output)
            deleted += [*original.before, *original.after]
        else:
            record = converted(citation, output)
        _add_ours(document_of(record), citation, headings, output)
        output.write(etree.tostring(record, encoding="utf-8") + b"\n")
    if deleted:
        output.write("\n".join(["<DeleteCitation>", *deleted, "</DeleteCitation>\n"]).encode())
    output.write(b"</PubmedArticleSet>\n")
