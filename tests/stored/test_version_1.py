"""A version-1 folder, never to be rebuilt: a stack that has every method but `encoder` as a member."""

import json
from pathlib import Path

import pytest

from meshtag import Indexer

HERE = Path(__file__).parent


@pytest.mark.parametrize("record", json.loads((HERE / "model-v1-results.json").read_text()))
def test_it_gives_what_it_gave_when_it_was_stored(record):
    pytest.importorskip("torch")
    headings = Indexer.load(HERE / "model-v1").suggest(record["title"], record["abstract"], threshold=0)
    assert {h.name: h.score for h in headings} == pytest.approx(record["scores"], abs=0.005)
    assert {h.name: [q.name for q in h.qualifiers] for h in headings if h.major} == record["major"]
    assert headings.publication_types == record["publication_types"]
