"""Each kernel against the NumPy code that it stands in for."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import meshtag
from meshtag.arrays import chosen_products, ranges, top_columns, top_entries, top_sums, weighted_sums
from meshtag.models.common.candidates import Candidates
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.common.quantised_vectors import QuantisedVectors, VectorSearch
from meshtag.models.stack.mlp import MLP
from meshtag.models.stack.priors import CATEGORIES
from meshtag.text import Batch
from meshtag.text.abbreviations import definition_places
from meshtag.text.chunks import END, Chunks

SEEDS = st.integers(0, 10_000)
WORDS = (
    "black white patients of the breast cancer (BC) BC type 2 diabetes Smad2/3 IL-1β lecanemab AIDS no . ,"
)


def same(one, other):
    if isinstance(one, csr_array):
        one, other = ((own.indptr, own.indices, own.data) for own in (one, other))
    for left, right in zip(one, other, strict=True):
        if left.dtype.kind == "f":  # on ARM, SciPy rounds a product and its sum as one
            np.testing.assert_allclose(left, right, rtol=1e-5, atol=1e-6)
        else:
            np.testing.assert_array_equal(left, right)


def with_ties(rng, shape):
    """Few or many distinct values, all exact in products and sums."""
    levels = rng.choice([1, 3, 2000])
    return rng.integers(-levels, levels + 1, shape).astype(np.float32)


def sparse(rng, rows, columns):
    return csr_array(with_ties(rng, (rows, columns)) * (rng.random((rows, columns)) < rng.random() ** 2) + 0)


@given(SEEDS, st.sampled_from([1, 7, 100, 701, 3000]), st.sampled_from([0, 1, 5, 80, 700]))
def test_ranking(both, seed, width, k):
    rng = np.random.default_rng(seed)
    same(*both(top_entries, sparse(rng, 4, width), k))
    same(*both(top_columns, with_ties(rng, (3, width)), max(k, 1)))
    pairs = rng.integers(5, size=400), rng.integers(width, size=400)
    same(*both(top_sums, *pairs, with_ties(rng, 400), (6, width), k))


@given(SEEDS, st.sampled_from([1, 40, 900]))
def test_products(both, seed, width):
    rng = np.random.default_rng(seed)
    steps = rng.integers(-127, 128, (30, width)).astype(np.int8)
    vectors, matrix = sparse(rng, 5, 30), QuantisedMatrix(csr_array(steps * (steps % 3 == 0)), 0.5)
    chosen, biases = rng.integers(width, size=(5, 9)), with_ties(rng, width)

    def dense():
        product = matrix.dense_product(vectors, biases)
        return product.whole(), *product.top(6), product.at(chosen)

    same(*both(dense))
    same(*both(matrix.top_product, vectors, 6))
    same(*both(weighted_sums, vectors, steps))
    same(*both(chosen_products, steps.T, chosen, steps.T[chosen[:, 0]].astype(np.float32)))
    same(*both(lambda: [ranges(chosen[0], chosen[1] % 4)]))


@given(SEEDS, st.sampled_from([1, 13, 300]), st.sampled_from([2, 96, 130]), st.integers(1, 18))
def test_vector_search(both, seed, count, size, queries):
    rng = np.random.default_rng(seed)
    search = VectorSearch(
        QuantisedVectors.coarse(rng.normal(size=(count, size))), rng.random(count, np.float32)
    )
    same(*both(search.nearest, QuantisedVectors.of(rng.normal(size=(queries, size))), 10))
    chosen = rng.integers(count, size=(3, queries))
    same(*both(search.vectors.mutual_cosines, chosen, 5))


@given(SEEDS, st.sampled_from([(1,), (7,), (2, 5), (3, 13)]), st.sampled_from([20, 48, 130]))
def test_perceptron(both, seed, shape, width):
    rng = np.random.default_rng(seed)

    def normal(*size):
        return rng.standard_normal(size, np.float32)

    weights = [normal(11, width), normal(width, 16), normal(16, 3)]
    network = MLP(weights, [normal(width), normal(16), normal(3)], normal(CATEGORIES, width))
    inputs, categories = normal(11, *shape[::-1]).T, rng.integers(CATEGORIES, size=(*shape, 2))
    np.testing.assert_allclose(*both(network, inputs, categories), atol=1e-3)


@given(SEEDS)
def test_candidates(both, seed):
    rng = np.random.default_rng(seed)
    labels = np.array([rng.permutation(50)[:20] for _ in range(4)])
    mask, matrix = rng.random(labels.shape) < rng.random(), QuantisedMatrix.of(sparse(rng, 50, 50))
    rows, sought, values = rng.integers(4, size=90), rng.integers(50, size=90), with_ties(rng, 90)

    def gathered():
        candidates = Candidates(labels * mask, mask, 50)
        cells = candidates.cells(rows, sought)
        sums, maxima = candidates.scatter_sum(cells, values), candidates.scatter_max(cells, values, -1)
        return cells, sums, maxima, *candidates.links(matrix)

    same(*both(gathered))


@given(st.text("as Z9.,-(é\N{COMBINING ACUTE ACCENT}β\n" + END) | st.text())
def test_chunks(both, text):
    same(*both(lambda: astuple(Chunks.of(text + END))))


PARTS = "( ( ) ) , ; : . [ ] a b c s A B C AB ABC ABs bC A1 1 é Σ ab abc cab Bc".split()  # noqa: SIM905


@given(SEEDS)
def test_abbreviations(both, seed):
    rng = np.random.default_rng(seed)
    parts = [
        *PARTS,
        END,
        "\n",
        "\x1c",
        "x" * 50,
        "(AB)",
        "(ABCs,",
        "(abcABCABCABC;",
        *[" ", " ab", " ba"] * 8,
    ]
    text = "".join(rng.choice(np.array(parts, object), 3000))
    compiled, plain = both(definition_places, text, Chunks.of(text + END).codes[:-1])
    same(compiled, plain)
    assert len(plain[0])


@pytest.fixture(scope="module")
def indexer():
    return meshtag.Indexer.load()


@given(st.lists(st.lists(st.sampled_from(WORDS.split()), max_size=30).map(" ".join), min_size=2, max_size=5))
def test_terms(both, indexer, texts):
    members = indexer.stored.model.base.generators
    batch = Batch([meshtag.Citation(title=texts[0], abstract=text) for text in texts[1:]])

    def found():
        concepts = members["supplementary"].lexicon.index.find(batch.tokens)
        scattered = members["dictionary"].scattered.find(batch.tokens)
        return (
            *astuple(members["dictionary"].index.find(batch.tokens)),
            np.sort(concepts.entry << 32 | concepts.start << 16 | concepts.end),
            scattered.presence,
            scattered.scores.toarray(),
            members["linear"].space.vectors(batch.counts).toarray(),
        )

    same(*both(found))


@pytest.mark.parametrize("threshold", [None, 0.02])
def test_the_bundled_model_gives_the_same_headings(both, indexer, threshold):
    citations = list(meshtag.read(Path(__file__).parents[1] / "citations.jsonl"))

    def scores():
        results = indexer.index(citations, threshold=threshold)
        return {
            (c.title, h.ui, h.major, *(q.name for q in h.qualifiers)): h.score
            for c, own in results
            for h in own
        }

    compiled, plain = both(scores)
    assert len(compiled) > 50
    assert compiled == pytest.approx(plain, abs=2e-4)
