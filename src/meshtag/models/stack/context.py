"""Evidence that candidates give each other, once each has a first probability."""

import numpy as np

from meshtag.arrays import Array, ranges, sigmoid
from meshtag.mesh import CHECK_TAGS
from meshtag.models.postings import Postings
from meshtag.models.stack.priors import KINDS, Priors
from meshtag.models.vectors import Vectors
from meshtag.models.witness import Candidates, Features

_TELLING_TAGS = ["Humans", "Animals", "Male", "Female", "Child", "Adult", "Middle Aged", "Aged"]
_TAG_KINDS = {name: kind for kind, name in enumerate(CHECK_TAGS.values(), start=1)}


def links(matrix: Postings, candidates: Candidates) -> tuple[Array, Array, Array]:
    """The entries of `matrix` that join two candidates of a record: row cells, column cells and values."""
    rows, descriptors = np.nonzero(candidates.real)[0], candidates.descriptors[candidates.real]
    starts = matrix.steps.indptr[descriptors]
    sizes = matrix.steps.indptr[descriptors + 1] - starts
    entries = ranges(starts, sizes)
    sources = np.repeat(candidates.cells(rows, descriptors), sizes)
    targets = candidates.cells(np.repeat(rows, sizes), matrix.steps.indices[entries])
    joined = np.flatnonzero(targets != np.repeat(rows * (candidates.shape[1] + 1), sizes))
    return sources[joined], targets[joined], matrix.steps.data[entries[joined]] * np.float32(matrix.scale)


def context(finalists: Candidates, logits: Array, priors: Priors, vectors: Vectors | None) -> Features:
    """`finalists` are in falling order of `logits`."""
    chance = sigmoid(logits) * finalists.real
    below, above, closeness = links(priors.ancestors, finalists)
    of_below, of_above, direct = (
        finalists.read(chance, below),
        finalists.read(chance, above),
        closeness > 0.75,
    )
    source, target, share = links(priors.companions, finalists)
    lent, borrowed = finalists.read(chance, source) * share, finalists.read(chance, target) * share
    kinds = finalists.rows * KINDS + priors.kinds[finalists.descriptors, 0]
    by_kind = np.bincount(kinds.ravel(), chance.ravel(), len(chance) * KINDS)
    features = {
        "logit": np.maximum(logits, -8),
        "chance": chance,
        "rank": np.log1p(np.arange(chance.shape[1]))[None],
        "expected": np.log1p(chance.sum(axis=1, keepdims=True)),
        "best_child": finalists.most(above, of_below * direct),
        "best_descendant": finalists.most(above, of_below),
        "descendants": np.log1p(finalists.total(above, of_below)),
        "best_parent": finalists.most(below, of_above * direct),
        "best_ancestor": finalists.most(below, of_above),
        "best_companion": finalists.most(target, lent),
        "companions": np.log1p(finalists.total(target, lent)),
        "own_companions": np.log1p(finalists.total(source, borrowed)),
        "same_kind": np.log1p(np.maximum(by_kind[kinds] - chance, 0)),
    }
    features |= {name: by_kind[_TAG_KINDS[name] :: KINDS, None] for name in _TELLING_TAGS}
    if vectors is not None:
        features |= _likeness(
            finalists, chance * ~priors.is_check_tag(priors.kinds[finalists.descriptors, 0]), vectors
        )
    return features


def _likeness(finalists: Candidates, chance: Array, vectors: Vectors) -> Features:
    """How close each finalist lies to the likely ones, which may support it or take its place."""
    steps, scales = vectors.steps.take(finalists.descriptors, axis=0), vectors.scales[finalists.descriptors]
    leaders = min(16, finalists.shape[1])
    cosines = steps[:, :leaders] @ steps.transpose(0, 2, 1) * scales[:, :leaders, None] * scales[:, None]
    cosines *= 1 - np.eye(leaders, finalists.shape[1], dtype=np.float32)
    weights = chance[:, :leaders, None]
    ahead = np.triu(np.ones((leaders, finalists.shape[1]), np.float32), 1)
    return {
        "mean_likeness": (cosines * weights).sum(axis=1) / (weights.sum(axis=1) + 0.1),
        "best_likeness": (cosines * weights).max(axis=1),
        "rival": (cosines * ahead * (weights > 0)).max(axis=1),
    }
