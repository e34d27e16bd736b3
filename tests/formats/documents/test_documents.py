"""Finding the title and abstract of made-up articles and theses, and refusing files that have no text."""

import io
import json
import zipfile
import zlib

import fpdf
import pytest

from benchmarks.typesetting import LAYOUTS, WRITERS, blocks_of
from meshtag.errors import InputError
from meshtag.formats import pack, read, text_used, unpack
from meshtag.formats.documents import pdf
from meshtag.formats.documents.abstract import find_abstract
from meshtag.formats.documents.document import EXCERPT
from meshtag.formats.documents.lines import Joiner, Line
from tests.formats.examples import left_out, parsed, written

TITLE = "Inflammation and fluid intake among children with asthma at the University of Nairobi clinic"
ABSTRACT = (
    "Asthma is the first cause of admission among children in the city, and its treatment is often "
    "insufficient. We followed five hundred children for a year, and measured their fluid intake and "
    "airway inflammation at each visit. Chapter 2 describes the clinic. Inflammation was significantly "
    "lower in those who drank more, whatever their age. These findings justify a randomised trial of "
    "advice on drinking."
)
BODY = [
    f"The work went on in the wards of {town}, and nurses kept notes of what they saw in {town}. " * 6
    for town in ("Embu", "Kisii", "Lamu", "Meru", "Nakuru", "Nyeri", "Thika", "Voi", "Wajir")
]
THESIS = "UNIVERSITY OF NAIROBI\n\n{}\n\nBy\nAnn Author\n\nDECLARATION\n\nThis is my own work.\n\n{}\n"


def made(writer, layout, abstract=ABSTRACT, body=BODY):
    return WRITERS[writer](blocks_of(layout, TITLE, abstract, body), "Author and others")


def blank_pdf(pages=1, **encryption):
    document = fpdf.FPDF()
    for _ in range(pages):
        document.add_page()
        document.rect(10, 10, 50, 50)
    if encryption:
        document.set_encryption(**encryption)
    return bytes(document.output())


def zipped(text):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", text)
    return stream.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("writer", WRITERS)
def test_the_title_and_abstract_are_found(writer, layout):
    (citation,) = parsed(made(writer, layout))
    assert (citation.title.lower(), citation.abstract) == (TITLE.lower(), ABSTRACT)


@pytest.mark.parametrize("layout", ["article", "plain thesis"])
def test_a_short_title_is_preferred_to_the_authors_names(layout):
    content = WRITERS["python-docx"](blocks_of(layout, "Childhood Vasculitis", ABSTRACT, BODY[:1]), "")
    assert parsed(content)[0].title.lower() == "childhood vasculitis"


@pytest.mark.parametrize("writer", ["ReportLab", "text"])
def test_an_abstract_is_followed_across_pages_and_running_heads(writer):
    abstract = " ".join([ABSTRACT] * 9)
    assert parsed(made(writer, "thesis", abstract))[0].abstract == abstract


@pytest.mark.parametrize("writer", WRITERS)
def test_with_no_abstract_the_body_is_used_but_not_catalogued(writer):
    (citation,) = parsed(made(writer, "thesis", ""))
    assert citation.abstract.split() == " ".join(BODY).split()
    assert "no abstract was found" in text_used(citation)
    assert b"wards" not in written([citation], "marc")
    assert "the body text of documents" in left_out([citation], "marc")


def test_a_long_body_is_sampled_from_start_to_end():
    (citation,) = parsed(
        "Wards\n\n" + "\n\n".join(f"In week {n} the nurses kept notes of what they saw." for n in range(2000))
    )
    assert citation.title == "Wards" and len(citation.abstract) <= EXCERPT
    assert "week 0 " in citation.abstract and "week 1910 " in citation.abstract


def test_the_results_show_which_text_was_used():
    citation = unpack(pack(parsed(made("ReportLab", "thesis"))[0]))
    result = json.loads(written([citation], "jsonl"))
    assert (result["text_used"], result["abstract"]) == ("the abstract, from page 5", ABSTRACT)
    for format in ("table", "html", "csv"):
        assert b"the abstract, from page 5" in written([citation], format)


@pytest.mark.parametrize(
    "section",
    [
        "ABSTRACT\n{}\nKeywords: lungs\nMore words follow, and they are no part of it.",
        "Abstract\n{}\n\nKeywords Asthma · Children · Fluid intake · Airway inflammation · Cohort studies.",
        "Abstract\n{} © 2015 Example Press. All rights reserved.",
        "Abstract: {}\n\nCHAPTER ONE\n\nMore words follow, and they are no part of it.",
        "Contents\nAbstract\nIntroduction\nMethods\n\nA B S T R A C T\n\n{}\n\n1. Introduction\n\nMore.",
        "Résumé\n\n"
        + "Nous avons suivi des enfants de deux villes pendant un an. " * 3
        + "\n\nSummary\n\n{}",
        "Executive Summary\n\n{}\n\nACKNOWLEDGEMENTS\n\nMore words follow, and they are no part of it.",
    ],
)
def test_headings_as_they_are_typed(section):
    (citation,) = parsed(THESIS.format(TITLE, section.format(ABSTRACT)))
    assert (citation.title, citation.abstract) == (TITLE, ABSTRACT)


