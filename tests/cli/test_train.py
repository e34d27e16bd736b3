import json

import msgspec
import pytest

from meshtag import Citation
from meshtag.citation import AssignedHeading
from tests import toy


@pytest.fixture
def train(run, tmp_path, toy_model):
    valid = toy.write_corpus(tmp_path / "valid.jsonl", toy.citations(20, seed=1))

    def call(records, *more, method="dictionary", output=tmp_path / "model"):
        corpus = toy.write_corpus(tmp_path / "train.jsonl", records)
        return run("train", method, corpus, "--valid", valid, "-o", output, "--mesh", toy_model, *more)

    return call


def test_it_stores_what_it_was_trained_on_and_may_replace_a_model(train, tmp_path):
    assert train(toy.citations(10)).exit_code == 0
    assert train(toy.citations(50), "--set", "voters=5", method="neighbours").exit_code == 0
    manifest = json.loads((tmp_path / "model" / "model.json").read_text())
    assert (manifest["method"], manifest["options"]["voters"], manifest["mesh_year"]) == (
        "neighbours",
        5,
        2024,
    )
    assert (manifest["trained_on"]["records"], manifest["trained_on"]["files"]) == (50, ["train.jsonl"])


def test_unknown_headings_are_counted_in_one_warning(train):
    strange = (AssignedHeading("D999999"), AssignedHeading("D999998"))
    records = [msgspec.structs.replace(c, headings=c.headings + strange) for c in toy.citations(30)]
    [warning] = [line for line in train(records).stderr.splitlines() if "warning" in line]
    assert "2 headings, used 60 times" in warning


@pytest.mark.parametrize(("title", "ui"), [("Asthma", "D999999"), ("?", "D001249")])
def test_a_corpus_with_nothing_usable_is_refused(train, tmp_path, title, ui):
    result = train([Citation(title=title, headings=(AssignedHeading(ui),))])
    assert result.exit_code == 1
    assert "train.jsonl: no record has both text and a heading" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["train.jsonl", "valid.jsonl"]


def test_the_output_is_checked_before_the_corpus_is_read(train, tmp_path):
    (tmp_path / "file").write_text("mine")
    for output in (tmp_path / "file", tmp_path / "file" / "model"):
        result = train([], output=output)
        assert (result.exit_code, "cannot be written" in result.stderr) == (1, True)


def test_files_of_the_users_own_are_never_replaced(train, tmp_path):
    train(toy.citations(10))
    (tmp_path / "model" / "notes.txt").write_text("mine")
    result = train(toy.citations(10))
    assert (result.exit_code, "holds notes.txt" in result.stderr) == (1, True)
    assert train(toy.citations(10), output=tmp_path).exit_code == 2


@pytest.mark.parametrize(
    ("method", "more", "message"),
    [
        ("neighbors", [], "did you mean neighbours"),
        ("linear", ["--set", "cost"], "NAME=VALUE"),
        ("linear", ["--set", "cost=much"], "cost=much"),
        ("stack", [], "needs 30 indexed records"),
    ],
)
def test_a_wrong_call_exits_with_2(train, tmp_path, method, more, message):
    result = train(toy.citations(5), *more, method=method)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["train.jsonl", "valid.jsonl"]


def test_a_model_that_finds_nothing_is_stored_with_a_warning(train):
    result = train(
        [Citation(title="Fins", headings=(AssignedHeading(toy.UI["Zebrafish"]),))], method="frequency"
    )
    assert (result.exit_code, "found no heading" in result.stderr) == (0, True)


def test_a_count_may_have_separators(train, tmp_path):
    assert train(toy.citations(50), "--set", "records=200,000", method="neighbours").exit_code == 0
    assert json.loads((tmp_path / "model" / "model.json").read_text())["options"]["records"] == 200_000
