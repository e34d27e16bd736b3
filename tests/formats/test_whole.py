"""Written in its own format, a file comes back whole; written in another, it says what it left out."""

import codecs
import csv
import io
import json
import re
import zipfile

import bibtexparser
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from meshtag.citation import Headings
from meshtag.formats import pack, unpack
from meshtag.formats.tables.table_writer import OUR_COLUMNS
from tests.formats.examples import FILES, article, article_set, left_out, parsed, texts, workbook, written

words = st.text("abcé字 ,;'#%<>&|.", max_size=12).map(lambda text: f"w{text}w")
cells = st.text('abé ,;|"\n\t#0', max_size=8).filter(lambda text: not text.startswith("\t"))


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def screening_workbook():
    book = openpyxl.Workbook()
    included, excluded, notes = book.active, book.create_sheet("Excluded"), book.create_sheet("Notes")
    for row in (["My search"], ["title", "n", "twice"], ["Asthma", 2, "=B3*2"], [], ["Gout", 3]):
        included.append(row)
    included["A3"].hyperlink, included["A3"].font = "https://example.org/1", Font(italic=True)
    included["XFD3"].font = Font(bold=True)
    for row in (["title"], ["Malaria"]):
        excluded.append(row)
    notes.append(["Searched", 1])
    chart = BarChart()
    chart.add_data(Reference(included, 2, 3, 2, 5))
    notes.add_chart(chart)
    return saved(book)


def test_a_workbook_keeps_its_sheets_formulas_links_formatting_and_charts():
    data, doubts = screening_workbook(), []
    citations = parsed(data, on_warning=doubts.append)
    assert [citation.title for citation in citations] == ["Asthma", "Gout", "Malaria"]
    assert ["'Notes'" in doubt for doubt in doubts] == [True]
    once = written(citations, "xlsx")
    changed = {name for name, content in members(data).items() if members(once)[name] != content}
    assert changed == {"xl/worksheets/sheet1.xml", "xl/worksheets/sheet2.xml"}
    included, excluded, _ = openpyxl.load_workbook(io.BytesIO(once))
    assert (included["A1"].value, included["C3"].value, included["A3"].font.i) == ("My search", "=B3*2", True)
    assert included["A3"].hyperlink.target == "https://example.org/1"
    assert [included[place].value for place in ("D2", "E4", "H5")] == ["meshtag_headings", None, 2024]
    assert excluded["C2"].value == "D019819; D003924; D001249"
    assert members(written(parsed(once), "xlsx")) == members(once)
    assert not left_out(citations, "xlsx")


def test_sheets_that_are_merged_into_one_table_are_named_and_the_loss_is_told():
    citations = parsed(screening_workbook())
    rows = csv.DictReader(io.StringIO(written(citations, "csv").decode()))
    assert [row["sheet"] for row in rows] == ["Sheet", "Sheet", "Excluded"]
    for given_ in (citations + parsed(FILES["ris"]), [unpack(pack(citation)) for citation in citations]):
        assert "formulas" in left_out(given_, "xlsx")[0]
        assert texts(written(given_, "xlsx"))[:3] == [("Asthma", ""), ("Gout", ""), ("Malaria", "")]


@given(
    st.lists(
        st.lists(st.tuples(words, st.none() | words | st.integers(0, 99)), min_size=1, max_size=3),
        min_size=1,
        max_size=2,
    )
)
def test_any_workbook_comes_back(sheets):
    once = written(parsed(workbook(*([("title", "mine"), *rows] for rows in sheets))), "xlsx")
    assert [
        [row[:2] for row in sheet.values][1:] for sheet in openpyxl.load_workbook(io.BytesIO(once))
    ] == sheets


