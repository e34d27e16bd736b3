import errno
import os
import time

import pytest
from filelock import FileLock

from meshtag.formats import read
from meshtag.nlm import http
from tests.nlm.mock import ERROR_PAGE, article, cut, deletion, garbled, instead
from tests.toy import VOCABULARY


@pytest.fixture
def download(run, tmp_path):
    def call(*options, jobs=1):
        options = options or ("--all",)
        return run("corpus", "download", "-o", tmp_path / "train.jsonl.gz", "--jobs", jobs, *options)

    return call


@pytest.fixture
def titles(tmp_path):
    return lambda name="train.jsonl.gz": {int(c.id): c.title for c in read(tmp_path / name)}


@pytest.fixture
def last(nlm):
    """A baseline of PMIDs 1 to 30 in three files, one a decade. Gives the last file's name."""
    for number, year in ((1, 2001), (2, 2011), (3, 2021)):
        pmids = range(10 * number - 9, 10 * number + 1)
        name = nlm.publish("baseline", number, [article(pmid, year=year) for pmid in pmids])
    return name


@pytest.mark.parametrize("jobs", [1, 2])
def test_later_records_versions_and_deletions_are_applied(nlm, last, download, titles, tmp_path, jobs):
    nlm.publish(
        "updatefiles", 4, [article(1, "Revised"), article(2, "Second", version=2), deletion(3), deletion(4)]
    )
    nlm.publish("updatefiles", 5, [article(2, "First"), article(4, "Back"), article(5, indexed=False)])
    nlm.publish("updatefiles", 6, [article(7, "Of last year's series")], year=30)
    assert download(jobs=jobs).exit_code == 0
    found = titles()
    assert found.keys() == set(range(1, 31)) - {3, 5}
    assert [found[pmid] for pmid in (1, 2, 4, 7)] == ["Revised", "Second", "Back", "Asthma study 7"]
    assert [path.name for path in tmp_path.iterdir()] == ["train.jsonl.gz"]


def test_the_newest_are_the_highest_pmids_and_older_files_are_not_fetched(nlm, last, download, titles):
    nlm.publish("updatefiles", 4, [article(1), article(2), article(31), deletion(30)])
    assert download("--newest", 12).exit_code == 0
    assert sorted(titles()) == [*range(19, 30), 31]
    assert not nlm.asked("n0001.xml.gz")


def test_enough_new_records_in_the_update_files_spare_the_baseline(nlm, last, download, titles):
    for number in range(4, 20):
        nlm.publish("updatefiles", number, [article(number), article(100 + number)])
    download("--newest", 2)
    assert sorted(titles()) == [118, 119]
    assert not nlm.asked(last)


def test_years_stop_at_a_run_of_older_files_but_not_at_back_issues(nlm, download, titles, monkeypatch):
    monkeypatch.setattr("meshtag.nlm.corpus._OLD_FILES_IN_A_ROW", 2)
    for number, year in enumerate([2010, 2011, 2012, 2020, 1950, 1951, 1952, 2021, 2022], 1):
        nlm.publish("baseline", number, [article(number, year=year)])
    download("--years", "2020-2021")
    assert sorted(titles()) == [4, 8]
    assert not nlm.asked("n0001.xml.gz")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--indexing-method", "manual"], [1, 4]),
        (["--indexing-method", "Curated", "--indexing-method", "automated"], [2, 3]),
        (["--require-abstract"], [1, 2, 3]),
        (["--indexing-method", "manual", "--no-updates"], [1, 2, 4]),
    ],
)
def test_filters_judge_the_record_that_stands(nlm, download, titles, options, expected):
    nlm.publish(
        "baseline", 1, [article(1), article(2), article(3, method="Curated"), article(4, abstract="")]
    )
    nlm.publish("updatefiles", 2, [article(2, method="Automated")])
    download("--all", *options)
    assert sorted(titles()) == expected


def test_two_commands_lead_from_nothing_to_a_model(run, last, download, titles, tmp_path):
    train, valid = tmp_path / "train.jsonl.gz", tmp_path / "valid.jsonl"
    download("--newest", "25", "--valid", valid, "--valid-size", 4)
    assert len(titles(valid)) == 4
    assert sorted([*titles(), *titles(valid)]) == list(range(6, 31))
    VOCABULARY.save(tmp_path / "mesh.gz")
    result = run(
        "train", "dictionary", train, "--valid", valid, "-o", tmp_path / "m", "--mesh", tmp_path / "mesh.gz"
    )
    assert "trained on 21 records" in result.stderr


