import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.sparse import csr_array
from sklearn import metrics

from meshtag.evaluation.calibration import calibration
from meshtag.evaluation.hierarchy import AncestorGraph
from meshtag.evaluation.ranking import Ranking, inverse_propensities
from meshtag.evaluation.sets import best_threshold, by_heading, by_record, select

seeded = settings(max_examples=15)
seeds = st.integers(0, 10_000)


def matrix(*rows, width=100):
    dense = np.zeros((len(rows), width), bool)
    for number, columns in enumerate(rows):
        dense[number, list(columns)] = True
    return csr_array(dense)


def graph(edges):
    pairs = [tuple(map(int, edge.split(">"))) for edge in edges.split()]
    return AncestorGraph(lambda node: [parent for parent, child in pairs if child == node])


def random_case(seed):
    random = np.random.default_rng(seed)
    return random.random((12, 9)) < 0.25, random.random((12, 9))


def test_the_bioasq_reference_case():
    tree = graph("10>20 20>1 20>2 10>30 30>5 30>4 90>30 70>3 10>70 30>3")
    gold, predicted = matrix([1, 2, 3], [1, 4, 5], [2, 4]), matrix([1], [2, 4], [2, 4])
    records = by_record(gold, predicted)
    found = [
        *records.micro(),
        *by_heading(gold, predicted).macro(),
        *(records.mean().f1, records.accuracy.mean()),
        *tree.ancestor_counts(gold, predicted).mean(),
        *tree.lca_counts(gold, predicted).mean(),
    ]
    expected = [
        *(0.8, 0.5, 0.615385),
        *(0.833333, 0.4, 0.433333),
        *(0.633333, 0.527778),
        *(0.952381, 0.731481, 0.805128),
        *(0.916667, 0.7, 0.777778),
    ]
    assert found == approx(expected, abs=1e-6)


@seeded
@given(seeds)
def test_set_metrics_agree_with_scikit_learn(seed):
    gold, scores = random_case(seed)
    predicted = scores >= 0.8
    ours = csr_array(gold), select(csr_array(scores), 0.8)

    def theirs(average, labels=None):
        return metrics.precision_recall_fscore_support(
            gold, predicted, average=average, labels=labels, zero_division=0
        )[:3]

    assert by_record(*ours).micro() == approx(theirs("micro"))
    assert by_record(*ours).mean() == approx(theirs("samples"))
    jaccard = metrics.jaccard_score(gold, predicted, average="samples", zero_division=0)
    assert by_record(*ours).accuracy.mean() == approx(jaccard)
    macro = by_heading(*ours).macro()
    assert macro.precision == approx(theirs("macro", np.flatnonzero(predicted.any(axis=0)))[0])
    assert macro[1:] == approx(theirs("macro", np.flatnonzero(gold.any(axis=0)))[1:])


@seeded
@given(seeds, st.integers(1, 9))
def test_ranking_metrics_agree_with_scikit_learn(seed, k):
    gold, scores = random_case(seed)
    ranking = Ranking(csr_array(gold), csr_array(scores))
    first = scores >= np.sort(scores)[:, [-k]]
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        gold, first, average="samples", zero_division=0
    )
    assert ranking.precision(k).mean() == approx(precision)
    assert ranking.recall(k).mean() == approx(recall)
    assert ranking.ndcg(k).mean() == approx(metrics.ndcg_score(gold, scores, k=k))


@seeded
@given(seeds)
def test_no_threshold_beats_the_best_one(seed):
    gold, scores = random_case(seed)
    gold, scores = csr_array(gold), csr_array(scores.round(1).astype(np.float32))

    def micro_f(threshold):
        return by_record(gold, select(scores, threshold)).micro().f1

    assert micro_f(best_threshold(gold, scores)) == max(map(micro_f, scores.data))


@seeded
@given(seeds)
def test_tree_measures_are_perfect_only_for_the_gold_set_even_with_cycles(seed):
    random = np.random.default_rng(seed)
    tree = graph(" ".join(f"{a}>{b}" for a, b in random.integers(0, 9, (10, 2))))
    gold = matrix(random.choice(9, 3))
    for measure in (tree.ancestor_counts, tree.lca_counts):
        assert measure(gold, gold).mean() == (1, 1, 1)
        assert measure(gold, matrix([])).mean() == (0, 0, 0)
        assert 0 < measure(gold, matrix([50])).mean().f1 < 1


def test_a_short_list_is_wrong_in_its_empty_places_and_ties_keep_their_order():
    scores = csr_array(([0.5, 0.5], [3, 1], [0, 2, 2]), shape=(2, 4))
    ranking = Ranking(matrix([3], [2], width=4), scores, depth=5)
    assert ranking.precision(1).tolist() == [1, 0]
    assert ranking.precision(5).tolist() == [0.2, 0]
    with pytest.raises(ValueError, match="from 1 to 5"):
        ranking.recall(6)


def test_propensity_scoring_pays_more_for_a_rare_heading():
    weights = inverse_propensities(np.array([1000, 1, 0]), 10_000)
    assert weights[1] == approx(np.log(10_000))  # At one record the formula reduces to log N.
    ranking = Ranking(matrix([0, 1], width=3), csr_array([[0.9, 0.2, 0.5]]))
    assert np.ravel(ranking.propensity_scored(2, weights)) == approx([weights[0], weights[0] + weights[1]])
    assert np.ravel(ranking.propensity_scored(1, weights)) == approx(weights[:2])


def test_calibration_weights_each_bin_and_ignores_low_scores():
    scores = csr_array(np.array([[1.0, 0.9, 0.7, 0.05]], np.float32))
    result = calibration(matrix([0, 2, 3], width=4), scores)
    assert result.candidates.tolist() == [0, 0, 0, 0, 0, 0, 1, 0, 2]
    assert result.error == approx((2 * 0.45 + 0.3) / 3)


def test_counts_can_be_resampled():
    counts = by_record(matrix([1], [2]), matrix([1], [3]))
    assert [counts[sample].micro().f1 for sample in ([0, 0], [0, 1], [1, 1])] == [1, 0.5, 0]
