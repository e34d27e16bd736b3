import gzip
import json
import re
import sys

import pytest
from pytest import approx

from tests import toy

ASTHMA, PNEUMONIA, HUMANS, FEMALE = (toy.UI[name] for name in ("Asthma", "Pneumonia", "Humans", "Female"))


def assigned(ui, *qualifiers):
    """A qualifier that starts with * is starred."""
    listed = [{"name": name.lstrip("*"), "major": name[0] == "*"} for name in qualifiers]
    return {"ui": ui, "major": False, "qualifiers": listed}


def scored(ui, score, *qualifiers, major=False):
    listed = [{"name": name, "score": 0.5} for name in qualifiers]
    return {"ui": ui, "score": score, "major": major, "qualifiers": listed}


GOLD = [
    {
        "id": "1",
        "title": "Wheeze in women",
        "headings": [assigned(ASTHMA, "*drug therapy", "surgery"), assigned(HUMANS), assigned(FEMALE)],
        "publication_types": ["Journal Article", "Review", "Research Support, Non-U.S. Gov't"],
    },
    # This source kept no stars, qualifiers or publication types.
    {"id": "2", "title": "Cough", "headings": [{"ui": PNEUMONIA}, {"ui": HUMANS}]},
]
PREDICTED = [
    {
        "id": "1",
        "title": "Wheeze in women",
        "headings": [scored(ASTHMA, 0.9, "drug therapy", major=True), scored(HUMANS, 0.8)],
        "publication_types": ["Review", "Letter"],
    },
    {
        "id": "2",
        "title": "Cough",
        "headings": [scored(HUMANS, 0.7), scored(ASTHMA, 0.2, "surgery", major=True)],
        "publication_types": ["Letter"],
    },
]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def evaluate(run, tmp_path, toy_model):
    """Score predictions, given as records or as the file's bytes, against the toy vocabulary."""

    def call(predicted=PREDICTED, *options, gold=GOLD):
        gold_file, predictions = tmp_path / "gold.jsonl", tmp_path / "predicted.jsonl"
        gold_file.write_text(lines(gold))
        predictions.write_bytes(predicted if isinstance(predicted, bytes) else lines(predicted).encode())
        return run("evaluate", gold_file, "--predictions", predictions, "--mesh", toy_model, *options)

    return call


