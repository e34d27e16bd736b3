"""Only accepted headings leave."""

import io
import json
import zipfile

import pyarrow.parquet
import pytest

from meshtag.citation import Citation, Heading, Headings
from meshtag.formats import OUTPUTS, write
from meshtag.models.storage import StoredModel
from tests.server.harness import EXPORT, RECORDS, accept, operation, qualify, refusal, reject, spelt
from tests.server.scripted import MEDLINE, RIS, UI, VOCABULARY


@pytest.fixture
def reviewed(api):
    """The first record is finished, with Child undecided; the second is begun; the third is only seen."""
    first, second, third = api.upload()
    for record in (first, second, third):
        api.get(f"{RECORDS}/{record}")
    decisions = accept("Asthma", "*drug therapy"), reject("Humans"), accept("Zebrafish")
    api.save(first, *decisions, finished=True).raise_for_status()
    api.save(second, accept("Kenya")).raise_for_status()
    return api


def lines(reply):
    return list(map(json.loads, reply.raise_for_status().text.splitlines()))


def text_of(content):
    if content.startswith(b"PAR1"):
        return str(pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist())
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content.decode()
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@pytest.mark.parametrize("format", [*OUTPUTS, "corpus"])
def test_every_format_has_what_was_accepted_and_nothing_else(reviewed, format):
    reply = reviewed.get(EXPORT, params={"format": format, "unfinished": True}).raise_for_status()
    text = text_of(reply.content)
    for name in ("Zebrafish", "Kenya"):
        assert name in text or UI[name] in text
    for absent in ("Humans", UI["Humans"], "Child", UI["Child"], UI["Malaria"], "Asthma at work"):
        assert absent not in text
    assert reply.headers["content-disposition"].startswith("attachment; filename*=utf-8''meshtag-reviewed.")


def test_stars_qualifiers_and_publication_types_are_the_reviewers(reviewed):
    first, _ = lines(reviewed.get(EXPORT))
    qualifiers = [{"name": "drug therapy", "score": 1.0, "major": True}]
    asthma = {"ui": UI["Asthma"], "name": "Asthma", "score": 1.0, "major": True, "qualifiers": qualifiers}
    assert first["headings"][0] == asthma | {"uri": f"http://id.nlm.nih.gov/mesh/{UI['Asthma']}"}
    assert first["publication_types"] == []  # Review was suggested, and left undecided


def test_the_users_record_comes_back_whole(reviewed):
    text = reviewed.get(EXPORT, params={"format": "ris"}).text
    assert "N1  - Shelf 4" in text
    assert "Asthma/*drug therapy" in text


def test_a_corpus_holds_only_finished_records_unless_asked(reviewed):
    assert len(lines(reviewed.get(EXPORT, params={"format": "corpus"}))) == 1
    assert len(lines(reviewed.get(EXPORT, params={"format": "corpus", "unfinished": True}))) == 2
    assert len(lines(reviewed.get(EXPORT, params={"unfinished": False}))) == 1


def test_train_takes_the_corpus(reviewed, run, toy_model, tmp_path):
    corpus = tmp_path / "reviewed.jsonl"
    corpus.write_bytes(reviewed.get(EXPORT, params={"format": "corpus", "unfinished": True}).content)
    result = run(
        "train", "dictionary", corpus, "--valid", corpus, "--mesh", toy_model, "-o", tmp_path / "model"
    )
    assert result.exit_code == 0, result.output
    model = StoredModel.load(tmp_path / "model")
    learnt = {model.vocabulary.names[number] for number in model.counts.nonzero()[0]}
    assert learnt == {"Asthma", "Zebrafish", "Kenya"}


