import json
from datetime import date

import pytest

from meshtag.nlm import eutils
from tests.nlm.mock import instead


@pytest.fixture
def search(run, toy_model, nlm, tmp_path, monkeypatch):
    monkeypatch.setattr(eutils, "SPACING", 0)
    nlm.entered = dict.fromkeys(range(1, 1235), date(2024, 1, 1))
    (seeds := tmp_path / "seeds.csv").write_text("title\nAsthma in women\nAsthma in mice\n")
    return lambda *arguments, **more: run("search", seeds, "--model", toy_model, *arguments, **more)


def test_pubmed_is_asked_only_with_count(search, nlm):
    assert search().exit_code == 0
    assert nlm.requests == []
    lines = json.loads(search("--count", "--syntax", "ovid", "--format", "json").stdout)["lines"]
    asked = [request.form for request in nlm.requests]
    assert (len(asked), lines[-1]["hits"]) == (len(lines), 1234)
    assert asked[-1]["term"].startswith('"Asthma"[mh] OR "asthma*"[tiab]')
    assert {form["retmax"] for form in asked} == {"0"}


def test_a_checked_strategy_is_counted_without_references(search, nlm):
    result = search("--count", "--check", "-", input="asthma[ti]\n#1 NOT rats[ti]")
    assert [request.form["term"] for request in nlm.requests] == ["asthma[ti]", "(asthma[ti]) NOT rats[ti]"]
    assert "1,234" in result.stdout


def test_the_draft_is_written_though_pubmed_fails(search, nlm):
    nlm.faults["esearch.fcgi"] = [instead(500)] * 20
    result = search("--count")
    assert result.exit_code == 1
    assert '"Asthma"[mh]' in result.stdout
    assert "hits are left out" in result.stderr