def figures(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_figures_match_a_count_on_paper(evaluate):
    found = figures(evaluate(PREDICTED, "--json"))
    expected = {
        "records": 2,
        "micro_precision": 3 / 4,
        "micro_recall": 3 / 5,
        "p@1": 1,
        "p@5": 3 / 10,
        "r@100": (2 / 3 + 1 / 2) / 2,
        "ece": (0.1 + 0.2 + 0.3 + 0.2) / 4,
        "best_micro_f1": 6 / 8,
        "category_C_f1": 1 / 2,
        "check_tag_f1": 4 / 5,
        "check_tag_female_recall": 0,
        "pair_f1": 2 / 3,
        "pair_records": 1,
        "major_f1": 1,
        "publication_type_precision": 1 / 2,
        "publication_type_recall": 1,
    }
    assert {key: found[key] for key in expected} == approx(expected)
    assert all(isinstance(value, int | float) for value in found.values())


def test_a_threshold_cuts_the_sets_and_leaves_the_ranking(evaluate):
    found = figures(evaluate(PREDICTED, "--json", "--threshold", "0.8"))
    assert (found["micro_precision"], found["micro_recall"], found["p@5"]) == approx((1, 2 / 5, 3 / 10))


def test_predictions_that_attempt_no_aspect_get_no_figure_for_it(evaluate):
    found = figures(evaluate([{"id": n, "headings": [{"ui": HUMANS, "score": 1}]} for n in (1, 2)], "--json"))
    assert found["micro_precision"] == 1
    assert not {"pair_f1", "major_f1", "publication_type_f1"} & found.keys()


def test_no_suggestions_at_all_score_zero(evaluate, tmp_path):
    found = figures(evaluate([{"id": n, "headings": []} for n in "12"], "--json", "--report", tmp_path))
    assert [found[key] for key in ("micro_f1", "macro_precision", "lca_f1", "ndcg@5", "ece")] == [0] * 5


@pytest.mark.parametrize(
    "content",
    [
        lines(PREDICTED[::-1]).encode(),
        lines(PREDICTED).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lines(PREDICTED).encode("utf-16"),
        gzip.compress(lines(PREDICTED).encode()),
        lines(PREDICTED).replace("0.9", '"0.9"').encode(),
        lines(PREDICTED).replace(f'"ui": "{ASTHMA}"', '"name": "ASTHMA"').encode(),
        lines({**line, "headings": line["headings"][::-1] * 2} for line in PREDICTED).encode(),
    ],
    ids=["reordered", "notepad", "powershell", "gzipped", "quoted score", "by name", "repeated headings"],
)
def test_the_same_predictions_saved_differently_score_the_same(evaluate, content):
    assert figures(evaluate(content, "--json")) == figures(evaluate(PREDICTED, "--json"))


def test_records_without_an_id_are_matched_by_title(evaluate):
    gold, predicted = ([{**record, "id": None} for record in side] for side in (GOLD, PREDICTED[::-1]))
    assert figures(evaluate(predicted, "--json", gold=gold))["micro_precision"] == 3 / 4


def test_what_cannot_be_scored_is_counted_in_warnings(evaluate):
    gold = [{**GOLD[1], "headings": [{"ui": "D999999"}, {"ui": HUMANS}]}, {"id": "3", "title": "Unindexed"}]
    result = evaluate(PREDICTED, "--json", gold=gold)
    assert figures(result)["micro_recall"] == 1 / 2
    for warning in ("left out 1 of 2 records", "ignored 1 predictions", "D999999"):
        assert warning in result.stderr


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (PREDICTED[:1], "no prediction for 1 of the 2 records, such as the one with id 2"),
        ([*PREDICTED, PREDICTED[0]], "line 3: another prediction for the record with id 1"),
        (GOLD, "line 1: .*`score`"),
        ([{"id": "1", "headings": [scored(HUMANS, 80)]}], "line 1: .*<= 1"),
        ([{"id": "1", "headings": [{"score": 1}]}], "line 1: .*ui or a name"),
        (lines(PREDICTED).encode()[:-20], "line 2: .*truncated"),
        (gzip.compress(lines(PREDICTED).encode())[:-20], "truncated"),
        (b"id,ui,score\n", "line 1: not a line of `meshtag index --format jsonl`"),
        (b"\x89PNG\r\n\x1a\n\xff\x00", "not utf-8"),
        (b"", "is empty"),
    ],
)
def test_bad_predictions_give_one_line_that_names_the_file(evaluate, predicted, message):
    result = evaluate(predicted)
    assert (result.exit_code, result.stdout) == (1, "")
    assert re.fullmatch(f"meshtag: .*predicted.jsonl.*{message}.*\n", result.stderr)


def test_a_file_with_no_headings_is_refused(evaluate):
    result = evaluate(gold=[{"id": "1", "title": "Unindexed"}])
    assert result.exit_code == 1
    assert "gold.jsonl: no record has MeSH headings" in result.stderr


def test_a_model_and_predictions_together_are_a_wrong_call(evaluate, toy_model):
    assert evaluate(PREDICTED, "--model", toy_model).exit_code == 2


def test_a_model_scores_as_its_own_output_does(run, toy_model, tmp_path):
    gold, output = (
        toy.write_corpus(tmp_path / "gold.jsonl", toy.citations(40, seed=2)),
        tmp_path / "out.jsonl",
    )
    direct = figures(run("evaluate", gold, "--model", toy_model, "--json"))
    run("index", gold, "--model", toy_model, "--format", "jsonl", "-o", output)
    indirect = figures(run("evaluate", gold, "--predictions", output, "--mesh", toy_model, "--json"))
    for key in ("micro_f1", "macro_f1", "lca_f1", "predicted_per_record"):
        assert direct[key] == indirect[key] > 0


def test_the_table_shows_the_figures(evaluate):
    assert re.search(r"Micro +0\.750 +0\.600 +0\.667\n", evaluate().stdout)


def test_the_report_is_one_page_and_keeps_a_file_name_as_text(run, toy_model, tmp_path):
    gold = toy.write_corpus(tmp_path / "<b>&.jsonl", toy.citations(10))
    found = figures(run("evaluate", gold, "--model", toy_model, "--json", "--report", tmp_path / "a/b"))
    page = (tmp_path / "a/b/index.html").read_text()
    assert f"<td>{found['micro_f1']:.3f}</td>" in page
    assert "&lt;b&gt;&amp;.jsonl" in page and "<b>" not in page
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 4


def test_only_the_report_needs_matplotlib(evaluate, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    monkeypatch.delitem(sys.modules, "meshtag.evaluation.report", raising=False)
    assert evaluate().exit_code == 0
    result = evaluate(PREDICTED, "--report", tmp_path)
    assert result.exit_code == 1
    assert 'pip install ".[train]"' in result.stderr
