from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshtag.citation import AssignedHeading, Citation
from meshtag.errors import UsageError
from meshtag.models.ariadne import Ariadne, Space, SpaceOptions
from meshtag.models.ariadne.cells import InvertedIndex, quantise
from meshtag.models.ariadne.space import unit_rows, whitened, without_average
from meshtag.models.storage import StoredModel
from meshtag.text import Batch
from meshtag.text.tokens import word_hash
from meshtag.training import train
from tests import toy

UNSEEN = toy.citations(40, seed=2)


def number(name):
    return toy.VOCABULARY.numbers[toy.UI[name]]


def dense(model, citations):
    return model.scores(Batch(citations)).toarray()


class Passes:
    """A corpus that counts its passes, and fails on a chosen one."""

    def __init__(self, citations, fail_on=None):
        self.citations, self.fail_on, self.count = citations, fail_on, 0

    def __iter__(self):
        self.count += 1
        if self.count == self.fail_on:
            raise KeyboardInterrupt
        return iter(self.citations)


def test_the_average_is_taken_out_and_terms_near_it_weigh_little():
    vectors, weights = without_average(np.array([[4.0, 0], [1, 1], [1, -1], [0, 0]]))
    assert vectors == pytest.approx(np.array([[0, 0], [0, 1], [0, -1], [0, 0]]))
    assert weights[:3] == pytest.approx([0, 1 - 0.5**0.5, 1 - 0.5**0.5])


def test_whitening_evens_out_the_directions():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(2000, 8)) * [5, 1, 1, 1, 1, 1, 1, 1])
    before, after = (v.var(axis=0) for v in (vectors, whitened(vectors, np.ones(2000), 1)))
    assert before.max() / before.min() > 5
    assert after.max() / after.min() < 2.5


def test_words_lie_near_the_headings_that_they_occur_with(toy_task):
    space = Space.learn(toy_task, SpaceOptions())
    mosquito, mammogram, unknown = space.vectors_of(["mosquito", "mammogram", "xyzzy"])
    assert (space.heading_vectors @ mosquito).argmax() == number("Malaria")
    assert (space.heading_vectors @ mammogram).argmax() == number("Breast Neoplasms")
    assert not unknown.any()
    assert not space.heading_vectors[number("Zebrafish")].any()
    _, numbers = space.lexicon.find(np.array([word_hash("the"), word_hash("mosquito")]))
    common, telling = space.word_weights[numbers]
    assert common < telling / 2


def test_unlabelled_abstracts_add_words(toy_task):
    task = replace(toy_task, unlabelled=[Citation(title="anopheles mosquito")] * 2)
    assert Space.learn(task, SpaceOptions()).vectors_of(["anophele"]).any()


@pytest.mark.parametrize("settings", [{}, {"cosine_share": 0}, {"cosine_share": 1}, {"exact_up_to": 10}])
def test_it_learns_and_survives_storage(tmp_path, settings):
    corpus, valid = toy.citations(300), toy.citations(60, seed=1)
    stored = train("ariadne", corpus, valid, toy.VOCABULARY, tmp_path / "model", settings=settings)
    scores = dense(stored.model, UNSEEN)
    assert stored.manifest.validation["micro_f1"] > 0.65
    assert scores.dtype == np.float32
    assert 0 <= scores.min() <= scores.max() <= 1
    assert np.array_equal(dense(StoredModel.load(tmp_path / "model").model, UNSEEN), scores)


@pytest.mark.parametrize("exact_up_to", [10, 1000])
def test_scores_do_not_depend_on_the_batch(toy_task, exact_up_to):
    model = Ariadne.train(toy_task, Ariadne.Options(exact_up_to=exact_up_to, probes=3))
    assert np.array_equal(np.vstack([dense(model, [citation]) for citation in UNSEEN]), dense(model, UNSEEN))


def test_no_known_word_gives_no_headings(toy_task):
    model = Ariadne.train(toy_task, Ariadne.Options())
    assert model.scores(Batch([Citation(), Citation(title="xyzzy")])).nnz == 0
    assert model.scores(Batch([])).shape == (0, len(toy.VOCABULARY))


def test_one_record_is_enough_to_train(toy_task):
    only = [Citation(title="Asthma", headings=(AssignedHeading(toy.UI["Asthma"]),))]
    model = Ariadne.train(replace(toy_task, corpus=only), Ariadne.Options())
    assert model.scores(Batch(only)).nnz == 0


def test_a_killed_run_repeats_no_finished_stage(toy_task, tmp_path):
    whole = Passes(toy_task.corpus)
    expected = dense(
        Ariadne.train(replace(toy_task, corpus=whole, workspace=tmp_path), Ariadne.Options()), UNSEEN
    )
    with pytest.raises(KeyboardInterrupt):
        Ariadne.train(replace(toy_task, corpus=Passes(toy_task.corpus, fail_on=3)), Ariadne.Options())
    rest = Passes(toy_task.corpus)
    assert np.array_equal(
        dense(Ariadne.train(replace(toy_task, corpus=rest), Ariadne.Options()), UNSEEN), expected
    )
    assert rest.count == whole.count - 2


def test_the_budget_limits_the_neighbours_kept(toy_task):
    model = Ariadne.train(toy_task, Ariadne.Options(dimensions=32, memory_gb=0.0001))
    assert 100 < len(model.cells.vectors) < 300


def test_too_small_a_budget_names_one_that_fits(toy_task):
    with pytest.raises(UsageError, match=r"set memory_gb=") as refusal:
        Ariadne.train(toy_task, Ariadne.Options(memory_gb=0.0001))
    advised = float(str(refusal.value).split("set memory_gb=")[1].split(",")[0])
    assert Ariadne.train(toy_task, Ariadne.Options(memory_gb=advised)).scores(Batch(UNSEEN)).nnz


@given(st.integers(1, 150), st.integers(1, 12), st.integers(0, 99))
def test_probing_every_cell_is_exact_search(size, k, seed):
    vectors = quantise(unit_rows(np.random.default_rng(seed).random((size + 3, 8))))
    queries, stored = vectors[:3], vectors[3:]
    cells, order = InvertedIndex.build(stored, exact_up_to=1, seed=0)
    places, cosines = cells.search(queries, k, probes=size)
    products = queries.astype(int) @ stored.astype(int).T
    found = np.take_along_axis(products, order[places[:, :size]], axis=1)
    assert np.array_equal(found, -np.sort(-products)[:, :k])
    assert not cosines[:, size:].any()