@pytest.mark.parametrize(
    "fault",
    [cut, garbled, instead(429), instead(503), instead(200, ERROR_PAGE)],
    ids=["cut", "md5", "429", "503", "page"],
)
def test_a_passing_fault_is_tried_again(nlm, last, download, titles, fault):
    for name in (last, f"{last}.md5", "updatefiles"):
        nlm.faults[name] = [fault, fault]
    assert download().exit_code == 0
    assert len(titles()) == 30
    assert not any(nlm.faults.values())


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cut_download_asks_only_for_the_rest(nlm, last, download, titles, ranges):
    nlm.faults[last], nlm.ranges = [cut], ranges
    download()
    half = len(nlm.files[f"/pubmed/baseline/{last}"]) // 2
    assert [request.range for request in nlm.asked(last)] == [None, f"bytes={half}-"]
    assert len(titles()) == 30


def test_pauses_double_and_heed_the_server(nlm, last, download, monkeypatch):
    pauses = []
    monkeypatch.setattr(http, "FIRST_WAIT", 1)
    monkeypatch.setattr(time, "sleep", pauses.append)
    nlm.faults[last] = [instead(503)] * 3 + [instead(429, b"", {"Retry-After": 30})]
    download()
    assert [int(pause) for pause in pauses] == [1, 2, 4, 30]


def test_a_lasting_fault_writes_nothing_and_the_next_run_resumes(nlm, last, download, titles, tmp_path):
    (tmp_path / "train.jsonl.gz").write_text("earlier")
    nlm.faults["pubmed31n0002.xml.gz"] = [garbled] * http.ATTEMPTS
    result = download()
    assert (result.exit_code, (tmp_path / "train.jsonl.gz").read_text()) == (1, "earlier")
    assert "pubmed31n0002.xml.gz: its MD5 checksum is not the published one; gave up" in result.stderr
    assert download().exit_code == 0
    assert (len(titles()), len(nlm.asked(last))) == (30, 1)


def test_a_run_with_other_filters_does_not_take_up_the_earlier_work(nlm, last, download, titles):
    nlm.faults["pubmed31n0001.xml.gz"] = [instead(404)]
    assert download("--years", 2011).exit_code == 1
    download()
    assert len(titles()) == 30


@pytest.mark.parametrize("room", [0, 1, 2, 9, 10])
def test_a_full_disk_at_any_step_leaves_no_corpus(last, download, titles, tmp_path, monkeypatch, room):
    left = iter(range(room))

    def fsync(descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    options = ("--all", "--valid", tmp_path / "valid.jsonl")
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", fsync)
        result = download(*options)
    assert (result.exit_code, list(tmp_path.glob("[!.]*"))) == (1, [])
    assert "cannot be written: No space left on device" in result.stderr.splitlines()[-1]
    download(*options)
    assert len(titles() | titles("valid.jsonl")) == 30


def test_a_workers_failure_is_reported(nlm, last, download):
    nlm.faults[last] = [instead(404)]
    result = download(jobs=2)
    assert (result.exit_code, result.stderr.splitlines()[-1].endswith("HTTP 404 Not Found")) == (1, True)


def test_a_gap_in_the_listing_is_refused(nlm, last, download):
    nlm.publish("updatefiles", 5, [article(40)])
    assert "file 4 is not listed" in download().stderr


def test_filters_that_nothing_passes_write_nothing(last, download, tmp_path):
    assert download("--years", 1990).exit_code == 1
    assert not (tmp_path / "train.jsonl.gz").exists()


def test_two_downloads_do_not_share_an_output(last, download, tmp_path):
    with FileLock(tmp_path / ".train.jsonl.gz.download" / "lock"):
        assert "another download" in download().stderr


def test_a_wrong_call_fetches_nothing(nlm, download, tmp_path):
    assert download("--no-updates").exit_code == 2
    assert download("--all", "--newest", 5).exit_code == 2
    assert download("--all", "--valid", tmp_path / "train.jsonl.gz").exit_code == 2
    assert download("--all", "--valid", tmp_path).exit_code == 1
    assert nlm.requests == []
