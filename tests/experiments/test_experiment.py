import json
import shutil
from pathlib import Path

import pytest
from lxml import html
from msgspec.structs import replace

from meshtag.citation import AssignedHeading
from meshtag.experiments import experiment
from meshtag.mesh.vocabulary import FILE_NAME
from meshtag.models.storage import StoredModel
from tests import toy

RECIPE = """
title = "Toy <b>trial</b>"
[data]
records = 200
[set.ariadne]
dimensions = 32
[runs.base]
method = "frequency"
[runs.ariadne]
label = "<script>$x^$</script>"
method = "ariadne"
published = { "p@1" = 0.9 }
[runs.filtered]
scores_of = "ariadne"
mesh_filter = true
[runs.tail]
method = "frequency"
without_head = true
[[tables]]
title = "All"
runs = ["base", "ariadne", "filtered", "tail"]
metrics = ["p@1", "p@3", "micro_f1"]
plots = ["ranks", "confidence"]
[[findings]]
claim = "It reads"
run = "ariadne"
against = "base"
metric = "p@3"
margin = 0.05
"""
SHORT = '[runs.one]\nmethod = "frequency"\n[[tables]]\ntitle = "T"\nruns = ["one"]\nmetrics = ["p@1"]\n'


def with_kenya(citations, every):
    kenya = AssignedHeading(toy.UI["Kenya"])
    return [
        replace(c, headings=(*c.headings, kenya)) if n % every == 0 else c for n, c in enumerate(citations)
    ]


@pytest.fixture
def start(tmp_path, run, monkeypatch):
    """Call the command in a folder that holds `corpus` and a vocabulary."""
    monkeypatch.chdir(tmp_path)
    for name in ("corpus", "mesh"):
        Path(name).mkdir()
    toy.VOCABULARY.save(Path("mesh", FILE_NAME))
    for seed, (part, size, every) in enumerate([("train", 300, 50), ("valid", 40, 10), ("test", 40, 10)]):
        toy.write_corpus(Path("corpus", f"{part}.jsonl"), with_kenya(toy.citations(size, seed), every))

    def call(recipe, *arguments):
        Path("recipe.toml").write_text(recipe)
        return run("experiment", "recipe.toml", "-o", "out", "--mesh", "mesh", *arguments)

    return call


@pytest.fixture
def trained(monkeypatch):
    """The names of the runs, as they are trained."""
    names, train = [], experiment.train

    def counting(*arguments, **options):
        names.append(arguments[4].parent.name)
        return train(*arguments, **options)

    monkeypatch.setattr(experiment, "train", counting)
    return names


def results():
    return json.loads(Path("out/results.json").read_text())


def test_a_recipe_gives_models_figures_and_a_self_contained_report(start):
    outcome = start(RECIPE)
    assert outcome.exit_code == 0, outcome.output
    runs = results()["runs"]
    humans = sum(toy.UI["Humans"] in {h.ui for h in c.headings} for c in toy.citations(40, 2))
    assert runs["base"]["figures"]["p@1"]["value"] == humans / 40
    assert runs["base"]["training_records"] == 200
    assert results()["findings"][0]["verdict"] == "holds"
    assert "| It reads | P@3 |" in outcome.stdout
    assert " (0.90) |" in outcome.stdout
    assert StoredModel.load(Path("out/runs/ariadne/model")).manifest.options["dimensions"] == 32

    # Every toy heading but Kenya is a head heading.
    assert StoredModel.load(Path("out/runs/tail/model")).counts.nonzero()[0].tolist() == [21]
    assert (runs["tail"]["test_records"], runs["tail"]["figures"]["p@1"]["value"]) == (4, 1)

    page = html.parse("out/report.html")
    assert page.findtext(".//h1") == "Toy <b>trial</b>"
    assert not page.xpath("//script | //link")
    assert [source[:5] for source in page.xpath("//img/@src")] == ["data:"] * 5
    assert "published 0.90" in page.getroot().text_content()


def test_only_what_is_missing_or_changed_is_trained(start, trained):
    recipe = RECIPE.replace('plots = ["ranks", "confidence"]', "")
    assert "not run yet: base, tail" in start(recipe, "--only", "filtered").stderr
    assert results()["findings"] == []
    start(recipe)
    assert trained == ["ariadne", "base", "tail"]
    start(recipe.replace("dimensions = 32", "dimensions = 16"))
    assert trained[3:] == ["ariadne"]


def test_a_trained_model_is_scored_again_without_training(start, trained):
    start(SHORT)
    toy.write_corpus(Path("other.jsonl"), toy.citations(7, seed=5))
    Path("out/runs/one/scores.safetensors").write_bytes(b"cut")
    start(SHORT, "--test", "other.jsonl")
    assert (trained, results()["runs"]["one"]["test_records"]) == (["one"], 7)


def test_the_vocabulary_stays_with_the_experiment(start, run, trained):
    start(SHORT)
    assert run("experiment", "recipe.toml", "-o", "out").exit_code == 0
    assert trained == ["one"]


def test_report_only_trains_nothing(start, trained):
    assert start(RECIPE, "--report-only").exit_code == 0
    assert (trained, results()["runs"]) == ([], {})


@pytest.mark.parametrize(
    ("recipe", "arguments", "status", "message"),
    [
        (RECIPE.replace("dimensions", "dimension"), [], 2, "run ariadne: unknown option 'dimension'"),
        (RECIPE, ["--only", "ariadna"], 2, "did you mean ariadne"),
        (RECIPE, ["--test", "none.jsonl"], 1, "none.jsonl"),
        (RECIPE, ["--data", "mesh"], 1, "mesh: holds neither train.jsonl"),
        (RECIPE.replace("records = 200", "since = 2100"), [], 1, "no record with a heading is left"),
    ],
)
def test_mistakes_are_named_before_any_training(start, trained, recipe, arguments, status, message):
    outcome = start(recipe, *arguments)
    assert (outcome.exit_code, trained) == (status, [])
    assert message in outcome.stderr


def test_without_data_the_options_are_named(start):
    shutil.rmtree("corpus")
    assert "--data" in start(SHORT).stderr
