from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from meshtag.arrays import from_rows
from meshtag.experiments.figures import Estimate, RunScores, difference, estimates, verdict
from meshtag.indexer.mesh_filter import MeshFilter
from meshtag.mesh import Descriptor, Vocabulary


def result(gold, scores, threshold=0.25):
    width = len(scores[0])
    return RunScores(from_rows(gold, width), csr_array(np.array(scores)), threshold, np.ones(width), 100)


def estimate(run, metric):
    return estimates(run, ["p@2", metric])[metric]


def right_on(count, size=400):
    return result([[0]] * size, [[1.0, 0]] * count + [[0, 1.0]] * (size - count))


@pytest.mark.parametrize(
    ("metric", "value"),
    [
        ("p@1", 0.5),
        ("r@2", 0.75),
        ("ndcg@1", 0.5),
        ("psp@1", 0.5),
        ("micro_f1", 6 / 8),
        ("micro_f1@0.5", 2 / 5),
        ("headings", 2.5),
        ("headings@0.5", 1),
    ],
)
def test_worked_figures(metric, value):
    worked = result([[0, 2], [1]], [[0.9, 0.4, 0.3], [0.6, 0.3, 0]])
    assert estimate(worked, metric).value == pytest.approx(value)


def test_the_interval_of_a_proportion_is_the_normal_one():
    assert estimate(right_on(200), "p@1") == pytest.approx((0.5, 0.5 - 0.049, 0.5 + 0.049), abs=0.005)


def test_pairing_shows_a_gain_that_overlapping_intervals_hide():
    better, worse = right_on(212), right_on(200)
    assert estimate(better, "p@1").low < estimate(worse, "p@1").value
    gain = difference(better, worse, "p@1")
    assert gain.value == pytest.approx(0.03)
    assert gain.low > 0.01


def test_verdicts():
    gain = Estimate(0.03, 0.01, 0.05)
    assert [verdict(gain, margin) for margin in (0, 0.02, 0.06)] == ["holds", "undecided", "fails"]


def test_the_filter_follows_the_cut():
    vocabulary = Vocabulary.of(
        [Descriptor("D1", "Parent", ("C01",)), Descriptor("D2", "Child", ("C01.1",))], 2024
    )
    filtered = replace(result([[0]], [[0.9, 0.1]]), refine=MeshFilter(vocabulary, np.ones(2), 100))
    assert estimate(filtered, "p@1").value == 0
    assert estimate(filtered, "micro_f1").value == 1
