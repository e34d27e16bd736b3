import io

import pytest

from meshtag.errors import InputError
from meshtag.formats.notation import spell
from meshtag.formats.xml.pubmed import changes
from tests.formats.examples import FILES, article, article_set, parsed, salvaged, texts, written

BOOK = """<PubmedBookArticle><BookDocument><PMID Version="2">20</PMID><Book><BookTitle>A handbook</BookTitle>
<PubDate><Year>1993</Year></PubDate></Book></BookDocument></PubmedBookArticle>"""
DELETION = '<DeleteCitation><PMID Version="1">30</PMID><PMID Version="3">31</PMID></DeleteCitation>'


def test_pubmed_fields():
    first = parsed(FILES["pubmed-xml"].replace(b'Owner="NLM"', b'IndexingMethod="Automated"'))[0]
    assert (first.id, first.year, first.journal, first.indexing_method) == (
        "11",
        2020,
        "J Tests",
        "Automated",
    )
    assert [(h.ui, spell(h), h.starred) for h in first.headings] == [
        ("D001249", "Asthma/*drug therapy", True)
    ]


def test_inline_tags_mathml_and_sections_lose_no_words():
    abstract = """<Abstract><AbstractText Label="AIM">CO<sub>2</sub> in <i>E. <b>coli</b></i> cells<!---->.
    </AbstractText><AbstractText Label="UNLABELLED">So <mml:math><mml:mi>R</mml:mi><mml:mn>2</mml:mn>
    </mml:math> rose <![CDATA[</PubmedArticle>]]></AbstractText>
    <CopyrightInformation>Ours</CopyrightInformation></Abstract>"""
    data = article_set("<!-- <PubmedArticle> -->", article(1, "<i>In vivo</i> &beta; work", abstract))
    data = data.replace(
        "<PubmedArticleSet>", '<PubmedArticleSet xmlns:mml="http://www.w3.org/1998/Math/MathML">'
    )
    expected = [("In vivo β work", "AIM: CO2 in E. coli cells. So R2 rose </PubmedArticle>")]
    assert texts(data) == texts(written(parsed(data), "pubmed-xml")) == expected


def test_a_translation_stands_in_only_for_what_is_missing():
    others = (
        '<OtherAbstract Language="fre"><AbstractText>Toux.</AbstractText></OtherAbstract>'
        '<OtherAbstract Language="eng"><AbstractText>Cough.</AbstractText></OtherAbstract>'
    )
    own = "<Abstract><AbstractText>Own.</AbstractText></Abstract><VernacularTitle>Asthme</VernacularTitle>"
    data = article_set(article(1, "[Not Available].", own, others), article(2, "Two", "", others))
    assert texts(data) == [("Asthme", "Own."), ("Two", "Cough.")]


def test_a_book_or_a_deletion_makes_no_blank_record_and_leaks_no_field():
    cited = "<CommentsCorrections><PMID>9</PMID></CommentsCorrections>"
    data = article_set(article(1, "One", after=cited), BOOK, DELETION, article(2, "Two"))
    found = [(c.id, c.title, c.year) for c in parsed(data)]
    assert found == [("1", "One", None), ("20", "A handbook", 1993), ("2", "Two", None)]
    listed = [(c.pmid, c.version, c.citation is None) for c in changes(io.BytesIO(data.encode()))]
    assert listed == [("1", 1, False), ("20", 2, False), ("30", 1, True), ("31", 3, True), ("2", 1, False)]


def test_a_book_gets_its_suggestions_as_keywords_once():
    once = written(parsed(article_set(BOOK)), "pubmed-xml")
    assert b"<Keyword>Asthma [meshtag]</Keyword>" in once
    assert written(parsed(once), "pubmed-xml") == once


def test_a_doctype_opens_nothing(tmp_path):
    (tmp_path / "words.txt").write_text("private")
    (tmp_path / "set.dtd").write_text('<!ENTITY outside "private">')
    doctype = (
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{(tmp_path / "set.dtd").as_uri()}" '
        f'[<!ENTITY words SYSTEM "{(tmp_path / "words.txt").as_uri()}">]>'
    )
    data = article_set(article(1, "&words;"), article(2, "&outside;"), article(3, "Three"), doctype=doctype)
    titles, errors = salvaged(data)
    assert titles == ["Three"]
    assert ["not expanded" in cause for _, cause in errors] == [True, True]


def test_entities_do_not_expand():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    doctype = f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{levels}]>'
    with pytest.raises(InputError, match=r"line 3: .*not expanded"):
        parsed(article_set(article(1, "&e9;"), doctype=doctype))


@pytest.mark.parametrize(
    "broken",
    [
        article(2, "Salt & water"),
        article(2, "<i>Two"),
        article(2, "Two").replace("</PubmedArticle>", ""),
        article(2, "Two").replace("<PubmedArticle>", ""),
        "<PubmedArticle> </PubmedArticle>\n",
    ],
)
def test_a_damaged_record_costs_only_itself(broken):
    titles, [(line, _)] = salvaged(article_set(article(1, "One"), broken, article(3, "Three")))
    assert (titles, line) == (["One", "Three"], 4)


def test_a_file_cut_between_records_is_truncated():
    with pytest.raises(InputError, match="ends before </PubmedArticleSet>"):
        parsed(FILES["pubmed-xml"].replace(b"</PubmedArticleSet>", b""))


def test_medline_citation_sets_and_jats_in_a_namespace():
    old = article_set(article(1, "One")).replace("<PubmedArticle>", "").replace("</PubmedArticle>", "")
    assert texts(old.replace("PubmedArticleSet", "MedlineCitationSet")) == [("One", "")]
    named = FILES["jats"].replace(
        b"<article>", b'<article xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/">'
    )
    assert texts(named) == texts(FILES["jats"])
    assert written(parsed(named), "ris") == written(parsed(FILES["jats"]), "ris")
