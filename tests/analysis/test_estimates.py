"""Calibration and intervals, on a made-up model whose faults are known."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from meshtag.analysis.calibration import Calibrator
from meshtag.analysis.categories import Categories
from meshtag.analysis.estimates import CountedRecords, Estimator
from meshtag.analysis.scores import Cut
from meshtag.arrays import sigmoid
from meshtag.mesh import Descriptor, Vocabulary

SIZE = 60
CATEGORIES = Categories(
    Vocabulary.of([Descriptor(f"D{n}", f"{n}", (f"C{n:02}",)) for n in range(SIZE)], 2024)
)
OFFSETS = np.random.default_rng(0).normal(0.6, 0.3, SIZE)  # the model is too timid, by category


def drawn(records, seed):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-5, 3, (records, SIZE))
    labels = rng.random(odds.shape) < sigmoid(odds + OFFSETS)
    return csr_array(sigmoid(odds), dtype=np.float32), csr_array(labels, dtype=np.float32)


def counted(method, cut, weights, calibrated=True):
    """The estimates, and the true counts."""
    (valid, valid_labels), (scores, labels) = drawn(1500, 1), drawn(len(weights), 2)
    calibrator = Calibrator(
        CATEGORIES, (cut(valid), valid_labels) if calibrated else None, cut.threshold > 0.1
    )
    count = getattr(Estimator(CATEGORIES, calibrator, np.arange(SIZE)), method)
    groups, nothing = np.arange(len(weights)) % 3, csr_array(scores.shape, dtype=np.float32)
    is_scored = np.ones(len(weights), bool)
    return (
        count(CountedRecords(nothing, cut(scores), is_scored, groups, weights), with_zeros=True),
        count(CountedRecords(labels, nothing, ~is_scored, groups, weights), with_zeros=True).count,
    )


@pytest.mark.parametrize("cut", [Cut(0.01), Cut(0.4), Cut(0.2, limit=3)])
@pytest.mark.parametrize("method", ["whole", "fractional"])
def test_estimates_are_unbiased_and_about_nine_intervals_in_ten_hold(method, cut):
    weights = np.random.default_rng(3).lognormal(0, 0.5, 3000)
    found, truth = counted(method, cut, weights)
    found, truth = found[: 3 * SIZE], truth[: 3 * SIZE]
    assert found.count.sum() == pytest.approx(truth.sum(), rel=0.04)
    assert 0.85 <= np.mean((found.low <= truth) & (truth <= found.high)) <= 0.985


def test_fractional_estimates_add_up_to_each_groups_total():
    weights = np.random.default_rng(3).integers(-10, 100, 300).astype(float)
    found, _ = counted("fractional", Cut(0.4), weights)
    assert np.bincount(found.groups, found.count) == pytest.approx([weights[n::3].sum() for n in range(3)])
    assert np.all((found.low <= found.count) & (found.count <= found.high))


def test_without_validation_scores_the_scores_or_the_chosen_headings_are_added_up():
    scores, _ = drawn(900, 2)
    for cut, expected in ((Cut(0.01), Cut(0.01)(scores).sum()), (Cut(0.4), Cut(0.4)(scores).nnz)):
        found, _ = counted("whole", cut, np.ones(900), calibrated=False)
        assert found.count.sum() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("cut", [Cut(0.05), Cut(0.3), Cut(0.8), Cut(0.3, limit=2)])
def test_the_threshold_and_limit_of_an_earlier_run_are_recognised(cut):
    seen = Cut.seen_in([cut(drawn(300, 4)[0])], own_threshold=0.3)
    assert (seen.threshold, seen.limit) == (pytest.approx(cut.threshold, abs=0.03), cut.limit)


def test_a_model_without_validation_scores_says_so(run, tmp_path):
    (tmp_path / "a.csv").write_text("title\nBreast cancer in women\nLung cancer in men\n")
    model = Path(__file__).parents[1] / "stored" / "model-v1"
    result = run(
        "summarize", tmp_path / "a.csv", "--model", model, "--under", "Neoplasms", "--format", "json"
    )
    [row] = json.loads(result.stdout)
    assert 0 <= row["low"] <= row["count"] <= row["high"] <= 2 and row["count"] > 1
    assert "uncalibrated estimates" in result.stderr
