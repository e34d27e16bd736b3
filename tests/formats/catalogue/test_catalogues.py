"""What holds for every catalogue format."""

import csv
import io
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from meshtag.citation import Citation, Heading, Headings, Qualifier
from meshtag.errors import InputError
from meshtag.formats import output_format, pack, read, reviewed_headings, unpack
from meshtag.formats.notation import spell
from tests.formats.catalogue.records import ASTHMA, DUBLIN_CORE, ENGLISH, FILES, MODS, TITLE, oai
from tests.formats.examples import FILES as EXPORTS
from tests.formats.examples import left_out, parsed, salvaged, subjects, written

each_format = pytest.mark.parametrize("format", FILES)
EXPECTED = (TITLE, ENGLISH, ["Asthma/therapy"], [], ["Lungs"])


def content(data, format):
    """A file's values, whatever its spacing."""
    if format.endswith("json"):
        return json.loads(data)
    if data.startswith(b"<"):
        return etree.canonicalize(data.decode(), strip_text=True, with_comments=True)
    return data.replace(b"\r\n", b"\n").strip()


@each_format
def test_it_is_recognised_and_gives_the_english_abstract_and_its_own_headings(format):
    assert list(map(subjects, parsed(FILES[format]))) == [EXPECTED] * 2


@each_format
def test_only_our_headings_are_added_and_a_second_pass_changes_nothing(format):
    citations = [unpack(pack(citation)) for citation in parsed(FILES[format])]
    once = written(citations, format)
    assert (once.count(b"D019819"), once.count(b"D001249")) == (2, FILES[format].count(b"D001249"))
    assert list(map(subjects, parsed(once))) == [EXPECTED] * 2
    assert written(parsed(once), format) == once
    assert content(written(parsed(once), format, Headings()), format) == content(FILES[format], format)
    assert not left_out(citations, format)


@each_format
@pytest.mark.parametrize("source", FILES)
def test_headings_keywords_and_suggestions_stay_apart_in_a_conversion(source, format):
    once = written(parsed(written(parsed(FILES[source]), source)), format)
    assert list(map(subjects, parsed(once))) == [EXPECTED] * 2
    assert written(parsed(once), format) == once


@each_format
def test_a_reference_keeps_its_details_and_the_conversion_names_what_it_left_out(format):
    first, _ = parsed(written(parsed(EXPORTS["medline"]), format))
    assert (first.id, first.year, first.original.fields["authors"]) == ("11", 2020, ["Author, A"])
    assert spell(first.headings[0]).replace("*", "") == "Asthma/drug therapy/epidemiology"
    is_starred = first.headings[0].starred
    assert is_starred != ("the stars of major topics" in left_out(parsed(EXPORTS["medline"]), format))
    assert left_out(parsed(FILES[format]), "ris")


@each_format
def test_a_review_changes_the_records_own_headings_and_no_later_run_undoes_it(format):
    chosen = [
        Heading("D001249", "Asthma", 1.0, False, (Qualifier("genetics", 1.0),)),
        Heading("D007630", "Kenya", 1.0),
    ]
    once = written(parsed(FILES[format]), format, Headings(chosen), reviewed=True)
    assert subjects(parsed(once)[0])[2:] == (["Asthma/genetics", "Kenya"], [], ["Lungs"])
    if format != "dspace-csv":  # where an accepted value looks the same whoever gave it
        assert b"reviewed" in once and b"suggested" not in once
        assert list(map(spell, reviewed_headings(parsed(once)[0]))) == ["Asthma/genetics", "Kenya"]
    later = parsed(written(parsed(once), format))[0]
    assert (subjects(later)[2], reviewed_headings(later)) == (["Asthma/genetics", "Kenya"], None)
    emptied = written(parsed(once), format, Headings(), reviewed=True)
    assert b"Asthma" not in emptied and b"meshtag" not in emptied


