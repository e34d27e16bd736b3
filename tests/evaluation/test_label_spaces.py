import json

import pytest
from pytest import approx

from meshtag.citation import AssignedHeading, Citation
from meshtag.evaluation.run import evaluate_predictions
from tests import toy
from tests.mesh import files

ASTHMA = (AssignedHeading(toy.UI["Asthma"]),)
CONCEPTS = (AssignedHeading("C000001"), AssignedHeading(name="Lecanemab"), AssignedHeading("C000009"))
GOLD = [
    Citation(id="1", headings=ASTHMA, supplementary=CONCEPTS),
    Citation(id="2", headings=ASTHMA, supplementary=()),
    Citation(id="3", headings=ASTHMA),
]


def figures(path, mesh, concepts):
    headings = [{"ui": toy.UI["Asthma"], "score": 1}]
    lines = (json.dumps({"id": c.id, "headings": headings, "supplementary": concepts}) for c in GOLD)
    path.write_text("\n".join(lines))
    return evaluate_predictions(GOLD, path, mesh=mesh, threshold=0.5, warn=print).figures()


def test_supplementary_concepts_are_scored_where_the_source_kept_them(tmp_path, toy_model):
    concepts = [
        {"ui": "C000001", "score": 0.9},
        {"ui": "C000002", "name": "lecanemab", "score": 0.8},
        {"ui": "C000009", "score": 0.1},
    ]
    found = figures(tmp_path / "predicted.jsonl", toy_model, concepts)
    keys = ("records", "precision", "recall", "f1")
    assert [found[f"supplementary_{key}"] for key in keys] == approx([2, 2 / 4, 2 / 3, 4 / 7])
    assert found["micro_f1"] == 1


def test_no_figure_is_given_when_none_is_suggested(tmp_path, toy_model):
    assert "supplementary_f1" not in figures(tmp_path / "predicted.jsonl", toy_model, [])


@pytest.fixture
def evaluate(run, tmp_path):
    """Score one record's suggested concept against its own, in a vocabulary that has lecanemab."""
    (tmp_path / "desc2024.xml").write_bytes(files.descriptor_xml(toy.DESCRIPTORS))
    (tmp_path / "supp2024.xml").write_bytes(files.concept_xml(files.CONCEPTS))

    def call(assigned, suggested):
        gold, predictions, asthma = tmp_path / "gold", tmp_path / "predictions", {"ui": toy.UI["Asthma"]}
        gold.write_text(json.dumps({"title": "One", "headings": [asthma], "supplementary": assigned}))
        line = {"title": "One", "headings": [], "supplementary": [suggested | {"score": 1}]}
        predictions.write_text(json.dumps(line))
        result = run("evaluate", gold, "--predictions", predictions, "--mesh", tmp_path, "--json")
        return json.loads(result.stdout)["supplementary_f1"], result.stderr

    return call


@pytest.mark.parametrize(
    ("assigned", "suggested"),
    [
        (["C000612089"], {"name": "Lecanemab"}),
        (["lecanemab", ""], {"ui": "C000612089"}),
        ([" c000612089 "], {"ui": "http://id.nlm.nih.gov/mesh/C000612089"}),
        (["MESH:C000612089"], {"ui": "c000612089"}),
    ],
)
def test_a_concept_is_the_same_however_it_is_named(evaluate, assigned, suggested):
    f1, messages = evaluate(assigned, suggested)
    assert (f1, "not in the vocabulary" in messages) == (1, False)


def test_unknown_concepts_are_named(evaluate):
    f1, messages = evaluate(["lecanemb"], {"name": "lecanemab"})
    assert (f1, "1 supplementary concept not in the vocabulary (such as lecanemb)" in messages) == (0, True)
