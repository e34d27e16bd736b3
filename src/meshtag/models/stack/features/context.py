"""Features that the finalists give each other, once the first reranker has given each a probability."""

import numpy as np

from meshtag.mesh import CHECK_TAGS
from meshtag.models.common.candidates import Features
from meshtag.models.stack.features.inputs import ContextInputs
from meshtag.models.stack.priors import CATEGORIES

_TAGS = ["Humans", "Animals", "Male", "Female", "Child", "Adult", "Middle Aged", "Aged"]
_TAG_CATEGORIES = {name: category for category, name in enumerate(CHECK_TAGS.values(), start=1)}
_AVERAGED = (
    "era.lift_before_1990",
    "era.lift_1990_to_2015",
    "era.lift_since_2020",
    "prior.in_heading_sets",
    "prior.seen_in_domain",
    "prior.pubmed",
)
_LEADERS = 16  # the best finalists, with which every finalist's vector is compared


def first_reranker_features(inputs: ContextInputs) -> Features:
    probabilities = inputs.probabilities
    return {
        "logit": np.maximum(inputs.logits, -8),
        "probability": probabilities,
        "rank": np.log1p(np.arange(probabilities.shape[1]))[None],
        "expected_headings": np.log1p(probabilities.sum(axis=1, keepdims=True)),
    }


def tree_features(inputs: ContextInputs) -> Features:
    finalists = inputs.finalists
    below, above, closeness = finalists.links(inputs.base.priors.ancestors)
    of_below, of_above = (finalists.gather(inputs.probabilities, cells) for cells in (below, above))
    direct = closeness > 0.75
    return {
        "best_child": finalists.scatter_max(above, of_below * direct),
        "best_descendant": finalists.scatter_max(above, of_below),
        "descendants": np.log1p(finalists.scatter_sum(above, of_below)),
        "best_parent": finalists.scatter_max(below, of_above * direct),
        "best_ancestor": finalists.scatter_max(below, of_above),
    }


def cooccurrence_features(inputs: ContextInputs) -> Features:
    """How strongly the other finalists predict this one (incoming), and this one them (outgoing)."""
    finalists = inputs.finalists
    source, target, share = finalists.links(inputs.base.priors.cooccurrence)
    incoming, outgoing = (finalists.gather(inputs.probabilities, cells) * share for cells in (source, target))
    return {
        "best_incoming": finalists.scatter_max(target, incoming),
        "incoming": np.log1p(finalists.scatter_sum(target, incoming)),
        "outgoing": np.log1p(finalists.scatter_sum(source, outgoing)),
    }


def category_features(inputs: ContextInputs) -> Features:
    """The expected number of other headings in a finalist's category, and check tags' probabilities."""
    finalists, probabilities = inputs.finalists, inputs.probabilities
    categories = finalists.rows * CATEGORIES + inputs.base.priors.categories[finalists.labels, 0]
    sums = np.bincount(categories.ravel(), probabilities.ravel(), len(probabilities) * CATEGORIES)
    return {"others": np.log1p(np.maximum(sums[categories] - probabilities, 0))} | {
        name: sums[_TAG_CATEGORIES[name] :: CATEGORIES, None] for name in _TAGS
    }


def similarity_features(inputs: ContextInputs) -> Features:
    """The cosines of each finalist with the likely ones, which may support it or take its place."""
    finalists, priors, vectors = inputs.finalists, inputs.base.priors, inputs.base.label_vectors
    if vectors is None:
        return {}
    leaders = min(_LEADERS, finalists.shape[1])
    cosines = vectors.mutual_cosines(finalists.labels, leaders)
    cosines *= 1 - np.eye(leaders, finalists.shape[1], dtype=np.float32)
    weights = (inputs.probabilities * ~priors.is_check_tag[finalists.labels])[:, :leaders, None]
    ahead = np.triu(np.ones((leaders, finalists.shape[1]), np.float32), 1)
    weighted = cosines * weights
    features = {
        "mean": weighted.sum(axis=1) / (weights.sum(axis=1) + 0.1),
        "best": weighted.max(axis=1),
        "best_ahead": (cosines * ahead * (weights > 0)).max(axis=1),
    }
    if (named := inputs.features.get("dictionary.name_in_text")) is not None:
        # Of two like headings, such as the stellate cells of two organs, the text names one more fully.
        features["better_named"] = (weighted * cosines * (named[:, :leaders, None] - named[:, None])).max(
            axis=1
        )
    return features


def species_features(inputs: ContextInputs) -> Features:
    """Whether the record is about an animal, and whether the finalist is one."""
    is_animal = inputs.base.priors.shape[inputs.finalists.labels, 5]
    return {"animal": is_animal, "best_animal": (inputs.probabilities * is_animal).max(axis=1, keepdims=True)}


def label_network_features(inputs: ContextInputs) -> Features:
    """How well the other finalists predict this one."""
    network, labels = inputs.base.label_network, inputs.finalists.labels
    if network is None:
        return {}
    lifts = network.lifts_from_others(labels, inputs.probabilities)
    return {"lift": lifts, "logit": lifts + network.biases[labels]}


def mean_features(inputs: ContextInputs) -> Features:
    """Means over the record's likely headings, which tell what kind of record it is."""
    shares = inputs.probabilities / (inputs.probabilities.sum(axis=1, keepdims=True) + 1)
    known = [name for name in _AVERAGED if name in inputs.features]
    return {name: (inputs.features[name] * shares).sum(axis=1, keepdims=True) for name in known}
