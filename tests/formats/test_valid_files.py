"""A file that keeps its format's rules is read by them."""

import codecs
import io
import json
import os
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.citation import Citation, Evidence, Heading, Headings, Match
from meshtag.corpus.labelled import Files
from meshtag.errors import InputError
from meshtag.formats import limits, pack, write
from meshtag.formats.json.document import _with_nulls
from tests.formats.examples import (
    FILES,
    TEXTS,
    article,
    article_set,
    metadata,
    parsed,
    salvaged,
    texts,
    workbook,
    written,
)


def titles(data, **options):
    return [title for title, _ in texts(data, **options)]


@pytest.mark.parametrize("end", ["\n", ""])
def test_short_rows_with_line_breaks(end):
    data = (
        "id,title,abstract,journal,notes,more\n1,Asthma,Budesonide helped.,Thorax,fine\nnot yet screened\n"
        f'2,Gout,"Urate was high.\nColchicine helped.\n"\n3,Malaria,"Nets work.\nSo do drugs."{end}'
    )
    assert texts(data) == [
        ("Asthma", "Budesonide helped."),
        ("Gout", "Urate was high. Colchicine helped."),
        ("Malaria", "Nets work. So do drugs."),
    ]


def test_a_cell_whose_lines_look_like_rows_stands_with_a_warning():
    doubts = []
    assert texts('id,title,abstract\n1,One,"a\n2,b,c"\n', on_warning=doubts.append) == [("One", "a 2,b,c")]
    assert "line 2: a quoted cell runs on to line 3" in doubts[0]


@pytest.mark.parametrize("title", ["# MeToo and depression", "Total"])
def test_no_title_is_taken_for_a_comment(title):
    rows = [["title", "abstract"], ["Asthma", "x"], [title, ""], ["Gout", "y"]]
    for data in ("".join(",".join(row) + "\n" for row in rows), workbook(rows)):
        assert titles(data) == ["Asthma", title, "Gout"]


def test_a_cell_may_begin_with_a_quoted_word():
    data = (
        'id,title,abstract\n1,"Smart" inhalers,"a\nb"\n'
        '2,A 5" needle,More\n3,"Fast, cheap" tests,z\n4, "A, b",c\n'
    )
    assert titles(data) == ['"Smart" inhalers', 'A 5" needle', '"Fast, cheap" tests', "A, b"]


def test_prose_that_names_columns_is_no_table():
    data = (
        "Asthma\n\nWe screened each record by author, title, abstract, year and journal, and then\n"
        "pooled them.\nIt helped.\n"
    )
    assert titles(data, name="prose.txt") == ["Asthma"]
    assert texts('title, abstract\nOne, "a, b"\n', name="table.txt") == [("One", "a, b")]


def test_a_long_header_is_read_or_refused_with_the_limit():
    assert texts(f"{'x' * 150_000},title\n1,One\n", name="a.csv") == [("One", "")]
    with pytest.raises(InputError, match="limit of 1,000,000 characters"):
        parsed(f"{'x' * limits.HEADER},title\n1,One\n", name="a.csv")
    with pytest.raises(InputError, match="limit of 16,384 columns"):
        parsed(f"title{',' * 20_000}x\nOne\n", name="a.csv")


def test_blank_columns_are_not_carried_along():
    [citation] = parsed(f"title{',' * 10_000}\nOne{',' * 10_000}\n", name="a.csv")
    assert citation.original.columns == ("title",)


def test_runaway_quotes_are_refused(monkeypatch):
    with pytest.raises(InputError, match="too many quotes"):
        parsed("id,title,abstract\n" + '5",x,"a\n' * 3000, on_error=lambda error: None)
    monkeypatch.setattr(limits, "RECORD", 1000)
    with pytest.raises(InputError, match="line 2: a record is over the limit"):
        parsed('id,title\n1,"' + "word\n" * 300 + '"\n')


def test_a_sheet_with_only_titles_is_read_and_a_cover_sheet_is_not():
    cover = [["Title", "My review"], ["Date", "today"]]
    assert titles(workbook(cover, [["title", "abstract"], ["One", "a"]], [["title"], ["Two"]])) == [
        "One",
        "Two",
    ]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "frame",
    [
        {"title": {"0": "Asthma", "1": "Gout"}, "abstract": {"0": "a", "1": float("nan")}},
        {"title": ["Asthma", "Gout"], "abstract": ["a", None]},
        {"title": ["Asthma", "Gout"], "abstract": ["a", None], "search": "mine"},
        {"title": {"7": "Asthma", "9": "Gout"}, "abstract": {"7": "a"}},
        {"0": {"title": "Asthma", "abstract": "a"}, "1": {"title": "Gout"}},
        {"columns": ["title", "abstract"], "index": [0, 1], "data": [["Asthma", "a"], ["Gout", None]]},
        [
            {"title": "Asthma", "abstract": "a", "n": float("-inf")},
            {"title": "Gout", "abstract": float("nan")},
        ],
    ],
)
def test_a_data_frame_in_any_layout(frame, indent):
    assert texts(json.dumps(frame, indent=indent)) == [("Asthma", "a"), ("Gout", "")]


