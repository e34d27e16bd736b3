import io
import json
from pathlib import Path

import bibtexparser
import pytest
import rispy
from Bio import Entrez, Medline
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree, html

from meshtag.citation import Citation, Evidence, Heading, Headings, Match, WeightedWords
from meshtag.errors import UsageError
from meshtag.formats import OUTPUTS, output_format
from meshtag.formats.cleaning import prose, tidy
from meshtag.formats.notation import spell
from tests.formats.examples import ABSTRACT, FILES, TEXTS, TITLE, parsed, texts, written

WHOLE_RECORDS = ["csv", "tsv", "xlsx", "ris", "bibtex", "medline", "pubmed-xml"]
OURS = ["Budesonide/*administration & dosage [meshtag]", "*Diabetes Mellitus, Type 2 [meshtag]"]
EXPLAINED = Headings(
    [
        Heading(
            "D001249",
            "Asthma",
            0.9,
            evidence=Evidence(
                (Match("title", 15, 21, "asthma"),),
                (WeightedWords("abstract", 58, 64, "Wheeze", 0.5),),
                ("77",),
            ),
        )
    ]
)


@pytest.mark.parametrize("output", WHOLE_RECORDS)
@pytest.mark.parametrize("name", FILES)
def test_any_format_becomes_any_other_and_indexing_it_again_changes_nothing(name, output):
    given = parsed(FILES[name])
    once = written(given, output)
    again = parsed(once)
    assert texts(once) == TEXTS
    assert [c.year for c in again] == [c.year for c in given]
    assert given[0].id == again[0].id
    assert [len(c.headings) for c in again] == [len(c.headings) for c in given]
    assert "Review" not in (again[0].publication_types or ())
    twice = written(again, output)
    assert parsed(twice) == again if output == "xlsx" else twice == once


@pytest.mark.parametrize("output", WHOLE_RECORDS)
def test_new_suggestions_replace_our_old_ones_and_leave_the_rest(output):
    given, nothing = parsed(FILES["medline"]), Headings()
    again = parsed(written(parsed(written(given, output)), output, nothing))
    assert again == parsed(written(given, output, nothing))
    assert list(map(spell, again[0].headings)) == ["Asthma/*drug therapy/epidemiology"]


@pytest.mark.parametrize("name", [name for name in FILES if name not in ("jsonl", "bioasq", "oclc")])
def test_rispy_reads_the_details_of_any_input(name):
    first, _ = rispy.load(io.TextIOWrapper(io.BytesIO(written(parsed(FILES[name]), "ris")), "utf-8"))
    assert first.get("title", first.get("primary_title")) == TITLE
    assert first.get("authors", first.get("first_authors")) == ["Author, A"]
    assert first["doi"].endswith("10.1000/one")
    assert set(OURS) < set(first["keywords"])
    assert "Publication type: Review [meshtag]" in first["notes"]
    assert "MeSH 2024" in first["notes"][-1]


@pytest.mark.parametrize("name", ["ris", "medline"])
def test_a_tagged_record_is_kept_whole(name):
    lines = [line.rstrip() for line in written(parsed(FILES[name]), name).decode().splitlines()]
    assert [line for line in lines if line and "[meshtag]" not in line] == [
        line for line in FILES[name].decode().splitlines() if line
    ]


def test_marks_that_a_reference_manager_joined_to_other_keywords_are_replaced():
    data = "TY  - JOUR\nTI  - One\nKW  - mine\nOld [meshtag]\nyours; Older [meshtag]\nER  - \n"
    assert (
        written(parsed(data), "ris", Headings())
        == b"TY  - JOUR\r\nTI  - One\r\nKW  - mine\r\nyours\r\nER  - \r\n\r\n"
    )


@pytest.mark.parametrize("name", ["medline", "pubmed-xml"])
def test_biopython_reads_medline(name):
    first, second = Medline.parse(io.StringIO(written(parsed(FILES[name]), "medline").decode()))
    assert (first["PMID"], first["TI"], first["AB"]) == ("11", TITLE, ABSTRACT)
    assert first["MH"][0].startswith("Asthma/*drug therapy")
    assert first["MH"][1:] == OURS
    assert second["MH"] == [*OURS, "Asthma [meshtag]"]
    assert second["PT"][-1] == "Review [meshtag]"
    assert "MeSH 2024, not assigned by NLM" in second["GN"][0]


def test_only_a_pmid_is_written_as_one():
    [record] = Medline.parse(io.StringIO(written(parsed("id,title\n7,One\n"), "medline").decode()))
    assert (record["PMID"], record["OID"]) == ("", ["7"])


@pytest.mark.parametrize("name", ["medline", "pubmed-xml"])
def test_lxml_and_biopython_read_pubmed_xml(name):
    data = written(parsed(FILES[name]), "pubmed-xml")
    first = etree.fromstring(data)[0]
    assert [
        (heading.get("Source"), [(part.text, part.get("UI"), part.get("MajorTopicYN")) for part in heading])
        for heading in first.iter("MeshHeading")
    ][1:] == [
        ("meshtag", [("Budesonide", "D019819", "N"), ("administration & dosage", "Q000008", "Y")]),
        ("meshtag", [("Diabetes Mellitus, Type 2", "D003924", "Y")]),
    ]
    assert first.find(".//MeshHeading").attrib == {}
    assert first.findtext(".//PublicationType[@Source='meshtag']") == "Review"
    assert "MeSH 2024" in first.findtext(".//KeywordList[@Owner='NOTNLM']/Keyword")
    if not (Path(Entrez.__file__).parent / "DTDs" / "pubmed_250101.dtd").exists():
        pytest.skip("this Biopython would fetch the DTD")
    assert Entrez.read(io.BytesIO(data))["PubmedArticle"][0]["MedlineCitation"]["PMID"] == "11"


