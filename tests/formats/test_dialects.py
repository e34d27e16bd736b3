"""The tagged formats, BibTeX and JSON as their various writers spell them."""

import pytest

from meshtag.citation import AssignedHeading, AssignedQualifier
from meshtag.errors import InputError
from meshtag.formats.notation import parse_headings, spell
from tests.formats.examples import FILES, parsed, salvaged, texts


def ris(*lines):
    return "\n".join(["TY  - JOUR", *lines, "ER  - \n"])


def test_vendor_notes_between_ris_records_join_no_record():
    data = (
        'Provider: A Publisher\nContent: text/plain; charset="UTF-8"\n\n1.\n'
        + ris("TI  - One", "AB  - First.")
        + "Link to the full text: https://example.org\nN1  - Exported today\n\nRecord #2 of 2\n"
        + ris("TI  - Two")
        + "End of the export\n"
    )
    assert texts(data) == [("One", "First."), ("Two", "")]
    assert not any("xport" in cell for citation in parsed(data) for cell in citation.original.cells)


@pytest.mark.parametrize(
    "data",
    [
        ris("TI  - One", "AB  - CD - a", "", "marker."),
        ris("T1  -  One ", "N2  - CD - a", "N2  - marker."),
        ris("TI  - One", "AB  - CD - a marker.", "N2  - CD - a marker."),
        ris("TI  -One", "AB  - ", "N2  - <p>CD -&nbsp;a</p><p><i>mark</i>er.</p>"),
        "TY - JOUR\nTI - One\nAB - CD - a marker.\nER -",
        "TI  - One\nAB  - CD - a marker.\nER  -\n",
    ],
)
def test_ris_dialects(data):
    assert texts(data) == [("One", "CD - a marker.")]


def test_a_line_of_an_abstract_may_look_like_a_tag():
    abstract = "Tumours were\nER - positive or\nPR - negative, and\nER\nwas low."
    assert texts(ris("TI  - One", f"AB  - {abstract}")) == [("One", abstract.replace("\n", " "))]


def test_a_ris_record_with_no_end_tag_ends_at_the_next():
    data = "TY  - JOUR\nTI  - One\n\nRecord 2\n" + ris("TI  - Two", "AB  - Second.")
    assert texts(data) == [("One", ""), ("Two", "Second.")]


@pytest.mark.parametrize(
    ("lines", "identifier"),
    [
        (["DB  - Ovid MEDLINE(R)", "ID  - 123", "DO  - 10.1000/x"], "123"),
        (["DP  - NLM", "AN  - 123", "DO  - 10.1000/x"], "123"),
        (["DB  - Scopus", "C2  - 123"], "123"),
        (["DB  - Embase", "AN  - 999", "C5  - 123"], "123"),
        (["C3  - PUBMED 123,EMBASE 999"], "123"),
        (["AN  - 999", "DO  - https://doi.org/10.1000/x"], "10.1000/x"),
        (["ID  - 7"], "7"),
    ],
)
def test_the_id_is_the_pmid_else_the_doi_else_the_vendors(lines, identifier):
    assert parsed(ris("TI  - One", *lines))[0].id == identifier


@pytest.mark.parametrize(
    ("lines", "headings"),
    [
        (["KW  - Asthma/*drug therapy", "Child", "wheezing"], ["Asthma/*drug therapy", "Child"]),
        (["DB  - Ovid MEDLINE(R)", "KW  - Asthma"], ["Asthma"]),
        (["KW  - Asthma; Humans", "KW  - Child [meshtag]"], ["Asthma", "Humans"]),
        (["KW  - Asthma", "KW  - Inhaler Use"], []),
        (["KW  - Humans", "KW  - nonhuman", "KW  - Asthma"], []),
        (["DB  - Embase", "KW  - *Asthma/dt [Drug Therapy]"], []),
    ],
)
def test_keywords_are_headings_only_where_they_are_mesh(lines, headings):
    assert list(map(spell, parsed(ris("TI  - One", *lines))[0].headings)) == headings


@pytest.mark.parametrize(
    "spelt",
    [
        ["Asthma/*drug therapy/prevention & control"],
        ["Asthma / drug therapy*", "Asthma / prevention & control"],
        ["Asthma [*drug therapy, prevention & control]"],
        ["Asthma/*Drug Therapy", "Asthma/pc [Prevention and Control]"],
    ],
)
def test_each_vendors_notation_for_qualifiers(spelt):
    qualifiers = (AssignedQualifier("drug therapy", True), AssignedQualifier("prevention & control"))
    assert parse_headings(spelt) == (AssignedHeading("", "Asthma", False, qualifiers),)


def test_medline_fields_and_a_wrapped_heading():
    first, second = parsed(FILES["medline"])
    assert (first.id, first.year, first.journal) == ("11", 2020, "J Tests")
    assert first.publication_types == ("Journal Article",)
    assert list(map(spell, first.headings)) == ["Asthma/*drug therapy/epidemiology"]
    assert (second.year, second.headings, second.publication_types) == (None, (), None)


