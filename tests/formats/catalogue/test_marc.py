"""MARC, with pymarc as the independent reader."""

import io
import re

import pymarc
import pytest

from meshtag.citation import Citation, Heading, Headings, Qualifier
from meshtag.errors import InputError, OutputError
from meshtag.formats.catalogue import marc8
from meshtag.formats.notation import spell
from meshtag.mesh import Concept, Concepts, Descriptor, Vocabulary
from tests.formats.catalogue.records import FILES, TITLE, field, marc_record
from tests.formats.examples import left_out, parsed, salvaged, written


def records(data):
    return list(pymarc.MARCReader(io.BytesIO(data)))


def lines(record, *tags):
    return [re.sub(r"\$d\d{8}", "", str(found)) for found in record.get_fields(*tags)]


def in_marc_8(title):
    record = pymarc.Record(to_unicode=False)
    record.add_field(pymarc.RawField("245", pymarc.Indicators("0", "0"), [pymarc.Subfield("a", title)]))
    return record.as_marc()


def test_subjects_are_written_as_nlm_writes_them_with_their_provenance():
    qualifiers = (Qualifier("drug therapy", 0.8, True), Qualifier("epidemiology", 0.6))
    found = [Heading("D008288", "Malaria", 0.97, True, qualifiers), Heading("D007630", "Kenya", 0.5)]
    headings = Headings(found, publication_types=["Review"], mesh_year=2024)
    theirs = [field("650", " 7", "81\\p", "aLunge", "2gnd"), field("883", "0 ", "81\\p", "aother")]
    (record,) = records(written(parsed(marc_record(*theirs).as_marc()), "marc", headings))
    uri = "$0https://id.nlm.nih.gov/mesh/"
    assert lines(record, "650", "651", "655", "883")[3:] == [
        rf"=650  12$82\p$aMalaria$xdrug therapy{uri}D008288Q000188",
        rf"=650  22$83\p$aMalaria$xepidemiology{uri}D008288Q000453",
        rf"=651  \2$84\p$aKenya{uri}D007630",
        rf"=655  \2$85\p$aReview{uri}D016454",
        r"=883  0\$81\p$aother",
        r"=883  0\$82\p$ameshtag (MeSH 2024)$c0.97",
        r"=883  0\$83\p$ameshtag (MeSH 2024)$c0.97",
        r"=883  0\$84\p$ameshtag (MeSH 2024)$c0.5",
        r"=883  0\$85\p$ameshtag (MeSH 2024)",
    ]
    assert record.fields[-1].tag == "952"
    (reviewed,) = records(written([Citation(title="T")], "marc", Headings(found[1:]), reviewed=True))
    assert lines(reviewed, "883") == [r"=883  1\$81\p$ameshtag, reviewed by a person"]


@pytest.mark.parametrize(
    "own",
    [
        field("650", "12", "aBudesonide."),
        field("650", " 7", "abudesonide", "2mesh"),
        field("650", " 2", "aBUDESONIDE", "xadverse effects", "zKenya."),
        field("650", " 2", "aBudésonide", "0(DNLM)D019819"),
        field("650", " 2", "aB", "0(OCoLC)1", "0(uri) http://id.nlm.nih.gov/mesh/D019819"),
    ],
)
def test_a_heading_that_the_record_has_is_not_repeated(own):
    data = marc_record(own).as_marc()
    assert written(parsed(data), "marc", Headings([Heading("D019819", "Budesonide", 0.9)])) == data


def test_a_later_pass_keeps_the_date_of_headings_that_have_not_changed():
    earlier = re.sub(rb"\x1fd\d{8}", b"\x1fd20010101", written(parsed(FILES["marc"]), "marc"))
    assert written(parsed(earlier), "marc") == earlier


def test_a_concept_is_written_as_the_descriptors_that_it_maps_to():
    concepts = Concepts.of([Concept("C000001", "examplumab", (), ("D000001", "D000002"))])
    vocabulary = Vocabulary.of(
        [Descriptor("D000001", "A"), Descriptor("D000002", "B")], 2024, supplementary=concepts
    )
    headings = Headings([Heading("D000001", "A", 0.5)], supplementary=[Heading("C000001", "examplumab", 0.9)])
    (record,) = records(written([Citation(title="T")], "marc", headings, vocabulary=vocabulary))
    assert [found["a"] for found in record.get_fields("650")] == ["A", "B"]
    assert b"mesh/C000001" in written([Citation(title="T")], "mods", headings, vocabulary=vocabulary)


def test_marc_8_is_read_and_stays_marc_8():
    data = in_marc_8(b"Na\xe8ive \xb2 &#x03B2;.")
    assert parsed(data)[0].title == "Naïve ø β"
    once = written(parsed(data), "marc", Headings([Heading("D012859", "Sjögren", 0.9)]))
    assert once[9:10] == b" " and b"Na\xe8ive \xb2 &#x03B2;." in once
    assert records(once)[0]["650"]["a"] == "Sjögren"
    assert marc8.decode(marc8.encode("Øé β")) == "Øé β"
    for format in ("marcxml", "mrk"):
        assert "Naïve" in written(parsed(data), format).decode()


def test_utf_8_under_a_blank_leader_and_a_named_encoding():
    assert parsed(in_marc_8("Naïve".encode()))[0].title == "Naïve"
    assert parsed(in_marc_8("Астма".encode("cp1251")), encoding="cp1251")[0].title == "Астма"


