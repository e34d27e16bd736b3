"""What we write keeps the rules of the programs that import it."""

import io
import re
from pathlib import Path

import bibtexparser
import pytest
from Bio import Entrez, Medline
from lxml import etree

from meshtag.citation import Citation, Headings
from meshtag.formats.metadata import GroupName
from tests.formats.examples import FILES, SUGGESTED, metadata, parsed, written
from tests.formats.test_labels import INDEXED, LECANEMAB, SYNDROME, VOCABULARY

DTDS = Path(Entrez.__file__).parent / "DTDs"
GROUPED = (
    "PMID- 1\nTI  - One\nFAU - Doe, Jane\nAU  - Doe J\nCN  - Food and Drug Office, Toy Group\nFAU - Roe, R\n"
)


class LocalDtds(etree.Resolver):
    def resolve(self, url, public_id, context):
        return self.resolve_filename(str(DTDS / url.rpartition("/")[2]), context)


def validated(data):
    parser = etree.XMLParser(dtd_validation=True, no_network=True, resolve_entities=True)
    parser.resolvers.add(LocalDtds())
    return etree.fromstring(data, parser)


@pytest.mark.skipif(not (DTDS / "pubmed_250101.dtd").exists(), reason="this Biopython lacks the DTD")
@pytest.mark.parametrize("reviewed", [False, True])
def test_converted_pubmed_xml_is_valid(reviewed):
    inputs = [data for name, data in FILES.items() if name != "pubmed-xml"] + [GROUPED, INDEXED]
    citations = [Citation(), *(citation for data in inputs for citation in parsed(data))]
    full = Headings(SUGGESTED, publication_types=["Review"], supplementary=[LECANEMAB, SYNDROME])
    for headings in (Headings(), full):
        once = written(citations, "pubmed-xml", headings, vocabulary=VOCABULARY, reviewed=reviewed)
        root = validated(once)
        validated(written(parsed(once), "pubmed-xml", Headings(), reviewed=reviewed))
    assert root.find(".//SupplMeshName").get("Type") == "Disease"
    assert root.find(".//GeneralNote") is None


def test_no_bibtex_keyword_has_a_comma_and_the_exact_names_are_kept():
    [entry] = bibtexparser.parse_string(written(parsed(INDEXED), "bibtex").decode()).entries
    tags = re.split(r"\s*[,;]\s*", entry["keywords"])  # as Zotero does
    assert {"Child Preschool", "*Diabetes Mellitus Type 2 [meshtag]"} < set(tags)
    assert "Child, Preschool" in entry["mesh"]
    assert "*Diabetes Mellitus, Type 2" in entry["meshtag_headings"]


@pytest.mark.parametrize(
    ("data", "types"),
    [
        ("title\nOne\n", ["Journal Article", "Case Reports [meshtag]"]),
        ("PMID- 1\nTI  - One\nPT  - Letter\n", ["Letter"]),
    ],
)
def test_a_suggested_type_does_not_turn_an_article_into_a_report(data, types):
    once = written(parsed(data), "medline", Headings(publication_types=["Case Reports"]))
    assert Medline.read(io.StringIO(once.decode()))["PT"] == types
    assert once.count(b"Case Reports [meshtag]") == 1


@pytest.mark.parametrize(
    ("format", "spelt"),
    [
        ("bibtex", "Doe, Jane and {Food and Drug Office, Toy Group} and Roe, R"),
        ("ris", "AU  - Food and Drug Office, Toy Group,\r\n"),
        ("pubmed-xml", "<Author><CollectiveName>Food and Drug Office, Toy Group</CollectiveName></Author>"),
        ("csv", "Doe, Jane; Food and Drug Office, Toy Group,; Roe, R"),
    ],
)
def test_a_group_is_not_written_as_a_person(format, spelt):
    once = written(parsed(GROUPED), format)
    assert spelt in once.decode()
    authors = metadata(parsed(once)[0]).authors
    assert [isinstance(name, GroupName) for name in authors] == [False, True, False]
    assert b"CN  - Food and Drug Office, Toy Group\n" in written(parsed(once), "medline")
