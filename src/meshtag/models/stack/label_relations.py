"""Which descriptors go together, and which imply a check tag."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from meshtag.arrays import Array, from_rows, row_of_entries, top_entries
from meshtag.mesh import CHECK_TAGS, Vocabulary

_COOCCURRING = 28  # kept for each descriptor
_LEAST_SHARE = 0.03
_ACTION_SHARE, _PARENT_SHARE = 0.25, 0.04  # assumed of a drug's classes and of any descriptor's parents
_CERTAIN, _LEAST_SUPPORT = 0.99, 50
# The branches that may imply a check tag. In a corpus of trials, every drug would seem to bring Humans.
_IMPLY_SPECIES = ("B", "C22", "M")
_IMPLY_AGE_OR_SEX = ("A", "C", "M")
_SPECIES = ("Humans", "Animals")
_AGE_GROUPS = list(CHECK_TAGS.values())[5:]
# From NLM's indexing rules; they hold however few records show them.
_RULES = {name: ["Humans"] for name in _AGE_GROUPS} | {
    "Aged, 80 and over": ["Aged", "Humans"],
    "Pregnancy": ["Female"],
}


def label_relations(labels: csr_array, weights: Array, vocabulary: Vocabulary) -> tuple[csr_array, csr_array]:
    """Descriptors by descriptors: the share of the row's records that have the column, and implications."""
    totals = weights @ labels
    together = (labels.T @ diags_array(weights) @ labels).tocsr()
    rows = row_of_entries(together)
    together.data *= (rows != together.indices) & (together.data > weights.max())
    implied = together.copy()
    certain = (together.data >= _CERTAIN * totals[rows]) & (totals[rows] >= _LEAST_SUPPORT)
    implied.data = (certain & _may_imply(vocabulary, rows, together.indices)).astype(np.float32)
    together.data /= totals[rows] + 2
    together.data *= together.data > _LEAST_SHARE
    together.eliminate_zeros()
    # What the vocabulary says counts for more where there are few records.
    assumed = (_ACTION_SHARE * _actions(vocabulary)).maximum(_PARENT_SHARE * vocabulary.tree.parents)
    shares = together + diags_array(8 / (totals + 8)) @ assumed
    return top_entries(shares.minimum(1).tocsr(), _COOCCURRING), implied.maximum(_by_rule(vocabulary)).tocsr()


def _actions(vocabulary: Vocabulary) -> csr_array:
    numbers, extras = vocabulary.numbers, vocabulary.extras
    actions = (extras[ui].actions if ui in extras else () for ui in vocabulary.uis)
    return from_rows(([numbers[ui] for ui in own if ui in numbers] for own in actions), len(vocabulary))


def animals(vocabulary: Vocabulary) -> Array:
    """For each descriptor, whether it is an animal other than a human."""
    places = [
        vocabulary.tree.positions[n] for n, ui in enumerate(vocabulary.uis) if CHECK_TAGS.get(ui) == "Animals"
    ]
    below = tuple(f"{place}." for own in places for place in own)
    found: Array = _in_branches(vocabulary, below) & ~vocabulary.is_check_tag
    return found


def _by_rule(vocabulary: Vocabulary) -> csr_array:
    tags = {name: vocabulary.numbers[ui] for ui, name in CHECK_TAGS.items() if ui in vocabulary.numbers}
    implied = (
        ["Animals"] if is_animal else _RULES.get(CHECK_TAGS.get(ui, ""), [])
        for ui, is_animal in zip(vocabulary.uis, animals(vocabulary), strict=True)
    )
    return from_rows(([tags[name] for name in own if name in tags] for own in implied), len(vocabulary))


def _in_branches(vocabulary: Vocabulary, branches: tuple[str, ...]) -> Array:
    return np.array([any(place.startswith(branches) for place in own) for own in vocabulary.tree.positions])


def _may_imply(vocabulary: Vocabulary, headings: Array, tags: Array) -> Array:
    of_species, of_others = (
        _in_branches(vocabulary, own) | vocabulary.is_check_tag for own in (_IMPLY_SPECIES, _IMPLY_AGE_OR_SEX)
    )
    species = np.array([CHECK_TAGS.get(ui) in _SPECIES for ui in vocabulary.uis])[tags]
    allowed: Array = (
        np.where(species, of_species[headings], of_others[headings]) & vocabulary.is_check_tag[tags]
    )
    return allowed
