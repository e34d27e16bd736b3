"""Files, records and decisions."""

import csv
import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server.harness import FILES, RECORDS, accept, refusal, reject
from tests.server.scripted import ASTHMA, RIS

MEDLINE = b"""PMID- 7
TI  - Asthma in mice
MH  - Asthma/*surgery
MH  - Mice
MH  - Not A Heading
"""


def titles(api, **query):
    rows = api.get(RECORDS, params={"file": api.files()[0]["id"], **query}).json()
    return [row["title"].split()[0] for row in rows]


@pytest.mark.parametrize("content", [RIS, gzip.compress(RIS)], ids=["plain", "gzipped"])
def test_the_least_certain_records_come_first(api, content):
    api.upload(content)
    assert titles(api) == ["Malaria", "Budesonide", "Asthma"]
    assert titles(api, order="file", offset=1, limit=1) == ["Malaria"]


def test_every_real_export_can_be_dropped(api, shared):
    with (shared / "samples/expected.tsv").open() as table:
        expected = {row["file"]: int(row["records"]) for row in csv.DictReader(table, delimiter="\t")}
    for name in expected:
        api.post(
            FILES, content=(shared / "samples" / name).read_bytes(), params={"name": name}
        ).raise_for_status()
    assert {file["name"]: file["records"] for file in api.files()} == expected


def test_certainty_is_the_expected_f_score(api):
    api.upload()
    chosen = 0.97 + 0.95 + 0.9 + 0.8
    row = api.get(RECORDS, params={"file": api.files()[0]["id"], "order": "file"}).json()[0]
    assert row["certainty"] == pytest.approx(2 * chosen / (4 + chosen + 0.2), abs=1e-4)


def test_progress_is_counted(api):
    api.indexer.open.clear()
    file = api.post(FILES, content=RIS).json()
    assert (file["records"], file["scored"]) == (3, 0)
    api.indexer.open.set()
    first, second, _ = api.upload()
    api.save(first, accept("Asthma"), finished=True)
    api.save(second, reject("Malaria"))
    (file,) = api.files()
    assert (file["scored"], file["begun"], file["finished"]) == (3, 1, 1)
    assert titles(api, finished=False) == ["Malaria", "Asthma"]
    assert titles(api, finished=True) == ["Budesonide"]


def test_the_same_file_again_finds_its_decisions(api):
    record = api.upload()[0]
    api.save(record, accept("Asthma"))
    again = api.post(FILES, content=RIS, params={"name": "copy.ris"})
    assert (again.status_code, again.json()["begun"], len(api.files())) == (200, 1, 1)


def test_an_unreadable_record_is_reported_and_the_rest_are_kept(api):
    lines = [json.dumps({"title": "Asthma"}), '{"title": broken', json.dumps({"title": "Malaria"})]
    assert len(api.upload("\n".join(lines).encode(), "list.jsonl")) == 2
    (file,) = api.files()
    assert file["skipped"] == 1
    assert file["problems"][0].startswith("list.jsonl, line 2")


def test_a_record_that_the_model_fails_on_does_not_stop_the_scoring(api):
    api.upload(b"title,abstract\nAsthma,Flour\npoison,Ivy\n", "list.csv")
    assert titles(api) == ["poison", "Asthma"]


@pytest.mark.parametrize(
    "content", [b"", b"\x89PNG\r\n\x1a\n\0\0", gzip.compress(RIS * 400)[:-30]], ids=["empty", "image", "cut"]
)
def test_a_bad_file_is_refused_by_name_and_leaves_nothing(api, content):
    assert "odd.ris" in refusal(api.post(FILES, content=content, params={"name": "odd.ris"}), 400)
    assert api.files() == []


def test_reading_options_settle_a_file(api):
    table = "Rubrik;Inhalt\nAsthma bei Bäckern;Mehl\n".encode("latin-1")
    options = {"format": "csv", "encoding": "latin-1"}
    assert "Rubrik" in refusal(api.post(FILES, content=table, params=options), 400)
    (record,) = api.upload(table, "liste.csv", title_column="Rubrik", abstract_column="Inhalt", **options)
    assert api.get(f"{RECORDS}/{record}").json()["title"] == "Asthma bei Bäckern"


@pytest.mark.parametrize("options", [{"format": "doc"}, {"encoding": "klingon"}, {"titel_column": "A"}])
def test_unknown_reading_options_are_refused(api, options):
    refusal(api.post(FILES, content=RIS, params=options), 400)


def test_pasted_texts_share_one_file(api):
    record = api.post(RECORDS, json=ASTHMA).json()
    assert record["suggestions"]["headings"][-1]["name"] == "Pneumonia"  # below the threshold
    assert record["descriptors"]["D006801"]["check_tag"]
    assert api.post(RECORDS, json={"abstract": "Malaria"}).json()["file"] == record["file"]
    assert [(file["name"], file["records"]) for file in api.files()] == [("Pasted text", 2)]
    assert "title" in refusal(api.post(RECORDS, json={"title": " "}), 400)


def test_a_records_own_headings_are_shown(api):
    (record,) = api.upload(MEDLINE, "pubmed.txt")
    asthma, mice = api.get(f"{RECORDS}/{record}").json()["existing"]
    assert (asthma["ui"], asthma["major"], mice["name"]) == ("D001249", True, "Mice")
    assert asthma["qualifiers"] == [{"name": "surgery", "major": True}]


def test_the_server_names_a_decision_and_a_starred_qualifier_makes_it_major(api):
    record = api.upload()[0]
    saved = api.save(record, accept("Asthma", "*surgery") | {"name": "Other"}).json()
    assert saved["decisions"] == [accept("Asthma", "*surgery", major=True)]
    assert api.review(record) == saved


