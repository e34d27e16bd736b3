"""The reviews file outlives the server, the model and this version of meshtag."""

import json
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import httpx
import pytest

from meshtag import Citation
from meshtag.errors import InputError
from meshtag.mesh import Vocabulary
from meshtag.server.store import ReadingNotes, Store
from tests.server.harness import (
    EXPORT,
    FILES,
    RECORDS,
    accept,
    in_process,
    in_thread,
    operation,
    refusal,
    reject,
)
from tests.server.scripted import RIS, ScriptedIndexer
from tests.toy import DESCRIPTORS


@pytest.fixture
def path(tmp_path):
    return tmp_path / "reviews.sqlite"


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_a_version_1_file_opens(path):
    execute(path, Path(__file__).with_name("reviews-v1.sql").read_text(encoding="utf-8"))
    with in_thread(ScriptedIndexer(), path) as api:
        (file,) = api.files()
        assert (file["name"], file["records"], file["begun"], file["finished"]) == ("search.ris", 3, 1, 1)
        record = api.get(f"{RECORDS}/1").json()
        assert record["suggestions"]["headings"][0]["evidence"]["matches"][0]["text"] == "asthma"
        assert record["review"] == {
            "revision": 1,
            "decisions": [accept("Asthma", "*drug therapy", major=True), reject("Humans")],
            "publication_types": ["Review"],
            "finished": True,
        }
        assert api.save(2, accept("Kenya"), revision=1).is_success
        ris = api.get(EXPORT, params={"format": "ris"}).text
        assert "N1  - Shelf 4" in ris and "Asthma/*drug therapy" in ris and "Kenya" in ris
        assert [row["id"] for row in api.get(RECORDS, params={"file": 1, "q": "103"}).json()] == [3]
        assert [row["id"] for row in api.get(RECORDS, params={"file": 1, "order": "title"}).json()] == [
            3,
            1,
            2,
        ]
        assert api.post(FILES, content=RIS).json()["id"] == 1
    with in_thread(ScriptedIndexer(), path) as api:
        api.change(1, operation("state", "Child", "accepted")).raise_for_status()
        assert api.decided(1) == {"Asthma/*drug therapy", "-Humans", "Child"}


def test_a_version_2_file_opens(path):
    execute(path, Path(__file__).with_name("reviews-v2.sql").read_text(encoding="utf-8"))
    with in_thread(ScriptedIndexer(), path) as api:
        assert api.decided(1) == {"lecanemab", "-Aspirin"}
        assert api.review(1)["rejected_publication_types"] == ["Letter"]
        again = api.change(1, operation("state", "Aspirin", "accepted"), id="first").json()
        assert again["review"] == api.review(1) and "-Aspirin" in api.decided(1)
        medline = api.get(EXPORT, params={"format": "medline"}).text
        assert "lecanemab" in medline and "Aspirin" not in medline and "Letter" not in medline


def test_an_upgrade_that_fails_leaves_the_file_as_it_was(path):
    execute(path, Path(__file__).with_name("reviews-v1.sql").read_text(encoding="utf-8"))
    execute(path, "CREATE TRIGGER full BEFORE UPDATE ON reviews BEGIN SELECT raise(ABORT, 'disk full'); END")
    before = path.read_bytes()
    with pytest.raises(InputError, match="disk full"):
        Store(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("CREATE TABLE meshtag (schema_version); INSERT INTO meshtag VALUES (3)", "format 3 is newer"),
        ("CREATE TABLE meshtag (schema_version)", "damaged"),
        ("CREATE TABLE loans (book)", "not one of meshtag's"),
        (None, "not a database"),
    ],
)
def test_any_other_file_is_refused_by_name_and_left_alone(path, script, cause):
    execute(path, script) if script else path.write_text("title,abstract\n" * 100)
    before = path.read_bytes()
    with pytest.raises(InputError, match=rf"reviews\.sqlite: .*{cause}"):
        Store(path)
    assert path.read_bytes() == before


def test_every_acknowledged_decision_survives_a_kill(path, toy_model):
    acknowledged, enough = {}, threading.Event()

    def review(api, records):
        with suppress(httpx.TransportError):
            for record in records:
                acknowledged[record] = api.save(record, accept("Asthma", "surgery")).raise_for_status().json()
                if len(acknowledged) >= 12:
                    enough.set()

    with in_process("--model", toy_model, "--reviews", path) as api:
        records = api.upload(
            "".join(json.dumps({"title": f"Asthma {n}"}) + "\n" for n in range(100)).encode()
        )
        reviewers = [threading.Thread(target=review, args=(api, records[start::3])) for start in range(3)]
        for reviewer in reviewers:
            reviewer.start()
        assert enough.wait(30)
        api.process.kill()
        for reviewer in reviewers:
            reviewer.join()
    assert len(acknowledged) < len(records)
    with in_process("--model", toy_model, "--reviews", path) as api:
        assert {record: api.review(record) for record in acknowledged} == acknowledged


def test_a_restart_goes_on_scoring_and_drops_a_half_read_file(path):
    with closing(Store(path)) as store:
        store.add_file("whole", "1", [(Citation(title="Asthma"), None)] * 70, ReadingNotes())
        store.add_file("half", "2", [(Citation(title="Malaria"), None)], ReadingNotes())
    execute(path, "UPDATE files SET digest = NULL WHERE name = 'half'")
    with in_thread(ScriptedIndexer(), path) as api:
        api.wait_until_scored()
        assert [(file["name"], file["scored"]) for file in api.files()] == [("whole", 70)]
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM records").fetchone() == (70,)


def test_a_review_outlives_a_change_of_model_and_of_mesh(path):
    with in_thread(ScriptedIndexer(), path) as api:
        record = api.upload()[0]
        before = api.get(f"{RECORDS}/{record}").json()["suggestions"]
        api.save(record, accept("Kenya"))
    other = ScriptedIndexer()
    other.index = None
    other.vocabulary = Vocabulary.of([d for d in DESCRIPTORS if d.name not in ("Kenya", "Asthma")], 2030)
    with in_thread(other, path) as api:
        assert api.get(f"{RECORDS}/{record}").json()["suggestions"] == before
        assert api.save(record, accept("Kenya"), accept("Asthma", "drug therapy"), revision=1).is_success
        assert [h["name"] for h in api.get(EXPORT).json()["headings"]] == ["Kenya", "Asthma"]


def test_a_decision_that_cannot_be_written_is_not_acknowledged(path):
    with in_thread(ScriptedIndexer(), path) as api:
        record = api.upload()[0]
        api.review(record)
        execute(
            path, "CREATE TRIGGER full BEFORE UPDATE ON reviews BEGIN SELECT raise(ABORT, 'disk full'); END"
        )
        assert "disk full" in refusal(api.save(record, accept("Asthma")), 503)
        execute(path, "DROP TRIGGER full")
        assert api.save(record, accept("Asthma")).json()["revision"] == 1
