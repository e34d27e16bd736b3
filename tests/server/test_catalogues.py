"""Catalogue records and documents, from upload to export."""

import pytest

from meshtag.formats.notation import spell
from tests.formats.catalogue.records import ENGLISH, FILES, TITLE
from tests.formats.examples import parsed
from tests.server.harness import EXPORT, RECORDS, accept, refusal, reject
from tests.server.scripted import UI


@pytest.mark.parametrize("format", FILES)
def test_a_reviewed_record_goes_back_in_its_own_format(api, format):
    first, _ = api.upload(FILES[format], "export")
    record = api.get(f"{RECORDS}/{first}").json()
    assert (record["title"], record["abstract"]) == (TITLE, ENGLISH)
    assert [heading["name"] for heading in record["existing"]] == ["Asthma"]
    api.save(first, accept("Malaria", "epidemiology"), reject("Asthma"), finished=True).raise_for_status()
    reply = api.get(EXPORT, params={"format": format}).raise_for_status()
    (back,) = parsed(reply.content)
    assert list(map(spell, back.headings)) == ["Malaria/epidemiology"]
    assert "Shelf" in reply.text and UI["Malaria"] in reply.text
    assert "meshtag-left-out" not in reply.headers


def test_a_document_shows_which_text_was_used_and_is_exported_as_a_record(api):
    thesis = f"UNIVERSITY OF NAIROBI\n\n{TITLE}\n\nBy\nAnn Author\n\nABSTRACT\n\n{ENGLISH}\n"
    (record,) = api.upload(thesis.encode(), "thesis.txt")
    assert api.get(f"{RECORDS}/{record}").json()["text_used"] == "the abstract"
    api.save(record, accept("Asthma"))
    (back,) = parsed(api.get(EXPORT, params={"format": "marc"}).content)
    assert (back.id, back.title, back.abstract, back.headings[0].name) == ("thesis", TITLE, ENGLISH, "Asthma")


def test_a_record_too_long_for_marc_is_named(api):
    (record,) = api.upload(f"id,title,abstract\nbig,Wheeze,{'word ' * 21_000}\n".encode(), "list.csv")
    api.save(record, accept("Asthma"))
    assert "record big is not written" in refusal(api.get(EXPORT, params={"format": "marc"}), 400)
