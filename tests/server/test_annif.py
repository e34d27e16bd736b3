"""Annif's routes, through its real client wherever that has a method for them."""

import tracemalloc

import pytest
import requests
from annif_client import AnnifClient

from tests.server.harness import SUGGEST, refusal
from tests.server.scripted import VOCABULARY

TEXT = "Budesonide for asthma in children\nNone had pneumonia."


@pytest.fixture
def annif(api, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return AnnifClient(api_base=f"{api.url}v1/")


def labels(hits):
    return [hit["label"] for hit in hits]


def test_the_model_is_the_project_mesh(annif, api):
    assert annif.api_info["title"] == "Annif REST API"
    (project,) = annif.projects
    assert project == annif.get_project("mesh")
    assert project["project_id"] == "mesh"
    assert (project["language"], project["is_trained"]) == ("en", True)
    assert project["backend"] == {"backend_id": "meshtag"}
    vocab = {"vocab_id": "mesh", "languages": ["en"], "size": len(VOCABULARY), "loaded": True}
    assert api.get("/v1/vocabs").json() == {"vocabs": [vocab]}


def test_suggest_has_annifs_defaults_and_not_the_models_threshold(annif):
    hits = annif.suggest("mesh", TEXT)
    uri = "http://id.nlm.nih.gov/mesh/D001249"
    assert hits[0] == {"uri": uri, "label": "Asthma", "notation": None, "score": 0.97}
    assert labels(hits) == ["Asthma", "Humans", "Budesonide", "Child", "Pneumonia"]


@pytest.mark.parametrize(
    ("options", "count"),
    [({"limit": 2}, 2), ({"limit": 0}, 0), ({"limit": 2**31 - 1}, 5), ({"threshold": 0.9}, 3)],
)
def test_limit_and_inclusive_threshold(annif, options, count):
    assert len(annif.suggest("mesh", TEXT, **options)) == count
    assert len(annif.suggest_batch("mesh", [{"text": TEXT}], **options)[0]["results"]) == count


def test_a_batch_keeps_its_order_and_ids(annif):
    documents = [
        {"text": "Malaria", "document_id": "m"},
        {"text": ""},
        {"text": "Flour", "metadata": {"title": "Asthma"}},
    ]
    replies = annif.suggest_batch("mesh", documents)
    assert [(reply["document_id"], labels(reply["results"])) for reply in replies] == [
        ("m", ["Malaria"]),
        (None, []),
        (None, ["Asthma"]),
    ]


def test_a_batch_holds_from_0_to_32(annif, api):
    assert annif.suggest_batch("mesh", []) == []
    assert len(annif.suggest_batch("mesh", [{"text": "asthma"}] * 32)) == 32
    assert "32" in refusal(api.post(f"{SUGGEST}-batch", json={"documents": [{"text": ""}] * 33}), 400)


def test_the_form_of_annifs_http_backend(api):
    form = {"text": "Flour", "limit": "100", "project": "other", "metadata_title": "Asthma", "metadata_x": ""}
    assert labels(api.post(SUGGEST, data=form).json()["results"]) == ["Asthma"]


def test_empty_and_very_long_texts(annif):
    assert annif.suggest("mesh", "") == []
    assert labels(annif.suggest("mesh", "Malaria " + "x" * 3_000_000)) == ["Malaria"]


def test_an_unknown_project_is_the_clients_value_error(annif):
    for call in (
        lambda: annif.get_project("yso"),
        lambda: annif.suggest("yso", TEXT),
        lambda: annif.suggest_batch("yso", []),
        lambda: annif.learn("yso", []),
    ):
        with pytest.raises(ValueError, match="Project 'yso' not found"):
            call()


def test_routes_that_are_off(annif):
    with pytest.raises(requests.HTTPError, match="403"):
        annif.learn("mesh", [{"text": TEXT, "subjects": []}])
    with pytest.raises(requests.HTTPError, match="400"):
        annif.detect_language(TEXT, ["en", "fi"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("limit", -1),
        ("limit", 2**31),
        ("limit", "x"),
        ("threshold", 2),
        ("threshold", "nan"),
        ("language", "fi"),
    ],
)
def test_a_bad_option_is_named(api, name, value):
    assert name in refusal(api.post(SUGGEST, data={"text": TEXT, name: value}), 400)
    assert name in refusal(api.post(f"{SUGGEST}-batch", params={name: value}, json={"documents": []}), 400)


def test_suggest_needs_a_form_with_text(api):
    assert "text" in refusal(api.post(SUGGEST, data={"limit": 1}), 400)
    assert "urlencoded" in refusal(api.post(SUGGEST, json={"text": TEXT}), 415)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        (SUGGEST, lambda: b"text=asthma+" + b"%41" * 6_600_000, 200),
        (SUGGEST, lambda: b"text=asthma&" + b"%41" * 6_600_000, 200),
        (f"{SUGGEST}-batch", lambda: b'{"documents": [' + b"{}," * 6_600_000 + b"{}]}", 400),
        (f"{SUGGEST}-batch", lambda: b'{"documents": [], "x": [' + b"{}," * 6_600_000 + b"{}]}", 200),
    ],
    ids=["escapes in a value", "escapes in a name", "empty documents", "an unknown key"],
)
def test_a_body_at_the_limit_takes_little_more_memory_than_its_size(api, path, body, status):
    content = body()
    tracemalloc.start()
    try:
        assert api.post(path, content=content).status_code == status
        assert tracemalloc.get_traced_memory()[1] < 10 * len(content)
    finally:
        tracemalloc.stop()
