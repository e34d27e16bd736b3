"""Exports in the layouts of particular databases and reference managers."""

import pytest

from meshtag.errors import InputError
from meshtag.formats.notation import spell
from tests.formats.examples import metadata, parsed, salvaged, texts, workbook, written

OVID_LINK = "http://ovidsp.ovid.com/ovidweb.cgi?T=JS&PAGE=reference&D={}&NEWS=N&AN={}"
EXPORTS = {
    "Ovid MEDLINE, tagged": (
        "<1>\nUI  - 11\nTI  - One\nAB  - First.\n\n<2>\nUI  - 12\nTI  - Two\n",
        ["11", "12"],
    ),
    "Ovid Embase, tagged": (
        "<1. >\nVN  - Ovid Technologies\nDB  - Embase\nUI  - 600000001\nPM  - 11 [http://example.org]\n"
        "TI  - One\nAB  - First.\n\n"
        "<2. >\nVN  - Ovid Technologies\nDB  - Embase\nUI  - 600000002\nTI  - Two\n"
        "DO  - http://dx.doi.org/10.1000/two\n",
        ["11", "10.1000/two"],
    ),
    "Ovid PsycInfo, tagged": (
        "<1. >\nVN  - Ovid Technologies\nDB  - APA PsycInfo\nAN  - 2020-1\nTI  - One\nAB  - First.\n\n"
        "<2. >\nVN  - Ovid Technologies\nDB  - APA PsycInfo\nAN  - 2020-2\nTI  - Two\n",
        ["2020-1", "2020-2"],
    ),
    "ERIC": (
        "OWN - ERIC\nTI  - One\nAB  - First.\nOID - EJ1\n\nOWN - ERIC\nOID - EJ2\nTI  - Two\n",
        ["EJ1", "EJ2"],
    ),
    "Ovid RIS, before and after a reference manager": (
        f"1. \nTY  - JOUR\nID  - 11\nT1  - One\nN2  - First.\nL2  - {OVID_LINK.format('medl', 11)}\nER  -  \n"
        f"TY  - JOUR\nID  - 2\nTI  - Two\nDB  - Ovid MEDLINE(R)\nUR  - {OVID_LINK.format('med9', 12)}\n"
        "ER  -\n",
        ["11", "12"],
    ),
    "EBSCO and ProQuest RIS": (
        "TY  - JOUR\nT1  - One\nAB  - First.\nAN  - 11\nDB  - cmedm\nL3  - 10.1000/one\nER  - \n"
        "TY  - JOUR\nT1  - Two\nAN  - 2100000000; 12\nDB  - MEDLINE®\nER  - \n",
        ["11", "12"],
    ),
    "Cochrane BibTeX": (
        "Record #1 of 2\n@article{Author A20,\ntitle = {One},\npublication type = {Article},\n"
        "accession_number = {PUBMED 11,EMBASE 4},\nabstract = {First.}\n}\n\n"
        "Record #2 of 2\n@article{Author B21,\ntitle = {Two},\n}\n",
        ["11", "Author B21"],
    ),
    "Zotero and BibLaTeX": (
        "@article{a,\n\ttitle = {One},\n\tabstract = {First.},\n\tnote = {PMID: 11\nPMCID: PMC1},\n}\n"
        "@article{b, title = {Two}, eprint = {12}, eprinttype = {pmid}}\n@Comment{jabref-meta: a:b;}\n",
        ["11", "12"],
    ),
    "EndNote BibTeX with no labels": (
        "@article{\n   title = {One},\n   abstract = {First.}\n}\n\n@article{\n   title = {Two}\n}\n",
        [None, None],
    ),
    "IEEE Xplore BibTeX": (
        "@ARTICLE{7,\n  title={One}, \n  abstract={First.},\n  month={},}@BOOK{8,\n  title={Two},}",
        ["7", "8"],
    ),
    "EndNote XML with pasted control characters": (
        "<xml><records><record><titles><title><style>O\x02</style><style>ne&#x1F;</style></title></titles>"
        "<abstract>\x0bFirst.&#11;</abstract></record><record><titles><title>Two</title></titles></record>"
        "</records></xml>",
        [None, None],
    ),
    "Dimensions": (
        '"About the data: a search.",,\nPublication ID,Title,Abstract\npub.1,One,First.\npub.2,Two,\n',
        ["pub.1", "pub.2"],
    ),
    "WHO's trial registry": (
        "TrialID,Public title,Scientific title,Summary\nX1,One,At length,First.\nX2,,Two,\n",
        ["X1", "X2"],
    ),
    "Excel's Unicode text, with wrapped names": (
        '"My\nsearch"\nTitle\tAbstract\t"Keep?\n(y/n)"\r\nOne\tFirst.\ty\r\nTwo\t\tn\r\n'.encode("utf-16"),
        [None, None],
    ),
}


@pytest.mark.parametrize(("data", "ids"), EXPORTS.values(), ids=EXPORTS)
def test_an_export_is_read_whole_and_survives_being_indexed_twice(data, ids):
    citations = parsed(data)
    assert [citation.id for citation in citations] == ids
    assert texts(data) == [("One", "First."), ("Two", "")]
    for format in ("ris", "bibtex", "medline", "csv"):
        once = written(citations, format)
        assert texts(once) == texts(data)
        assert written(parsed(once), format) == once


def test_the_tags_before_a_records_number_stay_with_it():
    data = "PMC - PMC1\nPMID- 1\nTI  - One\n\nPMC - PMC2\nPMID- 2\nTI  - Two\n"
    first, second = (written([citation], "medline") for citation in parsed(data))
    assert (b"PMC2" in first, second.startswith(b"PMC - PMC2")) == (False, True)