@pytest.mark.parametrize(
    ("decisions", "types", "cause"),
    [
        ([accept("Asthma") | {"ui": "D999999"}], [], "D999999 is not a subject heading"),
        ([accept("Review")], [], "not a subject heading"),
        ([accept("Asthma", "therapeutic use")], [], "Asthma does not allow"),
        ([accept("Asthma", "surgery", "*surgery")], [], "twice"),
        ([accept("Humans", major=True)], [], "check tag"),
        ([accept("Asthma"), reject("Asthma")], [], "decided twice"),
        ([], ["Asthma"], "not a publication type"),
    ],
)
def test_a_review_keeps_the_rules_of_mesh(api, decisions, types, cause):
    record = api.upload()[0]
    assert cause in refusal(api.save(record, *decisions, publication_types=types), 400)
    assert api.review(record)["revision"] == 0


def test_of_simultaneous_edits_exactly_one_is_saved(api):
    record = api.upload()[0]
    names = ["Asthma", "Malaria", "Anemia", "Mice", "Aspirin", "Kenya"]
    with ThreadPoolExecutor(len(names)) as tabs:
        replies = list(tabs.map(lambda name: api.save(record, accept(name)), names))
    (winner,) = [reply for reply in replies if reply.is_success]
    assert api.review(record) == winner.json()
    assert all("changed elsewhere" in refusal(reply, 409) for reply in replies if reply is not winner)


def test_a_save_may_be_repeated_after_a_lost_answer(api):
    record = api.upload()[0]
    assert [api.save(record, accept("Asthma")).json()["revision"] for _ in range(2)] == [1, 1]


def test_a_deleted_files_ids_are_never_used_again(api):
    record, file = api.upload()[0], api.files()[0]["id"]
    assert api.delete(f"{FILES}/{file}").status_code == 204
    api.upload()
    refusal(api.save(record, accept("Asthma")), 404)
    refusal(api.get(RECORDS, params={"file": file}), 404)
    refusal(api.delete(f"{FILES}/{file}"), 404)


def test_a_file_wrapped_in_a_form_is_refused(api):
    reply = api.post("/api/reviews/files", files={"file": ("list.csv", b"title\nAsthma\n")})
    assert (reply.status_code, api.files()) == (415, [])


def test_a_file_with_no_readable_record_says_why(api):
    reply = api.post("/api/reviews/files", content=b"@misc{b,title={Two,\n}\n")
    assert (reply.status_code, api.files()) == (400, [])
    assert "line 1: bad BibTeX" in reply.json()["detail"]


def test_a_file_is_added_once_however_it_is_sent(api):
    contents = [RIS * 150] * 3 + [gzip.compress(RIS * 150)]
    with ThreadPoolExecutor(len(contents)) as tabs:
        replies = list(tabs.map(lambda content: api.post(FILES, content=content), contents))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 201]
    assert api.post(FILES, content=contents[0], params={"encoding": "utf-8"}).status_code == 200
    assert [file["records"] for file in api.files()] == [450]


def test_a_text_is_pasted_once_and_only_such_a_record_can_be_deleted(api):
    first, again = (api.post(RECORDS, json=ASTHMA).json()["id"] for _ in range(2))
    assert first == again
    assert api.delete(f"{RECORDS}/{first}").status_code == 204
    assert api.files() == []
    assert "pasted" in refusal(api.delete(f"{RECORDS}/{api.upload()[0]}"), 400)


def test_an_impossible_year_is_no_server_error(api):
    content = b'{"title":"Asthma","year":99999999999999999999999}\n{"title":"Malaria"}\n'
    records = api.upload(content, "huge-year.jsonl")
    assert len(records) + api.files()[0]["skipped"] == 2
    assert all(api.get(f"{RECORDS}/{record}").json()["year"] is None for record in records)


def test_the_model_is_told_the_journal_and_year(api):
    api.upload(b"title,journal,year\nAsthma,Thorax,1999\n", "list.csv")
    assert (api.indexer.last.journal, api.indexer.last.year) == ("Thorax", 1999)
    api.post("/api/suggest", json={"title": "Asthma", "journal": "Chest", "year": 2020}).raise_for_status()
    assert (api.indexer.last.journal, api.indexer.last.year) == ("Chest", 2020)


def test_concepts_and_warnings_are_given(api):
    reply = api.post("/api/suggest", json={"title": "Lecanemab und Asthma"}).json()
    assert [[label["name"] for label in reply[key]] for key in ("headings", "supplementary")] == [
        ["Asthma"],
        ["lecanemab"],
    ]
    assert reply["warnings"] == ["not-english"]
    (hit,) = api.get("/api/mesh", params={"q": "BAN2401", "supplementary": True}).json()
    assert (hit["name"], hit["mapped_to"]) == ("lecanemab", ["Interferon-beta"])
    assert api.get("/api/mesh", params={"q": "BAN2401"}).json() == []


def test_records_are_found_by_title_or_id_and_sorted_by_title(api):
    long = "Zinc " + "and more " * 30 + "quinine"
    table = f"id,title\nA-17,[Échec of 100% oxygen]\n170,{long}\n3,dust_mites\n"
    first, *_ = api.upload(table.encode(), "list.csv")
    assert titles(api, order="title") == ["dust_mites", "[Échec", "Zinc"]
    assert titles(api, order="title", before=first) == ["dust_mites"]
    assert titles(api, order="title", after=first) == ["Zinc"]
    for query, found in [
        ("OXY echec", "[Échec"),
        ("a-17 oxygen", "[Échec"),
        ("170", "Zinc"),
        ("quinine", "Zinc"),
        ("_", "dust_mites"),
    ]:
        assert titles(api, q=query) == [found]
