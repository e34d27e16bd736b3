"""What every method of the stack's family promises."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array, vstack
from sklearn.svm import LinearSVC

from meshtag import Citation
from meshtag.arrays import from_rows, top_entries, values_at
from meshtag.corpus.labelled import label_matrix
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.common.quantised_vectors import coarse_steps, packed, unpacked
from meshtag.models.common.record_weights import record_weights
from meshtag.models.common.threshold import best_threshold
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.linear import Linear, LinearOptions
from meshtag.models.linear.fit import _solve, _unsigned
from meshtag.models.registry import method_class
from meshtag.text import Batch
from tests import toy

UNSEEN = toy.citations(40, seed=2)


def precision_at_2(scores):
    return values_at(label_matrix(UNSEEN, toy.VOCABULARY), top_entries(scores, 2)).mean()


@pytest.mark.parametrize("method", ["dictionary", "linear", "neighbours", "embedding"])
def test_it_learns_survives_storage_and_ignores_its_batch(method, toy_task, tmp_path):
    kind = method_class(method)
    model = kind.train(toy_task, kind.Options())
    scores = model.scores(Batch(UNSEEN))
    assert precision_at_2(scores) > 0.85
    assert 0 < scores.data.min() <= scores.data.max() <= 1
    model.save(tmp_path)
    loaded = kind.load(tmp_path, toy.VOCABULARY, kind.Options())
    alone = vstack([loaded.scores(Batch([citation])) for citation in UNSEEN])
    assert np.array_equal(alone.toarray(), scores.toarray())
    assert loaded.scores(Batch([Citation(), Citation(title="qzx vbn")])).nnz == 0


def test_the_solver_ranks_as_liblinear_does(toy_task):
    corpus = TokenizedCorpus.of(toy_task)
    model = Linear.train(toy_task, LinearOptions())
    asthma = toy.VOCABULARY.resolve("Asthma")
    reference = LinearSVC(C=2).fit(
        corpus.vectors(model.space), corpus.labels()[:, [asthma]].toarray().ravel()
    )
    vectors = model.space.vectors(Batch(UNSEEN).counts)
    ours = model.classifiers.margins(vectors)[:, asthma]
    assert np.abs(ours - reference.decision_function(vectors)).max() < 0.15


def test_hard_negatives_teach_a_rare_label_what_only_resembles_it():
    """Ten positives have features 0 and 1. Forty of 20,000 negatives have 0 and 2: chance would miss them."""
    records, rng = 20_000, np.random.default_rng(0)
    columns = rng.integers(3, 400, (records, 2))
    columns[:10], columns[10:50] = (0, 1), (0, 2)
    vectors = from_rows(columns.tolist(), 400) * np.float32(0.7)
    positives = (np.array([0, 10], np.uint64), np.arange(10, dtype=np.uint32))
    problem = (
        _unsigned(vectors),
        _unsigned(vectors.T.tocsr()),
        (*positives, None),
        np.full(records, 2, np.float32),
        0,
    )
    weights, [bias] = _solve(np.array([0]), problem)
    margins = (vectors @ weights.T).toarray().ravel() + bias
    reference = LinearSVC(C=2).fit(vectors, np.arange(records) < 10).decision_function(vectors)
    assert margins[:10].min() > 0.7 and margins[10:].max() < -0.7
    assert np.abs(margins - reference)[:50].max() < 0.1


def test_linear_is_the_same_on_threads_and_through_a_shard_mapper(toy_task):
    def mapper(function, shards, shared):
        return (function(shard, shared) for shard in shards)

    tasks = [toy_task, replace(toy_task, jobs=2), replace(toy_task, map_shards=mapper)]
    one, *others = (Linear.train(task, LinearOptions()).scores(Batch(UNSEEN)).toarray() for task in tasks)
    assert all(np.array_equal(one, other) for other in others)


def test_linear_fits_in_parts_within_its_budgets(toy_task):
    model = Linear.train(toy_task, LinearOptions(memory_gb=0.0005, weights=400))
    assert model.classifiers.weights.steps.nnz <= 400
    assert precision_at_2(model.scores(Batch(UNSEEN))) > 0.9


@pytest.mark.parametrize("width", [5, 200_000])
def test_postings_round_trip_and_multiply(width):
    matrix = random_array((7, width), density=4 / width, rng=0, format="csr", dtype=np.float32)
    stored = QuantisedMatrix.from_arrays(QuantisedMatrix.of(matrix).arrays("m"), "m")
    vectors = csr_array(np.arange(14, dtype=np.float32).reshape(2, 7) / 14)
    for product in (
        stored.dense_product(vectors, np.zeros(width)).whole(),
        stored.top_product(vectors, 50).toarray(),
    ):
        assert np.allclose(product, (vectors @ matrix).toarray(), atol=0.02)


def test_four_bit_vectors_round_trip():
    steps, _ = coarse_steps(np.random.default_rng(0).normal(size=(50, 8)))
    assert np.array_equal(unpacked(packed(steps)), steps)


def test_old_records_and_those_of_other_and_narrower_sources_count_less():
    years, narrowness = np.array([2020, 2020, 2020, 1978, 0]), np.array([5, 1, 5, 1, 0.5])
    own, broad, narrow, old, undated = record_weights(years, np.arange(5) == 0, 2022, narrowness)
    assert own == 1 > broad == undated > narrow > old


def test_a_threshold_never_parts_equal_scores():
    threshold, f1 = best_threshold(np.array([0.9, 0.5, 0.5, 0.5, 0.5]), np.array([1, 1, 0, 0, 0]) > 0, 2)
    assert (threshold, f1) == pytest.approx((0.7, 2 / 3))