@pytest.mark.parametrize(
    "data",
    [
        "VN  - Ovid Technologies\nDB  - Embase\nUI  - 600000001\nTI  - One\nMH  - *Parkinson disease\n",
        "TY  - JOUR\nID  - 600000001\nT1  - One\nKW  - *Parkinson disease/dt [Drug Therapy]\n"
        f"L2  - {OVID_LINK.format('emed19', 600000001)}\nER  - \n",
        'UI,TI,MH\n600000001,One,"*Parkinson disease\n\nhuman"\n',
    ],
)
def test_embases_numbers_and_terms_do_not_pass_for_nlms(data):
    [citation] = parsed(data)
    record = metadata(citation)
    assert (citation.id, citation.headings, record.pmid) == ("600000001", (), "")
    assert record.keywords[0].startswith("*Parkinson disease")


def test_proquests_qualifiers():
    [citation] = parsed("TY  - JOUR\nT1  - One\nKW  - Asthma -- drug therapy\nER  - \n")
    assert list(map(spell, citation.headings)) == ["Asthma/drug therapy"]


def test_endnotes_bibtex_has_a_keyword_on_each_line():
    [citation] = parsed("@article{a,\n title = {One},\n keywords = {Diabetes Mellitus, Type 2\nHumans}\n}")
    assert list(map(spell, citation.headings)) == ["Diabetes Mellitus, Type 2", "Humans"]
    once = written([citation], "bibtex")
    assert b"\nHumans\nBudesonide/*administration \\& dosage [meshtag]\nAsthma [meshtag]}" in once
    assert written(parsed(once), "bibtex") == once
    [wrapped] = parsed("@article{a, title = {One}, keywords = {peak\n   flow, wheeze}}")
    assert metadata(wrapped).keywords == ["peak flow", "wheeze"]


def test_a_bad_entry_from_ieee_xplore_costs_only_itself():
    titles, [(line, _)] = salvaged("@ARTICLE{1,\n title={O{ne},\n month={},}@ARTICLE{2,\n title={Two},}")
    assert (titles, line) == (["Two"], 1)


def test_rayyans_authors():
    two, one = parsed('title,authors\nOne,"Author, A and Author, B"\nTwo,Food and Drug Office\n')
    assert metadata(two).authors == ["Author, A", "Author, B"]
    assert metadata(one).authors == ["Food and Drug Office"]


def test_quotes_in_web_of_sciences_table_swallow_no_cell_or_row():
    header = "PT\tTI\tAB\tPM\n"
    assert texts(header + 'J\t"One\tsaid"\t1\n') == [('"One', 'said"')]
    ending_in_tabs = 'J\tOne\t"First\t1\t\nJ\tTwo\t size 5"\t2\t\n'
    assert texts(header + ending_in_tabs) == [("One", '"First'), ("Two", 'size 5"')]


@pytest.mark.parametrize(
    "marked_up",
    [
        "Aim &lt;i&gt;Zea&lt;/i&gt; p&lt;0.05",
        "<ovid:b>Aim</ovid:b><ovid:br/>Zea p<0.05",
        '<jats:list-item>Aim</jats:list-item><jats:ext-link id="a">Zea</jats:ext-link> p<0.05',
    ],
)
def test_publishers_markup_is_removed(marked_up):
    assert texts(f"TY  - JOUR\nTI  - {marked_up}\nER  - \n") == [("Aim Zea p<0.05", "")]


def test_footnotes_and_references_in_jats_join_no_word():
    data = (
        '<article><front><article-meta><title-group><article-title>Asthma<xref ref-type="fn">1</xref>'
        "<fn><p>Funded.</p></fn></article-title></title-group><abstract><p>Wheeze<sup><xref>2</xref></sup> "
        "(<xref>Table</xref>)</p></abstract></article-meta></front></article>"
    )
    assert texts(data) == [("Asthma", "Wheeze 2 (Table)")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("<1>\nUnique Identifier\n  11\nTitle\n  One\n", "Ovid's text"),
        ("Record #1 of 2\nID: CN-1\nTI: One\n\nRecord #2 of 2\nID: CN-2\nTI: Two\n", "Cochrane"),
        ("Scopus\nEXPORT DATE: 1 May 2024\n\nAuthor A.\nOne\n", "Scopus"),
        ("____\n\nOne\n\nProQuest document ID: 1\n", "ProQuest"),
        ("11\n12\n", "--pmid"),
    ],
)
def test_a_list_of_records_for_people_to_read_is_not_taken_for_one_text(data, cause):
    with pytest.raises(InputError, match=cause):
        parsed(data, name="export.txt")
    assert len(parsed(data, format="text")) == 1


def test_a_wrapped_column_name_is_kept_and_lines_still_count():
    data = 'Title,"Keep?\n(y/n)"\nOne,y\nTwo,n,n\n'
    assert salvaged(data)[1][0][0] == 4
    assert written(parsed(data, on_error=print), "csv").startswith(b'Title,"Keep?\n(y/n)",')


def test_comments_and_a_row_of_units_are_not_records():
    rows = [
        ["age", "title", "dose"],
        ["(in years)", "", "mg"],
        ["", "[One]", ""],
        ["# a note"],
        ["no", "", ""],
    ]
    for data in ("\n".join(map(",".join, rows)) + "\n", workbook(rows)):
        assert texts(data) == [("[One]", ""), ("", "")]
    assert texts("# a note\n# 1 cause\tD001249\n") == [("# 1 cause", "")]