def test_bibtex_keeps_its_keys_fields_and_keywords():
    library = bibtexparser.parse_string(written(parsed(FILES["bibtex"]), "bibtex").decode())
    first, second = library.entries
    assert (first.key, second.key, first["journal"], first["year"]) == ("one", "two", "J Tests", "2020")
    assert first["keywords"] == (
        r"inhalers, steroids, Budesonide/*administration \& dosage [meshtag], "
        "*Diabetes Mellitus Type 2 [meshtag], Asthma [meshtag]"
    )
    assert (first["meshtag_publication_types"], first["meshtag_mesh_year"]) == ("Review", "2024")
    twins = bibtexparser.parse_string(written([Citation(id="5", title="One")] * 2, "bibtex").decode())
    assert [entry.key for entry in twins.entries] == ["5", "5-2"]


def test_json_lines_and_bioasq():
    given = parsed(FILES["medline"])
    line = json.loads(written(given, "jsonl").splitlines()[0])
    assert list(line) == [
        "id",
        "title",
        "headings",
        "supplementary",
        "publication_types",
        "mesh_year",
        "warnings",
    ]
    assert line["headings"][0] == {
        "ui": "D019819",
        "name": "Budesonide",
        "score": 0.9,
        "major": True,
        "qualifiers": [{"name": "administration & dosage", "score": 0.8, "major": True}],
        "uri": "http://id.nlm.nih.gov/mesh/D019819",
    }
    assert (line["publication_types"], line["mesh_year"]) == (["Review"], 2024)
    assert [(c.headings, c.publication_types) for c in parsed(written(given, "jsonl"))] == [((), None)] * 2
    documents = json.loads(written(given, "bioasq"))["documents"]
    assert documents[1] == {"pmid": 12, "labels": ["D019819", "D003924", "D001249"]}


def test_evidence_is_given_and_highlighted():
    given = [Citation(title=TITLE, abstract=ABSTRACT)]
    line = json.loads(written(given, "jsonl", EXPLAINED))
    [words] = line["headings"][0]["evidence"]["words"]
    assert line[words["field"]][words["start"] : words["end"]] == "Wheeze"
    shown = written(given, "table", EXPLAINED).decode()
    assert all(part in shown for part in ("for [asthma], in", "_Wheeze_ fell", "similar: 77"))
    page = html.fromstring(written(given, "html", EXPLAINED))
    assert [(mark.text, mark.get("title")) for mark in page.xpath("//main//mark")] == [
        ("asthma", "Asthma"),
        ("Wheeze", "Asthma"),
    ]
    assert page.xpath("string(//h2)") == TITLE
    assert "https://pubmed.ncbi.nlm.nih.gov/77" in page.xpath("//@href")


def test_markup_stays_text_in_the_report_and_escapes_do_not_reach_the_terminal():
    text = '"><script>alert(1)</script><img src=x>\x1b]0;title\x07'
    given = [Citation(id=text, title=text, abstract=text, journal=text)]
    headings = Headings(
        [Heading(text, text, 1, evidence=Evidence((Match("title", 2, 6, text),), (), (text,)))]
    )
    page = html.fromstring(written(given, "html", headings))
    assert not page.xpath("//script | //img | //link | //*[@src]")
    assert page.xpath("string(//h2)").startswith('"><script>alert(1)</script>')
    assert not {0x1B, 0x07} & set(written(given, "table", Headings(headings[:0])))


_AWKWARD = [
    *"\n\r\t\x00\x0c\x85\u2028\"',;|=+-@{}\\%$&#_^~<>[] aé字😀",
    *[
        "\nER  - \n",
        "\nTY  - JOUR\n",
        "\n\nPMID- 9\n",
        "\nMH  - Forged",
        "\n@misc{x,",
        "<b>",
        "]]>",
        "_x0041_",
    ],
]
awkward_text = st.lists(st.sampled_from(_AWKWARD), max_size=12).map("".join)


@pytest.mark.parametrize("output", WHOLE_RECORDS)
@given(st.lists(st.tuples(awkward_text, awkward_text, awkward_text), min_size=1, max_size=3))
def test_any_text_comes_back_and_forges_nothing(output, records):
    given = [
        Citation(id=f"x{other}", title=f"A{a}", abstract=f"{b}B", journal=other) for a, b, other in records
    ]
    back = parsed(written(given, output))
    plain = lambda c: (prose(c.title), prose(c.abstract), c.headings)  # noqa: E731
    assert list(map(plain, back)) == list(map(plain, given))


@given(st.text(), st.text())
def test_json_and_html_carry_any_text(title, identifier):
    given = [Citation(id=identifier, title=f"A{title}A")]
    assert json.loads(written(given, "jsonl"))["title"] == given[0].title
    assert len(json.loads(written(given, "bioasq"))["documents"]) == 1
    assert tidy(html.fromstring(written(given, "html")).xpath("string(//h2)")) == tidy(given[0].title)


@pytest.mark.parametrize("output", OUTPUTS)
def test_no_records_or_a_blank_one_can_be_written(output):
    assert len(written([Citation()], output, Headings())) > len(written([], output)) or output == "xlsx"
    assert output_format(f"Results{OUTPUTS[output].suffixes[0].upper()}.gz") == output


def test_an_unknown_ending_asks_for_a_format():
    with pytest.raises(UsageError, match="give --format"):
        output_format("results.docx")
