import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import binary_cross_entropy_with_logits

from meshtag.neural import trees
from meshtag.neural.hierarchy import NONE, Hierarchy, alphas
from meshtag.neural.hxml_cnn import weighted_nodes
from meshtag.neural.options import HxmlCnnOptions
from tests import toy

# root > 5 > (4 > (0, 1), 2); root > 3
TREE = Hierarchy(np.array([4, 4, 5, NONE, 5, NONE]), np.array([0, 1, 2, 3, NONE, NONE]))
FREQUENCIES = np.array([2, 3, 5, 10, 4, 8])


def unit(*degrees):
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=1)


def groups(hierarchy):
    """The headings below each node that is not a leaf."""
    below = hierarchy.members.T.toarray()[hierarchy.headings == NONE]
    return sorted(np.flatnonzero(row).tolist() for row in below if row.any())


def mesh_of(*names):
    return trees.mesh(toy.VOCABULARY.tree, np.array([toy.VOCABULARY.resolve(name) for name in names]))


def test_a_node_is_on_if_any_heading_below_it_is():
    labels = np.array([[1, 0, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0]])
    assert (labels @ TREE.members > 0).astype(int).tolist() == [
        [1, 0, 0, 0, 1, 1],
        [0, 0, 1, 1, 0, 1],
        [1, 1, 0, 0, 1, 1],
    ]


def test_layers_by_depth_spread_the_leaves_and_layers_by_height_gather_them():
    assert TREE.layers("top-down").tolist() == [2, 2, 1, 0, 1, 0]
    assert TREE.layers("bottom-up").tolist() == [0, 0, 0, 0, 1, 2]


@pytest.mark.parametrize(
    ("kind", "layering", "expected"),
    [
        ("one", "bottom-up", [1, 1, 1]),
        ("decay", "bottom-up", [1, 0.9, 0.81]),
        ("decay", "top-down", [0.81, 0.9, 1]),
        ("frequency", "bottom-up", [0, 1, 0.375]),  # of 1/20, 1/4, 1/8
        ("frequency", "top-down", [0, 5 / 13, 1]),  # of 1/18, 1/9, 1/5
        ("count-frequency", "top-down", [0, 1 / 3, 1]),  # of 1/10, 1/5, 2/5
        ("count-frequency", "bottom-up", [1, 0, 0]),
    ],
)
def test_alphas(kind, layering, expected):
    assert alphas(kind, TREE.layers(layering), TREE.headings != NONE, FREQUENCIES) == pytest.approx(expected)


def test_a_single_layer_keeps_its_weight():
    assert alphas("frequency", np.zeros(2, int), np.ones(2, bool), np.array([3, 4])).tolist() == [1]


def test_loss_is_the_mean_over_layers_of_alpha_times_the_layers_loss():
    nodes = weighted_nodes(TREE, FREQUENCIES, HxmlCnnOptions(alpha="decay"))
    logits = torch.linspace(-2, 3, 6, dtype=torch.float64)
    targets = torch.from_numpy(np.array([0.0, 0, 1, 0]) @ nodes.members)
    each = binary_cross_entropy_with_logits(logits, targets, reduction="none").numpy()
    assert targets.tolist() == [0, 0, 1, 0, 0, 1]
    assert each @ nodes.weights == pytest.approx((each[:4].sum() + 0.9 * each[4] + 0.81 * each[5]) / 3)


def test_hac_merges_by_average_cosine_distance():
    # Single linkage would chain 42 onto (0, 20), and distance would keep the long vector apart.
    vectors = unit(0, 20, 42, 70, 170) * np.array([[1], [50], [1], [1], [1]])
    assert groups(trees.agglomerative(vectors)) == [[0, 1], [0, 1, 2, 3], [2, 3]]


def test_kmeans_finds_the_clusters():
    assert groups(trees.balanced_kmeans(unit(0, 120, 240, 5, 125, 245, 10, 130, 250), 3, seed=0)) == [
        [0, 3, 6],
        [1, 4, 7],
        [2, 5, 8],
    ]


@given(st.lists(st.integers(0, 30), min_size=1, max_size=40), st.integers(2, 5))
def test_clustering_gives_each_heading_one_leaf_and_kmeans_stays_balanced(degrees, branching):
    binary, balanced = (
        trees.agglomerative(unit(*degrees)),
        trees.balanced_kmeans(unit(*degrees), branching, 0),
    )
    for hierarchy, most in ((binary, 2), (balanced, branching)):
        assert hierarchy.headings[hierarchy.headings != NONE].tolist() == list(range(len(degrees)))
        assert np.bincount(hierarchy.parents + 1).max() <= most
    sizes = balanced.members.sum(axis=0)
    assert all(np.ptp(sizes[balanced.parents == parent]) <= 1 for parent in set(balanced.parents))


def test_every_position_of_a_heading_is_active():
    hierarchy = mesh_of("Asthma")
    assert sorted(hierarchy.layers("top-down")[hierarchy.headings == 0]) == [2, 3]
    assert hierarchy.members.sum() == len(["C", "C08", "C08.381", "C08.381.495", "C20", "C20.543"])


def test_a_heading_with_children_has_a_proxy_leaf_that_they_do_not_turn_on():
    hierarchy = mesh_of("Lung Diseases", "Pneumonia", "Female")
    proxy, child, unplaced = (hierarchy.headings.tolist().index(heading) for heading in range(3))
    position = hierarchy.parents[proxy]
    assert hierarchy.parents[child] == position
    assert hierarchy.members.toarray()[:2, [proxy, position]].tolist() == [[1, 1], [0, 1]]
    assert hierarchy.parents[unplaced] == NONE


def test_unused_nodes_can_go_without_changing_the_other_weights():
    hierarchy = mesh_of("Asthma", "Mice")
    frequencies = hierarchy.members.sum(axis=0)
    whole = weighted_nodes(hierarchy, frequencies, HxmlCnnOptions())
    pruned = weighted_nodes(hierarchy, frequencies, HxmlCnnOptions(unused_nodes=False))
    assert len(pruned.weights) < len(whole.weights)
    assert pruned.weights.tolist() == whole.weights[whole.members.sum(axis=0) > 0].tolist()
    assert whole.weights[0] == 2 * whole.weights[1]  # Asthma has two leaves
