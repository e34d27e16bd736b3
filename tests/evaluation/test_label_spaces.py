import json

from pytest import approx

from meshtag.citation import AssignedHeading, Citation
from meshtag.evaluation.run import evaluate_predictions
from tests import toy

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