def test_medline_records_part_at_a_repeated_tag_and_not_at_a_stray_empty_line():
    data = "PMID- 1\nTI  - One\n\nAB  - First.\nPMID- 2\nBTI - A book\nTI  - Two\n\nDP  - 1999\nTI  - Three\n"
    assert [(c.id, c.title, c.abstract, c.year) for c in parsed(data)] == [
        ("1", "One", "First.", None),
        ("2", "Two", "", None),
        (None, "Three", "", 1999),
    ]


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        ('{"title": "One"}\n{"title": \n{"title": "Three"}\n', 2, "bad JSON"),
        ('junk\n{"title": "One"}\n{"title": "Three"}\n', 1, "bad JSON"),
        ('{"title": "One"}\n[2]\n{"title": "Three"}\n', 2, "not a JSON object"),
        ('{"title": "One"}\n{"title": 2}\n{"title": "Three"}\n', 2, "title is not text"),
        ('[{"title": "One"},\n2,\n{"title": "Three"}]', 2, "not a JSON object"),
        ("@misc{a,title={One}}\n@misc{b,title={Two,\n}\n@misc{c,title={Three}}", 2, "bad BibTeX"),
        ("PMID- 1\nTI  - One\n\nPMID- 2\n\nPMID- 3\nTI  - Three\n", 4, "neither a title"),
        ("PT J\nTI One\nER\nPT J\nTI Two\nPT J\nTI Three\nER\n", 4, "no closing ER"),
        ("[title:One]\n[title:Two\n[title:Three]\n", 2, "not a [key:value] field"),
    ],
)
def test_a_bad_record_is_reported_and_the_rest_are_read(data, line, cause):
    titles, [(at, why)] = salvaged(data)
    assert (titles, at) == (["One", "Three"], line)
    assert cause in why
    with pytest.raises(InputError, match=f"line {line}"):
        parsed(data)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (r"Sj{\"o}gren, Beh\c{c}et and M\'eni\`ere", "Sjögren, Behçet and Ménière"),
        (r"TNF-$\alpha$ and Ca$^{2+}$ in \textit{E.~coli}", "TNF-α and Ca2+ in E. coli"),
        (r"50% paid $5 and 10\% paid $7_000, ~3 times", "50% paid $5 and 10% paid $7_000, ~3 times"),
        (r"p {\textless} 0.05 at a@b.org", "p < 0.05 at a@b.org"),
    ],
)
def test_latex_loses_no_words(value, text):
    assert parsed(f"@article{{key, note = {{a}}, note = {{b}}, title = {{{value}}}}}")[0].title == text


@pytest.mark.parametrize(
    "data",
    [
        "Wheeze\t<http://id.nlm.nih.gov/mesh/D001249> http://id.nlm.nih.gov/mesh/D006801\n",
        '"Wheeze"\t"<HTTP://ID.NLM.NIH.GOV/MESH/D001249> D006801"\ta note\t\n',
        "text,subject_uris\nWheeze,<http://id.nlm.nih.gov/mesh/D001249> <http://id.nlm.nih.gov/mesh/D006801>\n",
        '{"text": "Wheeze", "subjects": [{"uri": "http://id.nlm.nih.gov/mesh/D001249", "label": "Asthma"},'
        ' {"uri": "http://id.nlm.nih.gov/mesh/D006801"}]}\n',
        '{\n"metadata": {"title": "Wheeze"},\n"subjects": [{"label": "D001249"}, {"label": "D006801"}]\n}',
        "title,mesh\nWheeze,\"['D001249', 'D006801']\"\n",
        "title;MeSH Terms\nWheeze;D001249:Asthma|D006801:Humans\n",
    ],
)
def test_annifs_corpora_and_other_lists_of_identifiers(data):
    [citation] = parsed(data)
    assert citation.title == "Wheeze"
    assert citation.headings == (AssignedHeading("D001249"), AssignedHeading("D006801"))


def test_json_from_a_data_frame():
    data = '{"PMID": 5.0, "Title": "One \\ud83d", "Abstract": NaN, "year": "2020"}\n{"title": "nan"}\n'
    assert [(c.id, c.title, c.abstract, c.year) for c in parsed(data)] == [
        ("5", "One ?", "", 2020),
        (None, "", "", None),
    ]


def test_json_with_unknown_keys_names_them():
    with pytest.raises(InputError, match="found: name, body; accepted: title"):
        parsed('{"name": "One", "body": "First."}\n')
    assert texts('{"name": "One", "body": "First."}\n', title_column="name", abstract_column="body") == [
        ("One", "First.")
    ]


def test_a_json_document_may_hold_more_than_its_records():
    assert texts('{"meta": {"n": [1]},\n"documents": [{"title": "One"}], "more": [[], {}]}') == [("One", "")]
    with pytest.raises(InputError, match="line 3: bad JSON"):
        parsed('{"articles": [\n{"title": "One"},\n]}')