@given(
    st.lists(st.tuples(words, cells, cells), min_size=1, max_size=3), st.sampled_from(",;|\t"), st.booleans()
)
def test_any_csv_comes_back_even_after_being_stored(rows, delimiter, has_mark):
    rows = [["title", "", "mine"], *map(list, rows)]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    citations = parsed(stream.getvalue().encode("utf-8-sig" if has_mark else "utf-8"), name="mine.csv")
    once = written([unpack(pack(citation)) for citation in citations], "csv")
    assert once.startswith(codecs.BOM_UTF8) == has_mark
    back = list(csv.reader(io.StringIO(once.decode("utf-8-sig"), newline=""), delimiter=delimiter))
    assert [[re.sub(r"^'", "", cell) for cell in row[:3]] for row in back] == rows


def test_a_csv_keeps_the_lines_that_are_no_records():
    data = "My search;;\nid;title;n\n1;Asthma;2\nnot yet screened\n2;Gout;3\nTotal;;5\n"
    once = written(parsed(data), "csv", Headings())
    lines = [line.rstrip(";") for line in once.decode().replace(";".join(OUR_COLUMNS), "").splitlines()]
    assert lines == [line.rstrip(";") for line in data.splitlines()]
    assert written(parsed(once), "csv", Headings()) == once
    assert left_out(parsed(data), "tsv") == ["the lines above the header", "what stood between the records"]


@pytest.mark.parametrize(
    "cell", ["-1e-5", "-.5", "+5", "-1,5", "-", "+44 20 7946", "-3 %", "'=kept", "'-5", "  two", "007"]
)
def test_a_number_or_a_harmless_cell_is_unchanged(cell):
    once = written(parsed(f"title;n\nAsthma;{cell}\n"), "csv")
    assert once.decode().splitlines()[1].split(";")[1] == cell


values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)


@given(
    st.dictionaries(
        words | st.sampled_from(["doi", "year", "warnings", "source", "mesh_year"]), values, max_size=4
    ),
    words,
)
def test_any_json_line_keeps_its_keys(record, title):
    record = {"title": title, "abstract": None, **record}
    once = written(parsed(json.dumps(record) + "\n", indexing=True), "jsonl")
    result = json.loads(once)
    assert {key: result.get(f"original_{key}", result[key]) for key in record} == record
    assert written(parsed(once, indexing=True), "jsonl") == once


@pytest.mark.parametrize("more", [{}, {"my_decision": "include"}])
def test_a_json_records_own_headings_stay_apart_from_ours(more):
    own = {"headings": [{"ui": "D006801"}], "supplementary": ["C000612089"], "publication_types": ["Letter"]}
    [citation] = parsed(
        json.dumps({"id": "1", "title": "One", "abstract": "First.", **own, **more}), indexing=True
    )
    once = written([citation], "jsonl")
    assert {key: json.loads(once)[f"original_{key}"] for key in own} == own
    [back] = parsed(once)
    assert (back.abstract, back.publication_types) == ("First.", ("Letter",))
    assert [label.ui for label in back.headings + back.supplementary] == ["D006801", "C000612089"]


def test_the_records_of_a_json_document_keep_their_keys():
    once = written(parsed('[{"title": "One", "p": 0.10, "q": NaN, "mine": {"a": [1]}}]'), "jsonl")
    assert once.endswith(b'"p":0.10,"q":null,"mine":{"a":[1]}}\n')


LIBRARY = r"""% Encoding: UTF-8
@String{lan = {Lancet}}
@Preamble{"\providecommand{\noopsort}[1]{}"}
@Article{first, title = {Gout}}
@Article{k,
 title={Asthma},
 % checked
 author={{\noopsort{a}}Berg, X},
 journal=lan,
 groups={Included},
}
@Comment{jabref-meta: grouping:
1 StaticGroup:Included\;0\;1\;\;\;\;;
}
"""


def test_bibtex_keeps_its_preamble_strings_comments_and_groups():
    squeezed = lambda text: re.sub(r"[\s,]", "", text)  # noqa: E731
    assert squeezed(written(parsed(LIBRARY), "bibtex", Headings()).decode()) == squeezed(LIBRARY)
    once = written(parsed(LIBRARY), "bibtex")
    assert written(parsed(once), "bibtex") == once


