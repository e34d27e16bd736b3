import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from meshtag.arrays import from_rows
from meshtag.corpus.split import part_sizes, stratify


def per_part(labels, parts):
    return np.array([labels[parts == part].sum(axis=0) for part in range(3)])


def test_sizes_add_up():
    assert part_sizes(11, [80, 10, 10]).tolist() == [9, 1, 1]
    assert part_sizes(10, [1, 1, 1]).tolist() == [4, 3, 3]


def test_a_rare_label_is_shared_out_before_a_common_one():
    labels = from_rows([[0, 1]] * 4 + [[0]] * 12 + [[2]] * 4, 3)
    parts = stratify(labels, part_sizes(20, [2, 1, 1]))
    assert per_part(labels, parts).tolist() == [[8, 2, 2], [4, 1, 1], [4, 1, 1]]


def test_a_label_on_one_record_goes_to_training():
    labels = from_rows([[0, n] for n in range(1, 6)] + [[0]] * 15, 6)
    assert not stratify(labels, part_sizes(20, [2, 1, 1]))[:5].any()


def test_far_fewer_labels_miss_a_part_than_by_chance():
    rng = np.random.default_rng(0)
    labels = csr_array(rng.random((2000, 300)) < 1 / np.arange(1, 301) ** 0.9, dtype=np.float32)
    parts = stratify(labels, part_sizes(2000, [8, 1, 1]))
    wanted = labels.sum(axis=0) >= 10
    ours, chance = ((per_part(labels, p)[:, wanted] == 0).sum() for p in (parts, rng.permutation(parts)))
    assert ours < chance / 5


def test_the_seed_decides():
    labels, sizes = from_rows([[n % 3] for n in range(60)], 3), part_sizes(60, [4, 1, 1])
    assert np.array_equal(stratify(labels, sizes, 1), stratify(labels, sizes, 1))
    assert not np.array_equal(stratify(labels, sizes, 1), stratify(labels, sizes, 2))


@given(
    st.lists(st.sets(st.integers(0, 7)), max_size=40),
    st.tuples(st.integers(1, 9), st.integers(0, 9), st.integers(0, 9)),
)
def test_every_row_gets_a_part_and_every_part_its_size(rows, shares):
    sizes = part_sizes(len(rows), shares)
    assert np.array_equal(np.bincount(stratify(from_rows(rows, 8), sizes), minlength=3), sizes)