def test_lists_in_one_record_are_no_table():
    assert titles('{"title": ["One"], "author": ["A", "B"]}') == ["One"]
    assert titles('{"id": 1, "title": ["One", "Uno"], "abstract": "a"}') == ["One; Uno"]


@given(st.lists(st.sampled_from([float("nan"), float("-inf"), -1, "NaN", '\\"NaN', "\\"])), st.integers(1, 9))
def test_nan_is_null_wherever_the_chunks_end(values, size):
    text = json.dumps(values)
    fixed = "".join(_with_nulls(text[n : n + size] for n in range(0, len(text), size)))
    assert json.loads(fixed) == [None if isinstance(value, float) else value for value in values]


def test_a_year_out_of_range_is_unknown():
    [citation] = parsed('{"title":"Asthma","year":99999999999999999999999}\n')
    assert citation.year is None
    assert pack(citation)


def test_ty_need_not_come_first_but_is_written_first():
    data = (
        "DB  - Mine\nTI  - One\nAB  - a\n\nb\nTY  - JOUR\nAU  - Doe, J.\n"
        "ER  - \n\nDB  - Mine\nTY  - JOUR\nTI  - Two\nER  - \n"
    )
    assert texts(data) == [("One", "a b"), ("Two", "")]
    assert written(parsed(data), "ris").count(b"TY  - JOUR\r\nDB  - Mine") == 2


@pytest.mark.parametrize("count", [1, 2])
def test_records_quoted_in_an_abstract_do_not_end_it(count):
    quoted, doubts = "TY  - JOUR\nT1  - Other\nER  - \n" * count, []
    data = (
        f"TY  - JOUR\nTI  - One\nAB  - See:\n\n{quoted}Diet.\n"
        "KW  - obesity\nPY  - 2016\nDO  - 10.1000/main\nER  - \n"
    )
    [citation] = parsed(data, on_warning=doubts.append)
    assert (citation.id, citation.year, metadata(citation).keywords) == ("10.1000/main", 2016, ["obesity"])
    assert "line 5" in doubts[0]
    assert texts(written([citation], "ris")) == texts(data)


def test_tags_that_belong_to_no_record_are_reported():
    assert salvaged("TY  - JOUR\nTI  - One\nER  - \nKW  - lost\nER  - \n")[1][0][0] == 4


@pytest.mark.parametrize(
    "layout", ["TY  - JOUR\nTI  - One\nAB  - Helped.\nER  - \n", "PMID- 1\nTI  - One\nAB  - Helped.\n"]
)
def test_a_tag_may_have_any_dash(layout):
    for dash in "\u2013\u2014\u2212":
        assert (
            texts(layout.replace("AB  -", f"AB  {dash}"))
            == texts(layout.replace("-", dash))
            == [("One", "Helped.")]
        )
    assert texts(layout.replace("AB  -", "AB -")) == [("One", "Helped.")]


@pytest.mark.parametrize("text", ["@home (remote) care", "@misc{x, title={y}} care", "at @home{x} care"])
def test_an_at_sign_in_a_value_starts_no_entry(text):
    data = f"@article{{k,\n title={{One}},\n abstract={{Line\n{text}}},\n}}\n@article{{m, title={{Two}}}}"
    assert titles(data) == ["One", "Two"]
    assert f"abstract = {{Line\n{text}}}".encode() in written(parsed(data), "bibtex")


@pytest.mark.parametrize(
    "data",
    [
        "PMID- 1\nTI  - One\nOAB - Tos.\nOABL- spa\nOAB - Cough.\nOABL- eng\n",
        "PMID- 1\nTI  - One\nOAB - Abstract available from the publisher.\n"
        "OABL- eng\nOAB - Cough.\nOABL- fre\n",
        '{"title": {"es": "Uno", "en": "One"}, "abstract": {"es": "Tos.", "en": "Cough."}}',
        '<article xml:lang="es"><front><article-meta><title-group><article-title>Uno</article-title>'
        '<trans-title-group xml:lang="en"><trans-title>One</trans-title></trans-title-group></title-group>'
        '<abstract>Tos.</abstract><trans-abstract xml:lang="en">Cough.</trans-abstract>'
        "</article-meta></front></article>",
    ],
)
def test_the_english_abstract_is_taken(data):
    assert texts(data) == [("One", "Cough.")]