def test_a_structured_abstract_ends_at_the_bodys_own_background():
    parts = "".join(
        f"{label}\n{ABSTRACT}\n\n" for label in ("Background", "Methods", "Conclusions", "Background")
    )
    (citation,) = parsed(THESIS.format(TITLE, f"Abstract\n\n{parts}"))
    assert citation.abstract == f"Background: {ABSTRACT} Methods: {ABSTRACT} Conclusions: {ABSTRACT}"


@pytest.mark.parametrize(("rest", "taken"), [("and on the next page it ends.", True), (BODY[0], False)])
def test_an_abstract_goes_on_past_a_copyright_notice_only_in_mid_sentence(rest, taken):
    start = ABSTRACT.removesuffix(".")
    parts = [Line("Abstract", 1, 10), Line(start, 1, 10), Line("© 2024 The Authors", 1, 7), Line(rest, 2, 10)]
    assert find_abstract(parts).text == (f"{start} {rest}" if taken else start)


def test_a_title_and_abstract_alone_stay_as_they_are():
    abstract = f"PURPOSE OF REVIEW: {ABSTRACT}\nSUMMARY: {ABSTRACT}"
    (citation,) = parsed(f"Abstract reasoning\n\n{abstract}")
    assert (citation.title, citation.abstract, text_used(citation)) == ("Abstract reasoning", abstract, "")


def test_a_hyphen_at_a_lines_end_stays_only_where_it_belongs():
    lines = list(
        map(
            Line,
            ["The treat-", "ment of COVID-", "19 is long-", "term and cost-", "effective (cost-effective)."],
        )
    )
    others = [Line("treatment")]
    assert (
        Joiner(lines + others)(lines)
        == "The treatment of COVID-19 is long-term and cost-effective (cost-effective)."
    )


def test_word_leaves_out_tracked_deletions_and_field_codes():
    runs = "<w:r><w:t>Asthma </w:t></w:r><w:del><w:r><w:delText>gout</w:delText></w:r></w:del>"
    runs += "<w:r><w:instrText>ADDIN</w:instrText></w:r><w:ins><w:r><w:t>in Kenya</w:t></w:r></w:ins>"
    assert (
        parsed(zipped(f'<w:document xmlns:w="urn:w"><w:p>{runs}</w:p></w:document>'))[0].title
        == "Asthma in Kenya"
    )


def test_each_bad_file_gets_its_own_message_and_the_folder_goes_on(tmp_path):
    good = made("fpdf2", "article")
    files = {
        "scan.pdf": (blank_pdf(), "no text layer"),
        "locked.pdf": (blank_pdf(owner_password="a", user_password="b"), "encrypted"),
        "cut.pdf": (good[:500], "damaged"),
        "huge.pdf": (b"%PDF-1.4\n1 0 obj<<>>stream\n" + zlib.compress(bytes(101_000_000), 1), "limit"),
        "cut.docx": (made("python-docx", "article")[:5000], "damaged"),
        "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        "huge.docx": (zipped(" " * 20_000_000), "limit"),
        "empty.docx": (zipped("<a/>"), "no text"),
    }
    for name, (content, _) in {**files, "z.pdf": (good, "")}.items():
        (tmp_path / name).write_bytes(content)
    errors = []
    assert [citation.id for citation in read(tmp_path, on_error=errors.append)] == ["z"]
    for error, name in zip(errors, sorted(files), strict=True):
        assert error.path.endswith(name) and files[name][1] in error.cause


def test_the_limit_on_pages(monkeypatch):
    monkeypatch.setattr(pdf, "MOST_PAGES", 2)
    with pytest.raises(InputError, match="has 3 pages, over the limit"):
        parsed(blank_pdf(3))


@pytest.mark.parametrize("entry", ["Abstract: iii", "ABSTRACT - 4", "Abstract. Page 12", "ABSTRACT III"])
def test_an_entry_of_the_contents_with_no_dots_is_not_the_abstract(entry):
    texts = ["CONTENTS", entry, "CHAPTER ONE 1", "Abstract", ABSTRACT]
    assert find_abstract(list(map(Line, texts))).text == ABSTRACT


def test_documents_of_one_name_get_ids_of_their_own(tmp_path):
    (tmp_path / "2021").mkdir()
    for name in ("2021/thesis.txt", "other.txt", "thesis.txt"):
        (tmp_path / name).write_text(THESIS.format(TITLE, f"ABSTRACT\n\n{ABSTRACT}"))
    assert [citation.id for citation in read(tmp_path)] == ["2021/thesis.txt", "other", "thesis.txt"]