@pytest.mark.parametrize("format", ["jsonl", "csv", "ris", "bibtex", "medline", "pubmed-xml"])
def test_suggestions_in_an_uploaded_file_do_not_pass_for_accepted(reviewed, format):
    earlier = io.BytesIO()
    suggested = Headings([Heading(UI["Zebrafish"], "Zebrafish", 1.0)])
    write([(Citation(id="1", title="Fins"), suggested)], earlier, format, vocabulary=VOCABULARY)
    (record,) = reviewed.upload(earlier.getvalue(), "earlier")
    assert reviewed.decided(record) == set()
    reviewed.save(record, accept("Anemia"), finished=True)
    for output in (format, "corpus"):
        text = reviewed.get(EXPORT, params={"format": output, "file": reviewed.files()[0]["id"]}).text
        assert "Anemia" in text or UI["Anemia"] in text
        assert "Zebrafish" not in text and UI["Zebrafish"] not in text


@pytest.mark.parametrize("format", [*OUTPUTS, "corpus"])
def test_records_from_unlike_sources_go_into_one_export(reviewed, format):
    pasted = reviewed.post(RECORDS, json={"abstract": "Flour"}).json()["id"]
    (row,) = reviewed.upload(b"Title,Shelf\nFever,B2\n", "list.csv")
    for record, name in [(pasted, "Anemia"), (row, "Aspirin")]:
        reviewed.save(record, accept(name), finished=True)
    text = text_of(reviewed.get(EXPORT, params={"format": format}).raise_for_status().content)
    assert all(name in text or UI[name] in text for name in ("Zebrafish", "Anemia", "Aspirin"))


def test_a_files_name_cannot_forge_a_header(api):
    api.save(api.upload(RIS, 'sök"\r\nSet-Cookie: a.ris')[0], accept("Asthma"))
    reply = api.get(EXPORT, params={"file": api.files()[0]["id"], "format": "ris"})
    assert reply.headers["content-disposition"].endswith("''s%C3%B6k%22%0D%0ASet-Cookie%3A%20a-reviewed.ris")


def test_refusals(api):
    record = api.upload()[0]
    assert refusal(api.get(EXPORT), 400) == "no record is reviewed yet"
    api.save(record, accept("Asthma"))
    assert "finished" in refusal(api.get(EXPORT, params={"format": "corpus"}), 400)
    api.save(record, reject("Asthma"), revision=1, finished=True)
    assert "empty" in refusal(api.get(EXPORT, params={"format": "corpus"}), 400)
    assert "did you mean ris" in refusal(api.get(EXPORT, params={"format": "riss"}), 400)
    refusal(api.get(EXPORT, params={"file": 10**9}), 404)


OWN_FORMATS = ["medline", "ris", "bibtex", "pubmed-xml", "csv", "xlsx"]


def decide_on_own(api, record):
    api.change(
        record,
        operation("state", "Aspirin", "rejected"),
        operation("star", "Kenya", True),
        qualify("Asthma", "surgery", "absent", "starred"),
        qualify("Asthma", "epidemiology", "starred"),
        operation("state", "Anemia", "accepted"),
        operation("state", "Malaria", "accepted"),
        operation("state", "lecanemab", "accepted"),
        operation("state", "nirsevimab", "rejected"),
        operation("type", "Letter", "rejected"),
        operation("type", "Review", "accepted"),
    ).raise_for_status()


@pytest.mark.parametrize("format", OWN_FORMATS)
def test_decisions_on_a_records_own_headings_are_exported(api, format):
    (record,) = api.upload(MEDLINE, "pubmed.nbib")
    api.get(f"{RECORDS}/{record}")
    decide_on_own(api, record)
    content = api.get(EXPORT, params={"format": format}).raise_for_status().content
    text = text_of(content)
    for absent in ("Aspirin", "surgery", "nirsevimab", "Letter", "automatic"):
        assert absent not in text
    for present in ("epidemiology", "genetics", "Mice", "Not A Heading", "Malaria", "lecanemab", "Review"):
        assert present in text

    # Dropped back in, it shows the same and exports the same.
    (again,) = api.upload(content, "again")
    assert {"Malaria", "lecanemab"} <= api.decided(again)
    assert "Review" in api.review(again)["publication_types"]
    assert api.standing(again) == api.standing(record)
    assert api.decided(again) <= api.decided(record)
    exported = api.get(EXPORT, params={"file": api.files()[0]["id"], "format": format}).content
    assert "Malaria" in text_of(exported) and "lecanemab" in text_of(exported)