def test_marcedits_names_for_characters():
    text = "=LDR  00000nam  2200000   4500\n=245  00$aM{acute}eni{egrave}re {dollar}5 {ostrok} {x}\n"
    assert parsed(text)[0].title == "Ménière $5 ø {x}"


@pytest.mark.parametrize("through", ["marcxml", "mrk"])
def test_the_three_forms_convert_into_each_other_whole(through):
    once = written(parsed(FILES["marc"]), "marc")
    assert written(parsed(written(parsed(once), through)), "marc") == once


def test_a_record_past_the_limit_is_refused_by_name_and_the_rest_are_written():
    notes = [field("500", "  ", "a" + "x" * 9000)] * 11
    large = marc_record(*notes, identifier="big").as_marc()
    assert len(large) < 99_999
    citations, errors = parsed(large + FILES["marc"]), []
    assert len(records(written(citations, "marc", on_error=errors.append))) == 2
    assert ["record big" in str(error) and "99,999" in str(error) for error in errors] == [True]
    with pytest.raises(OutputError, match="record big"):
        written(citations, "marc")
    assert len(parsed(written(citations, "marcxml"))) == 3


def test_a_long_abstract_goes_on_in_further_fields():
    abstract = " ".join(f"This is the é of {number}." for number in range(900))
    data = written([Citation(title="T", abstract=abstract)], "marc")
    assert len(records(data)[0].get_fields("520")) > 2
    assert parsed(data)[0].abstract == abstract


def test_a_damaged_record_costs_only_itself():
    good = marc_record().as_marc()
    titles, errors = salvaged(good + b"\r\n" + good.replace(b"Lungs", b"Lung") + good)
    assert titles == [TITLE] * 2
    assert ["record 2: field 650" in cause for _, cause in errors] == [True]


def test_titles_lose_their_punctuation_and_old_strings_give_their_heading():
    record = pymarc.Record(force_utf8=True)
    record.add_field(
        field("245", "10", "aAsthma", "h[electronic resource] :", "ba guide /", "cA."),
        field("650", "12", "aCenters for Disease Control and Prevention, U.S.", "xhistory", "vCongresses."),
        field("655", " 2", "aCase Reports."),
    )
    (citation,) = parsed(record.as_marc())
    assert (citation.title, citation.publication_types) == ("Asthma: a guide", ("Case Reports",))
    assert spell(citation.headings[0]) == "Centers for Disease Control and Prevention, U.S./*history"


def test_unimarc_is_named():
    record = pymarc.Record(force_utf8=True)
    record.add_field(field("200", "1 ", "aAsthme"))
    with pytest.raises(InputError, match="UNIMARC"):
        parsed(record.as_marc())


def test_a_record_from_koha_has_its_number_and_its_qualifiers_as_nlm_spells_them():
    record = marc_record(field("650", " 2", "aGout", "xPrevention and control."), field("999", "  ", "c5012"))
    record.remove_fields("001")
    (citation,) = parsed(record.as_marc())
    assert (citation.id, spell(citation.headings[1])) == ("5012", "Gout/prevention & control")


@pytest.mark.parametrize(
    ("language", "variants", "title"),
    [
        ("ger", [field("246", "31", "aWheeze :", "ba trial")], "Wheeze: a trial"),
        ("ger", [field("246", "31", "aSifflement"), field("246", "1 ", "iEnglish:", "aWheeze")], "Wheeze"),
        ("ger", [field("246", "31", "aSifflement"), field("246", "31", "aWheeze")], TITLE),
        ("ger", [field("246", "14", "aUmschlag")], TITLE),
        ("eng", [field("246", "31", "aSifflement")], TITLE),
    ],
)
def test_a_foreign_work_is_read_by_its_english_title(language, variants, title):
    data = marc_record(*variants).as_marc().replace(b"eng d", f"{language} d".encode())
    assert parsed(data)[0].title == title
    assert ("MARC 245" in left_out(parsed(data), "ris")) == (title != TITLE)


def test_contents_are_read_without_their_authors():
    record = marc_record(field("505", "00", "tBudesonide /", "rA. Smith --", "tSpirometry /", "rB. Jones."))
    record.remove_fields("520")
    assert parsed(record.as_marc())[0].abstract == "Budesonide -- Spirometry"


def test_fields_may_be_stored_in_another_order_than_the_directory_has():
    data = marc_record().as_marc()
    swapped = data[:24] + data[48:60] + data[36:48] + data[24:36] + data[60:]
    (citation,) = parsed(swapped)
    assert (citation.id, citation.title) == ("b1", TITLE)
    assert [found.tag for found in records(written([citation], "marc"))[0].fields[:3]] == [
        "245",
        "008",
        "001",
    ]


def test_a_heading_that_a_person_changes_gets_its_uri():
    starred = Heading("D001249", "Asthma", 1, True, (Qualifier("therapy", 1, True),))
    (record,) = records(written(parsed(marc_record().as_marc()), "marc", Headings([starred]), reviewed=True))
    assert lines(record, "650")[1:] == [
        r"=650  12$81\p$aAsthma$xtherapy$0https://id.nlm.nih.gov/mesh/D001249Q000628"
    ]
