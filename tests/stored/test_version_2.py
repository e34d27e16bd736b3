"""A version-2 folder, never to be rebuilt: a stack of the default members, with concepts and an adapter."""

import json
from pathlib import Path

import pytest

from meshtag import Indexer

HERE = Path(__file__).parent


@pytest.mark.parametrize("record", json.loads((HERE / "model-v2-results.json").read_text()))
def test_it_gives_what_it_gave_when_it_was_stored(record):
    given = {key: record[key] for key in ("title", "abstract", "journal", "year")}
    headings = Indexer.load(HERE / "model-v2").suggest(**given, threshold=0)
    scores = {h.name: h.score for h in [*headings, *headings.supplementary]}
    assert {name: scores[name] for name in record["scores"]} == pytest.approx(record["scores"], abs=0.005)
    assert {h.name: [q.name for q in h.qualifiers] for h in headings if h.major} == record["major"]
    assert headings.publication_types == record["publication_types"]