@pytest.mark.parametrize("name", [name for name in FILES if name != "xlsx"])
def test_a_byte_order_mark_wins_over_the_option(name):
    for data in (
        codecs.BOM_UTF8 + FILES[name],
        *(FILES[name].decode().encode(e) for e in ("utf-16", "utf-32")),
    ):
        assert texts(data, encoding="cp1252") == TEXTS


def test_other_xml_with_records_is_not_taken_for_endnotes():
    with pytest.raises(InputError, match="is XML, but"):
        parsed('<?xml version="1.0"?><records><record><shelf>4</shelf></record></records>')


@pytest.mark.parametrize("data", ["id,title\n1,\n2,NA\n", "TY  - JOUR\nZZ  - One\nER  - \n", '{"id": 1}\n'])
def test_a_file_of_only_empty_records_is_refused(data):
    with pytest.raises(InputError, match=r"no record has a title or an abstract.*--title-column"):
        parsed(data)


def test_headings_without_text_can_be_read_but_not_indexed():
    data = '{"id": 1, "headings": [{"ui": "D006801"}]}\n'
    assert len(parsed(data)) == 1
    with pytest.raises(InputError, match="no record has a title"):
        parsed(data, indexing=True)


@pytest.mark.parametrize(
    "data",
    [
        article_set(article(1, "10<sup>6</sup> Ca<sup>2+</sup>")),
        article_set(article(1, "<math><msup><mn>10</mn><mn>6</mn></msup></math> Ca2+")),
        "TY  - JOUR\nTI  - 10<sup>6</sup> Ca<sup>2+</sup>\nER  - \n",
        r"@misc{k, title = {10$^{6}$ Ca$^{2+}$}}",
        r"@misc{k, title = {$10^6$ Ca\textsuperscript{2+}}}",
        r"@misc{k, title = {10\textsuperscript{6} Ca2+}}",
        '<xml><records><record><titles><title><style>10</style><style face="superscript">6</style>'
        "<style> Ca2+</style></title></titles></record></records></xml>",
    ],
)
def test_a_power_does_not_join_its_number(data):
    assert titles(data) == ["10^6 Ca2+"]


def test_pubmeds_corrections_editors_and_page_ranges():
    inside = (
        "<Pagination><StartPage>5</StartPage><EndPage>9</EndPage></Pagination>"
        '<ELocationID EIdType="doi" ValidYN="N">10.1000/wrong</ELocationID><AuthorList>'
        '<Author ValidYN="N"><LastName>Rong</LastName></Author>'
        "<Author><LastName>Right</LastName></Author></AuthorList>"
    )
    other = (
        "<OtherAbstract><AbstractText>Abstract available from the publisher.</AbstractText></OtherAbstract>"
    )
    book = (
        "<PubmedBookArticle><BookDocument><PMID>2</PMID><Book><BookTitle>Two</BookTitle>"
        '<AuthorList Type="editors"><Author><LastName>Editor</LastName></Author></AuthorList></Book>'
        "</BookDocument></PubmedBookArticle>"
    )
    one, two = map(metadata, parsed(article_set(article(1, "One", inside, other), book)))
    assert (one.pages, one.doi, one.authors, one.abstract, two.authors) == ("5-9", "", ["Right"], "", [])


class Terminal(io.BytesIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("format", ["ris", "csv", "jsonl", "bibtex", "medline", "pubmed-xml"])
@pytest.mark.parametrize(
    "data", ["TY  - JOUR\nTI  - A \x1b[2J\x9b b\nER  - \n", "title,\x1b[2J\nA,\x9b\x07\n"]
)
def test_no_escape_reaches_a_terminal(data, format):
    stream, said = Terminal(), []
    write([(citation, Headings()) for citation in parsed(data)], stream, format, warn=said.append)
    assert not set("\x1b\x9b\x07") & set(stream.getvalue().decode() + "".join(said))


def test_no_escape_reaches_a_message():
    with pytest.raises(InputError, match="no title or abstract column") as caught:
        parsed("a\x1b[2J\x1b]0;T\x07,b\n1,2\n", name="a.csv")
    assert str(caught.value).isprintable()


def test_many_matches_are_all_marked():
    matches = tuple(Match("abstract", 7 * n, 7 * n + 6, "asthma") for n in range(20_000))
    headings = Headings([Heading("D001249", "Asthma", 1, evidence=Evidence(matches))])
    assert written([Citation(abstract="asthma " * 20_000)], "table", headings).count(b"[asthma]") == 20_000


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_serves_several_passes(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[FILES["ris"]], daemon=True).start()
    files = Files([pipe])
    assert [[(c.title, c.abstract) for c in files] for _ in range(2)] == [TEXTS] * 2