@pytest.mark.parametrize("format", OWN_FORMATS)
def test_a_record_with_only_a_rejection_is_in_the_export_of_its_export(api, format):
    (record,) = api.upload(MEDLINE, "pubmed.nbib")
    api.change(record, operation("state", "Aspirin", "rejected")).raise_for_status()
    api.upload(api.get(EXPORT, params={"format": format}).content, "again")
    reply = api.get(EXPORT, params={"file": api.files()[0]["id"], "format": format}).raise_for_status()
    assert "Kenya" in text_of(reply.content) and "Aspirin" not in text_of(reply.content)


@pytest.mark.parametrize("format", ["marcxml", "mods", "oai-dc"])
def test_a_reviewed_catalogue_record_can_be_exported_again(reviewed, format):
    reviewed.upload(reviewed.get(EXPORT, params={"format": format}).content, "again")
    assert (
        "Zebrafish" in reviewed.get(EXPORT, params={"file": reviewed.files()[0]["id"], "format": format}).text
    )


def test_a_rejected_journal_article_does_not_return_as_the_default_type(api):
    (record,) = api.upload(b"Title,Publication Types\nAsthma,Journal Article\n", "list.csv")
    types = operation("type", "Journal Article", "rejected"), operation("type", "Letter", "accepted")
    api.change(record, *types).raise_for_status()
    for format in ("medline", "pubmed-xml"):
        text = api.get(EXPORT, params={"format": format}).text
        assert "Letter" in text and "Journal Article" not in text


def test_json_lines_list_only_what_was_accepted(api):
    (record,) = api.upload(MEDLINE, "pubmed.nbib")
    decide_on_own(api, record)
    reply = api.get(EXPORT)
    (line,) = lines(reply)
    accepted = {"Asthma/*epidemiology", "Anemia/genetics", "*Kenya", "Malaria", "lecanemab"}
    assert set(map(spelt, line["headings"] + line["supplementary"])) == accepted
    assert line["publication_types"] == ["Review"]
    assert api.decided(api.upload(reply.content, "again")[0]) == accepted


def test_accepting_a_records_own_headings_changes_none_of_its_lines(api):
    (record,) = api.upload(MEDLINE, "pubmed.nbib")
    own = api.get(f"{RECORDS}/{record}").json()["existing"]
    api.change(record, *(operation("state", label["name"], "accepted") for label in own)).raise_for_status()
    exported = api.get(EXPORT, params={"format": "medline"}).text.splitlines()
    assert [line for line in exported if line and "[meshtag]" not in line] == MEDLINE.decode().splitlines()


def test_a_corpus_has_the_accepted_labels_of_each_space(api):
    (record,) = api.upload(MEDLINE, "pubmed.nbib")
    decide_on_own(api, record)
    (line,) = lines(api.get(EXPORT, params={"format": "corpus", "unfinished": True}))
    assert {heading["name"] for heading in line["headings"]} == {"Kenya", "Asthma", "Anemia", "Malaria"}
    assert line["supplementary"] == [UI["lecanemab"]]
    assert line["publication_types"] == ["Journal Article", "Review"]


def test_a_csv_keeps_its_separator_and_byte_order_mark(api):
    (record,) = api.upload("Title;Shelf\r\nSjögren and asthma;B2\r\n".encode("utf-8-sig"), "list.csv")
    api.save(record, accept("Asthma"))
    reply = api.get(EXPORT, params={"format": "csv"})
    assert reply.content.startswith("Title;Shelf;".encode("utf-8-sig"))
    assert "meshtag-left-out" not in reply.headers
