import json
from datetime import date

import pytest

from meshtag.cli.pubmed import parse_pmids
from meshtag.errors import MeshtagError
from meshtag.nlm import eutils, http
from meshtag.nlm.eutils import Eutils
from meshtag.nlm.http import Client, ServiceError
from tests.nlm.mock import ERROR_PAGE, cut, instead

SPACING = eutils.SPACING


@pytest.fixture(autouse=True)
def unhurried(nlm, monkeypatch):
    monkeypatch.setattr(eutils, "SPACING", 0)
    nlm.entered = {pmid: date(2000 + pmid, 1, 1) for pmid in range(1, 13)}


@pytest.fixture
def index(run, toy_model):
    return lambda *options: run("index", "--model", toy_model, "--format", "jsonl", "--jobs", 1, *options)


def ids(result):
    return [int(json.loads(line)["id"]) for line in result.stdout.splitlines()]


def test_pmids_are_indexed_in_order_and_the_unknown_are_named(index):
    result = index("--pmid", "3,99", "--pmid", 1, 2, 3, 98)
    assert (result.exit_code, ids(result)) == (0, [3, 1, 2])
    assert json.loads(result.stdout.splitlines()[0])["headings"][0]["name"] == "Asthma"
    assert "2 not found in PubMed: 99, 98" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--pmid", 99], "not found in PubMed: 99"), (["--search", "xyzzy"], "finds nothing")],
)
def test_finding_nothing_is_an_error(index, options, message):
    result = index(*options)
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_a_search_is_indexed_and_an_ignored_phrase_is_named(index, nlm):
    result = index("--search", 'asthma & "xyzzy"')
    assert ids(result) == list(range(12, 0, -1))
    assert "may have ignored: xyzzy" in result.stderr
    assert nlm.requests[0].form["term"] == 'asthma & "xyzzy"'


def test_pmids_as_people_write_them(tmp_path):
    (tmp_path / "list.txt").write_bytes(b'\xef\xbb\xbfPMID\r\n\r\n7\r\n"8"\r\n')
    values = ["PMID: 1; pmid2 003", "https://pubmed.ncbi.nlm.nih.gov/4/", str(tmp_path / "list.txt"), "1"]
    assert parse_pmids(values) == ["1", "2", "3", "4", "7", "8"]
    (tmp_path / "list.txt").write_text("7\n3.5E+07\n")
    for value, message in (("1,PMC12", "'PMC12' is neither"), ("0", "'0'"), (values[2], "line 2")):
        with pytest.raises(MeshtagError, match=message):
            parse_pmids([value])


def test_more_hits_than_one_search_lists_are_sliced_by_date_and_then_by_pmid(nlm, monkeypatch):
    monkeypatch.setattr(eutils, "MOST_HITS", 5)
    nlm.most_hits = 5
    nlm.entered |= {pmid * 5_000_000: date(2020, 2, 29) for pmid in range(1, 8)}
    with Client() as client:
        assert Eutils(client).search("asthma") == [str(pmid) for pmid in sorted(nlm.entered, reverse=True)]
        nlm.entered[77] = date(1, 1, 1)
        with pytest.raises(ServiceError, match="counted 20 citations but listed 19"):
            Eutils(client).search("asthma")


def test_requests_keep_within_the_rate_limit_and_say_who_sends_them(nlm, monkeypatch):
    monkeypatch.setattr(eutils, "SPACING", SPACING)
    monkeypatch.setenv("NCBI_EMAIL", "user@example.org")
    nlm.rate, missing = 3, []
    with Client() as client:
        assert len(list(Eutils(client).fetch(map(str, range(1, 801)), missing.append))) == 12
    assert (len(missing), len(nlm.requests)) == (788, 4)
    assert {(r.form["tool"], r.form["email"]) for r in nlm.requests} == {("meshtag", "user@example.org")}


FAULTS = {
    "cut": cut,
    "short": lambda reply: reply._replace(body=reply.body[:-30]),
    "429": instead(429),
    "page": instead(200, ERROR_PAGE),
    "xml error": instead(200, b"<eFetchResult><ERROR>Backend failed</ERROR></eFetchResult>"),
    "json error": instead(200, b'{"header": {}, "esearchresult": {"ERROR": "Backend\nfailed"}}'),
    "empty": instead(200),
    "400 viewer": instead(
        400, b"<eFetchResult><ERROR>Error: External viewer error: Empty</ERROR></eFetchResult>"
    ),
    "400 proxy": instead(400, b"<eFetchResult><ERROR> Error:\n proxy_stream() failed</ERROR></eFetchResult>"),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_passing_fault_is_tried_again(index, nlm, fault):
    nlm.faults |= {"esearch.fcgi": [fault], "efetch.fcgi": [fault]}
    assert (len(ids(index("--search", "asthma"))), len(nlm.requests)) == (12, 4)


def test_a_lasting_error_is_quoted_and_leaves_the_output_as_it_was(index, nlm, tmp_path, monkeypatch):
    monkeypatch.setattr(eutils, "BATCH", 2)
    nlm.faults["efetch.fcgi"] = [lambda reply: reply] + [FAULTS["xml error"]] * http.ATTEMPTS
    (tmp_path / "out.jsonl").write_text("earlier")
    result = index("--search", "asthma", "-o", tmp_path / "out.jsonl")
    assert (result.exit_code, (tmp_path / "out.jsonl").read_text()) == (1, "earlier")
    assert "PubMed says: Backend failed; gave up" in result.stderr


def test_a_bad_request_is_not_tried_again(index, nlm):
    nlm.faults["efetch.fcgi"] = [
        instead(400, b"<eFetchResult><ERROR>ID list is empty</ERROR></eFetchResult>")
    ]
    result = index("--pmid", 1)
    assert (result.exit_code, len(nlm.requests), "ID list is empty" in result.stderr) == (1, 1, True)


def test_a_refused_key_is_not_tried_again_or_shown(index, nlm, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "placeholder")
    nlm.faults["efetch.fcgi"] = [instead(400, b'{"error":"API key invalid","api-key":"placeholder"}')]
    result = index("--pmid", 1)
    assert [request.form["api_key"] for request in nlm.requests] == ["placeholder"]
    assert result.stderr.endswith("HTTP 400 Bad Request: API key invalid\n")
    assert "placeholder" not in result.stderr
