import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from meshtag.arrays import batched, find_all_sorted, top_columns, top_entries
from meshtag.threads import map_in_order


@given(st.integers(0, 999), st.integers(1, 400), st.integers(1, 12))
def test_top_columns_agree_with_a_stable_sort(seed, width, k):
    dense = np.random.default_rng(seed).integers(-20, 20, (3, width)).astype(np.float32)
    columns, values = top_columns(dense, k)
    assert np.array_equal(columns, np.argsort(-dense, axis=1, kind="stable")[:, :k])
    assert np.array_equal(values, -np.sort(-dense, axis=1)[:, :k])


@given(st.lists(st.integers(0, 5)), st.lists(st.integers(0, 6)), st.none() | st.integers(1, 3))
def test_every_place_of_a_sought_value_is_found(values, sought, most):
    table = sorted(values)
    places, which = find_all_sorted(np.array(table, int), np.array(sought, int), most)
    expected = [[place for place, own in enumerate(table) if own == value][:most] for value in sought]
    assert [places[which == number].tolist() for number in range(len(sought))] == expected


def test_top_entries_are_stored_best_first():
    best = top_entries(csr_array(np.array([[0.1, 0, 0.9, 0.5], [0, 0, 0, 0], [0, -2, -1, 0]])), 2)
    assert (best.indptr.tolist(), best.indices.tolist()) == ([0, 2, 2, 4], [2, 3, 2, 1])


@given(st.integers(0, 999), st.lists(st.integers(0, 300), min_size=1, max_size=6), st.integers(1, 8))
def test_top_entries_of_rows_of_any_length_agree_with_a_stable_sort(seed, lengths, k):
    rng = np.random.default_rng(seed)
    rows = [rng.integers(-20, 20, length).astype(np.float32) for length in lengths]
    columns = np.concatenate([np.arange(length) for length in lengths])
    best = top_entries(
        csr_array((np.concatenate(rows), columns, np.cumsum([0, *lengths])), (len(rows), 300)), k
    )
    for row, found in zip(rows, np.split(best.indices, best.indptr[1:-1]), strict=True):
        assert np.array_equal(found, np.argsort(-row, kind="stable")[:k])


@pytest.mark.parametrize("jobs", [1, 3])
def test_what_was_read_before_a_failure_is_not_lost(jobs):
    def items():
        yield from range(7)
        raise OSError("cut")

    sums = []
    with pytest.raises(OSError, match="cut"):
        sums.extend(map_in_order(sum, batched(items(), 2), jobs))
    assert sums == [1, 5, 9, 6]