def test_an_entry_written_alone_brings_the_definitions_that_it_needs():
    library = bibtexparser.parse_string(written([unpack(pack(parsed(LIBRARY)[1]))], "bibtex").decode())
    assert (library.entries[0]["journal"], len(library.preambles)) == ("Lancet", 1)


records = st.lists(st.tuples(words, words, words), min_size=1, max_size=3)
LAYOUTS = {
    "ris": "{2}\n\nTY  - BOOK\nTI  - {0}\nC7  - {1}\n{1}\nER  - \n\n",
    "medline": "PMID- 1\nTI  - {0}\nAD  - {1}\n      {1}\n\n{2}\n\n",
    "bibtex": "@Misc{{k,\n  title = {{{0}}},\n  mine = {{{1}}},\n}}\n\n% {2}\n\n",
}


@pytest.mark.parametrize("format", LAYOUTS)
@given(records)
def test_any_tagged_file_comes_back(format, records):
    data = "".join(LAYOUTS[format].format(*record) for record in records)
    lines = lambda text: [line for line in text.splitlines() if line]  # noqa: E731
    assert lines(written(parsed(data, format=format), format, Headings()).decode()) == lines(data)
    once = written(parsed(data, format=format), format)
    assert written(parsed(once, format=format), format) == once


@given(records)
def test_any_pubmed_xml_comes_back_with_its_deletions(records):
    escaped = ([text.replace("&", "&amp;").replace("<", "&lt;") for text in record] for record in records)
    articles = (
        article(1, a, f"<Mine>{b}</Mine>", f"<CoiStatement>{c}</CoiStatement>") for a, b, c in escaped
    )
    data = article_set(
        *articles, '<DeleteCitation>\n<PMID Version="1">9</PMID>\n</DeleteCitation>\n'
    ).encode()
    once = written(parsed(data), "pubmed-xml")
    back = written(parsed(once), "pubmed-xml", Headings())
    assert etree.tostring(etree.fromstring(back)) == etree.tostring(etree.fromstring(data))


@pytest.mark.parametrize("format", ["ris", "bibtex", "medline", "pubmed-xml", "jsonl", "bioasq"])
def test_a_conversion_names_the_users_columns(format):
    citations = parsed("title,My decision,unused,,meshtag_uis\nAsthma,include,,x,D1\n")
    assert {"My decision", "column 4"} == set(left_out(citations, format))


@pytest.mark.parametrize(
    ("data", "names"),
    [
        ("TY  - BOOK\nTI  - One\nN1  - Shelf 4\nN1  - x [meshtag]\nER  - \n", ["N1", "the type BOOK"]),
        ("PMID- 1\nTI  - One\nAD  - Somewhere\n", ["AD"]),
        ("% mine\n@article{1, title = {One}, groups = {In}}", ["groups", "what stood between the records"]),
        (article_set(article(1, "One", after="<CoiStatement>No</CoiStatement>")), ["CoiStatement"]),
        (
            "<xml><records><record><titles><title>One</title></titles><notes>x</notes></record></records></xml>",
            ["notes"],
        ),
    ],
)
def test_a_conversion_names_the_fields_that_it_has_no_place_for(data, names):
    assert left_out(parsed(data), "csv") == names
    assert not left_out(parsed(data), "html")


@pytest.mark.parametrize("format", ["csv", "xlsx", "ris", "bibtex", "medline", "pubmed-xml", "jsonl"])
def test_nothing_is_left_out_of_a_files_own_format(format):
    assert not left_out(parsed(FILES[format], indexing=True), format)


@pytest.mark.parametrize("value", ["kw", '"gout, " # kw'])
def test_keywords_that_name_a_string_keep_it(value):
    once = written(
        parsed(f"@string{{kw = {{mine}}}}\n@misc{{k, title = {{One}}, keywords = {value}}}"), "bibtex"
    )
    assert f"keywords = {value} # {{, Budesonide".encode() in once
    assert written(parsed(once), "bibtex") == once
