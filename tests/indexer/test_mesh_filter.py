import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from meshtag.arrays import from_rows, top_entries
from meshtag.indexer.mesh_filter import MeshFilter
from tests import toy

NAMES = toy.VOCABULARY.names


def filtered(predicted, counts=None):
    """Of 100 training records, each heading has 1 unless `counts` says otherwise."""
    trained = np.array([(counts or {}).get(name, 1) for name in NAMES])
    scores = from_rows([map(NAMES.index, predicted)], len(NAMES))
    return {NAMES[d] for d in MeshFilter(toy.VOCABULARY, trained, 100)(scores).indices}


@pytest.mark.parametrize(
    ("predicted", "counts", "kept"),
    [
        (["Asthma", "Lung Diseases", "Malaria"], None, {"Asthma", "Malaria"}),
        (["Asthma", "Respiratory Tract Diseases"], None, {"Asthma"}),
        (["Lung Neoplasms", "Neoplasms", "Lung Diseases"], None, {"Lung Neoplasms"}),
        (["Asthma", "Pneumonia"], None, {"Asthma", "Pneumonia"}),
        (["Mice", "Animals"], None, {"Mice", "Animals"}),
        (["Asthma", "Lung Diseases"], {"Lung Diseases": 5}, {"Asthma"}),
        (["Asthma", "Lung Diseases"], {"Lung Diseases": 6}, {"Asthma", "Lung Diseases"}),
        (["Asthma", "Lung Diseases"], {"Asthma": 0}, {"Lung Diseases"}),
        ([], None, set()),
    ],
    ids=["parent", "grandparent", "two trees", "siblings", "check tag", "5%", "over 5%", "untrained", "none"],
)
def test_the_rules(predicted, counts, kept):
    assert filtered(predicted, counts) == kept


@given(st.integers(0, 10_000))
def test_it_agrees_with_the_rules_read_plainly_and_keeps_scores_in_order(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 8, len(NAMES))
    scores = top_entries(csr_array(rng.random((4, len(NAMES))) * (rng.random((4, len(NAMES))) < 0.5)), 100)
    before = scores.copy()
    result = MeshFilter(toy.VOCABULARY, counts, 100)(scores)
    positions = toy.VOCABULARY.tree.positions
    for row in range(4):
        trained = [d for d in before.indices[before.indptr[row] : before.indptr[row + 1]] if counts[d]]
        expected = [
            d
            for d in trained
            if toy.VOCABULARY.is_check_tag[d]
            or counts[d] > 5
            or not any(p.startswith(f"{own}.") for own in positions[d] for c in trained for p in positions[c])
        ]
        found = slice(result.indptr[row], result.indptr[row + 1])
        assert result.indices[found].tolist() == expected
        assert result.data[found].tolist() == before.toarray()[row, expected].tolist()
    assert np.array_equal(scores.indices, before.indices)
