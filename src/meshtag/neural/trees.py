"""The three ways to a hierarchy: agglomerative clustering, balanced k-means, and MeSH's own tree."""

from collections import defaultdict

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from meshtag.arrays import Array
from meshtag.mesh.tree import Tree
from meshtag.neural.hierarchy import NONE, Hierarchy

_ROUNDS = 10  # of k-means, at most


def _with_leaves_first(parents: Array, leaves: int) -> Hierarchy:
    nodes = np.arange(len(parents))
    return Hierarchy(parents, np.where(nodes < leaves, nodes, NONE))


def agglomerative(vectors: Array) -> Hierarchy:
    """The binary tree of average linkage on cosine distances. Row h of `vectors` is heading h's."""
    leaves = len(vectors)
    parents = np.full(max(2 * leaves - 2, 1), NONE)
    if leaves > 2:
        distances = np.nan_to_num(pdist(vectors, "cosine"), copy=False, nan=1.0)  # a zero vector has none
        merged = linkage(distances, "average")[:-1, :2].astype(np.int64)
        parents[merged] = leaves + np.arange(len(merged))[:, None]
    return _with_leaves_first(parents, leaves)


def balanced_kmeans(vectors: Array, branching: int, seed: int) -> Hierarchy:
    """Split the headings' unit vectors into `branching` groups of equal size, until a group is that small."""
    rng = np.random.default_rng(seed)
    parents = [NONE] * len(vectors)
    pending = [(NONE, np.arange(len(vectors)))]
    while pending:
        node, group = pending.pop()
        if len(group) <= branching:
            for leaf in group:
                parents[leaf] = node
            continue
        clusters = min(branching, -(-len(group) // branching))
        assigned = _cluster(vectors[group], clusters, rng)
        for cluster in range(clusters):
            pending.append((len(parents), group[assigned == cluster]))
            parents.append(node)
    return _with_leaves_first(np.array(parents), len(vectors))


def _cluster(vectors: Array, clusters: int, rng: np.random.Generator) -> Array:
    """Spherical k-means whose clusters differ in size by at most 1."""
    chosen = [int(rng.integers(len(vectors)))]
    while len(chosen) < clusters:
        chosen.append(int((vectors @ vectors[chosen].T).max(axis=1).argmin()))
    assigned = _assign(vectors @ vectors[chosen].T)
    for _ in range(_ROUNDS):
        centres = np.stack([vectors[assigned == cluster].sum(axis=0) for cluster in range(clusters)])
        centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-12)
        before, assigned = assigned, _assign(vectors @ centres.T)
        if np.array_equal(before, assigned):
            break
    return assigned


def _assign(similarities: Array) -> Array:
    """Give each row the most similar column that has room, the most similar pairs first."""
    rows, columns = similarities.shape
    room = np.bincount(np.arange(rows) % columns).tolist()
    assigned = [NONE] * rows
    for pair in np.argsort(-similarities, axis=None, stable=True).tolist():
        row, column = divmod(pair, columns)
        if assigned[row] == NONE and room[column]:
            assigned[row] = column
            room[column] -= 1
    return np.array(assigned)


def mesh(tree: Tree, descriptors: Array) -> Hierarchy:
    """A node for each category and each position of MeSH; heading h is descriptor `descriptors[h]`.

    A heading has a leaf at every one of its positions: the position itself or, where that has children,
    a proxy below it. Male and Female, which have no position, hang from the root.
    """
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    parent_of: dict[int, int] = {}
    for position in tree.descriptor_at:
        parts = position.split(".")
        path = [position[0], *(".".join(parts[: end + 1]) for end in range(len(parts)))]
        nodes = [numbers[step] for step in path]
        parent_of.update(zip(nodes, [NONE, *nodes], strict=False))
    parents = [parent_of[node] for node in range(len(numbers))]
    headings = [NONE] * len(parents)
    inner = {NONE, *parents}
    for heading, descriptor in enumerate(descriptors):
        own = [numbers[at] for at in tree.positions[descriptor] if tree.descriptor_at[at] == descriptor]
        for node in own or [NONE]:
            if node in inner:
                parents.append(node)
                headings.append(heading)
            else:
                headings[node] = heading
    return Hierarchy(np.array(parents), np.array(headings))