@each_format
def test_records_of_several_files_and_formats_make_one_valid_file(format):
    own = parsed(FILES[format])
    single = parsed(written(own[:1], format))
    others = [*parsed(oai(MODS)), *parsed(MODS), *parsed(EXPORTS["ris"])]
    for mixed in ([own[1], *own, *others, *single], [*others, *own], [*single, *single]):
        data = written(mixed, format)
        content(data, format)
        assert [citation.title for citation in parsed(data)] == [citation.title for citation in mixed]


@each_format
@settings(max_examples=15)
@given(st.text("aé字$\\{}|:<>&\"'=+,;\n\x1e\x1f", max_size=20))
def test_text_stays_text(format, text):
    citation = Citation(id="x", title=f"A{text}z", abstract=f"B {text} z")
    (back,) = parsed(written([citation], format))
    (expected,) = parsed(written([citation], "ris"))
    assert [part.replace(" ", "") for part in (back.title, back.abstract)] == [
        part.replace(" ", "") for part in (expected.title, expected.abstract)
    ]


@each_format
def test_a_damaged_file_gives_an_error_and_never_a_traceback(format):
    rng, data = random.Random(0), FILES[format]
    for _ in range(40):
        start = rng.randrange(len(data))
        damaged = (
            data[:start]
            + rng.choice([b"", b"<", b'"', b"\x1e", b"\xff", b"]"])
            + data[start + rng.randrange(9) :]
        )
        try:
            citations = parsed(damaged, on_error=lambda _: None)
        except InputError:
            continue
        assert written(citations, format, on_error=lambda _: None)


@pytest.mark.parametrize("format", [name for name in FILES if name not in ("mrk", "dspace-csv")])
def test_a_file_that_is_cut_short_says_so(format):
    for lost in (12, 300):
        with pytest.raises(InputError, match="truncated"):
            parsed(FILES[format][:-lost])


def test_a_malformed_xml_record_costs_only_itself():
    unclosed = MODS.replace("</mods>", "")
    titles, errors = salvaged(f"<all>\n{unclosed}{MODS.replace('</note>', '')}{MODS}</all>")
    assert (titles, [line for line, _ in errors]) == ([TITLE], [8, 14])


def test_several_pages_of_a_harvest_keep_their_deleted_records():
    page = parsed(oai(DUBLIN_CORE))
    root = etree.fromstring(written(page + page, "oai-dc"))
    assert [header.get("status") for header in root.iter("{*}header")] == ["deleted", None, "deleted"] * 2
    assert page[0].id == "oai:x:1"


def test_dspace_gets_one_column_with_uris_and_keeps_its_separator():
    data = "\ufeffid;dc.title[en_US];dc.title[fr]\r\nu1;-Wheeze;Sifflement\r\n"
    header, row = csv.reader(io.StringIO(written(parsed(data), "dspace-csv").decode()), delimiter=";")
    assert header == ["\ufeffid", "dc.title[en_US]", "dc.title[fr]", "dc.subject.mesh"]
    assert (row[1], row[3].split("||")[2]) == ("-Wheeze", f"Asthma::{ASTHMA}::500")
    assert b"Sifflement" in written(parsed(data), "csv")
    assert b"\r\n+,,'=1+1," in written([Citation(title="=1+1")], "dspace-csv")


@pytest.mark.parametrize("dash", ["/", "--", " -- ", " - ", " \u2013 ", "\u2014"])
def test_a_heading_with_a_typed_qualifier_is_not_repeated(dash):
    citations = parsed(f"id,dc.title,dc.subject.mesh\nu1,Wheeze,Asthma{dash}Prevention and control\n")
    assert subjects(citations[0])[2] == ["Asthma/prevention & control"]
    assert b"D001249" not in written(citations, "dspace-csv")


def test_bibtex_has_the_uris_of_the_headings_that_it_gains():
    assert f"{ASTHMA}}}".encode() in written([Citation(title="T")], "bibtex")


@pytest.mark.parametrize("fault", [",", ", 1: 2"])
def test_a_json_record_with_a_stray_comma_or_key_is_named(fault):
    good = json.dumps({"DOI": "10.1000/1", "title": ["Asthma"]})
    titles, errors = salvaged(f"{good}\n{good[:-1]}{fault}}}\n")
    assert (titles, [line for line, _ in errors]) == (["Asthma"], [2])


def test_openalexs_positions_may_have_been_through_a_data_frame():
    work = {"title": "T", "abstract_inverted_index": {"well": ["1"], "All": [0.0]}}
    assert parsed(json.dumps(work))[0].abstract == "All well"


def test_marcedits_text_may_have_been_copied_from_a_web_page():
    copied = FILES["mrk"].decode().replace("  ", "\xa0\xa0")
    assert list(map(subjects, parsed(copied))) == [EXPECTED] * 2


def test_dim():
    fields = [("title", "", TITLE), ("description", "provenance", "Sent"), ("subject", "mesh", "Asthma")]
    dim = "".join(
        f'<d:field mdschema="dc" element="{e}" qualifier="{q}">{text}</d:field>' for e, q, text in fields
    )
    assert subjects(parsed(oai(f'<d:dim xmlns:d="urn:d">{dim}</d:dim>'))[0]) == (
        TITLE,
        "",
        ["Asthma"],
        [],
        [],
    )


def test_crossref():
    abstract = "<jats:title>Abstract</jats:title><jats:title>Aim</jats:title><jats:p>To see.</jats:p>"
    work = {"DOI": "10.1000/1", "title": ["Asthma"], "subtitle": ["a trial"], "abstract": abstract}
    for reply in (work, {"message": work}, {"message": {"facets": {}, "items": [work]}}):
        (citation,) = parsed(json.dumps(reply))
        assert (citation.id, citation.title, citation.abstract) == (
            "10.1000/1",
            "Asthma: a trial",
            "Aim: To see.",
        )


def test_openalex_has_its_abstract_put_in_order_and_keeps_its_keys_in_json_lines():
    rows = [
        {"descriptor_ui": "D001249", "descriptor_name": "Asthma", "qualifier_name": q}
        for q in ("blood", "urine")
    ]
    work = {
        "title": "T",
        "abstract_inverted_index": {"of": [1, 3], "All": [0], "it": [4], "one": [2]},
        "mesh": rows,
    }
    (citation,) = parsed(json.dumps({"meta": {}, "results": [work], "group_by": []}))
    assert subjects(citation)[1:3] == ("All of one of it", ["Asthma/blood/urine"])
    once = written([citation, citation], "jsonl")
    assert written(parsed(once), "jsonl") == once
    titles, errors = salvaged(once + b'{"title": oops}\n' + once)
    assert (len(titles), [line for line, _ in errors]) == (4, [3])
    assert parsed(json.dumps(work | {"x": "Other"}), title_column="x")[0].title == "Other"


def test_a_trial_has_its_padded_uis_mended():
    meshes = [{"id": "D000001249", "term": "Asthma"}, {"id": "D000086382", "term": "COVID-19"}]
    protocol = {
        "identificationModule": {"nctId": "NCT1", "briefTitle": "T"},
        "descriptionModule": {"briefSummary": "S"},
    }
    study = {"protocolSection": protocol, "derivedSection": {"conditionBrowseModule": {"meshes": meshes}}}
    (citation,) = parsed(json.dumps({"studies": [study], "nextPageToken": "x"}))
    assert (citation.id, citation.abstract) == ("NCT1", "S")
    assert [heading.ui for heading in citation.headings] == ["D001249", "D000086382"]


def test_datacite_is_written_as_it_came_and_a_double_ending_names_a_format():
    assert json.loads(written(parsed(FILES["datacite-json"]), "datacite"))["meta"] == {"total": 2}
    assert written([replace(Citation(), title="T")], "datacite").count(b"<resource ") == 1
    assert list(map(output_format, ["a.b.mods.xml.gz", "a.b.xml", "A.MRC"])) == ["mods", "pubmed-xml", "marc"]


def test_real_files_give_their_counts_with_titles(shared):
    samples = shared / "samples" / "catalogue"
    for row in csv.DictReader((samples / "index.tsv").read_text().splitlines(), delimiter="\t"):
        assert [bool(c.title) for c in read(samples / row["file"])] == [True] * int(row["records"])
