"""What is known of each descriptor before any text is read: its frequency, place in the tree and company."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.sparse import diags_array

from meshtag.arrays import Array, padded, row_of_entries, top_entries
from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.models.postings import Postings
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.witness import Candidates, Features

if TYPE_CHECKING:
    from meshtag.models.prepared import Prepared

# A descriptor's kind is its check tag or a branch of the tree such as C04. Kind 0 is unknown.
_BRANCHES = {"A": 21, "B": 5, "C": 26, "D": 27, "E": 7, "F": 4, "G": 17, "H": 2, "I": 3, "J": 3, "N": 6}
_KINDS = ["", *CHECK_TAGS, "K01", "L01", "M01", "Z01"]
_KINDS += [f"{letter}{number:02}" for letter, count in _BRANCHES.items() for number in range(1, count + 1)]
KINDS = len(_KINDS)
_STEPS = 12  # a count is stored as one byte: this many steps for each unit of log(1 + count)
_MATRICES = ("ancestors", "companions", "implications")
_COMPANIONS = 12
_CERTAIN, _LEAST_SUPPORT = 0.99, 50
# The branches that may imply a check tag. In a corpus of trials, every drug would seem to bring Humans.
_TELL_SPECIES = ("B", "C22", "M")
_TELL_AGE_OR_SEX = ("A", "C", "M")
_SPECIES = ("Humans", "Animals")


@dataclass(frozen=True)
class Priors:
    counts: Array  # by descriptor: weighted records, typical records, all of PubMed (0 if unknown)
    shape: Array  # by descriptor: two kinds, depth, children, 1 if it may be suggested
    ancestors: Postings  # descriptors by descriptors: 1 for a parent, less for those above
    companions: Postings  # the share of the row's records that have the column too
    implications: Postings  # 1 where the row's records nearly all have the column, a check tag

    @classmethod
    def of(cls, corpus: "Prepared", vocabulary: Vocabulary) -> Self:
        sample = corpus.heaviest(1_000_000)
        labels, weights = sample.labels(), sample.weights[sample.chosen]
        weighted = weights @ labels
        extras = (vocabulary.extras.get(ui) for ui in vocabulary.uis)
        pubmed = [(extra and extra.pubmed_count) or 0 for extra in extras]
        counts = np.stack([weighted, sample.typical[sample.chosen] @ labels, pubmed], axis=1)
        together = (labels.T @ diags_array(weights) @ labels).tocsr()
        rows = row_of_entries(together)
        together.data *= (rows != together.indices) & (together.data > weights.max())
        implied = together.copy()
        certain = (together.data >= _CERTAIN * weighted[rows]) & (weighted[rows] >= _LEAST_SUPPORT)
        implied.data = (certain & _may_imply(vocabulary, rows, together.indices)).astype(np.float32)
        together.data /= weighted[rows] + 2
        together.data *= together.data > 0.1
        together.eliminate_zeros()
        stored = np.round(np.minimum(np.log1p(counts) * _STEPS, 255)).astype(np.uint8)
        companions = Postings.of(top_entries(together, _COMPANIONS))
        return cls(stored, *_from_tree(vocabulary), companions, Postings.of(implied))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def kinds(self) -> Array:
        return self.shape[:, :2].astype(np.intp)

    @cached_property
    def suggestible(self) -> Array:
        return self.shape[:, 4].astype(bool)

    @cached_property
    def check_tags(self) -> Array:
        """The descriptors that are check tags."""
        return np.flatnonzero(self.is_check_tag(self.shape[:, 0]))

    @staticmethod
    def is_check_tag(kinds: Array) -> Array:
        return (kinds > 0) & (kinds <= len(CHECK_TAGS))

    def describe(self, candidates: Candidates) -> Features:
        seen, typical, pubmed = self.counts.take(candidates.descriptors, axis=0).transpose(
            2, 0, 1
        ) / np.float32(_STEPS)
        shape = self.shape.take(candidates.descriptors, axis=0)
        if self.counts[:, 2].any():
            pubmed = np.where(pubmed > 0, pubmed, 5)  # a descriptor without a count is new, and so rare
        return {
            "seen": seen,
            "unseen": seen == 0,
            "seen_typical": typical,
            "pubmed": pubmed,
            "depth": shape[..., 2],
            "children": np.log1p(shape[..., 3].astype(np.float32)),
        }

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        size = len(vocabulary)
        learned = (matrix.resized(size, size) for matrix in (self.companions, self.implications))
        return type(self)(padded(self.counts, size), *_from_tree(vocabulary), *learned)

    def save(self, folder: Path) -> None:
        arrays = {"counts": self.counts, "shape": self.shape}
        for name in _MATRICES:
            arrays |= getattr(self, name).arrays(name)
        save_arrays(folder, "priors", arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder, "priors")
        matrices = (Postings.from_arrays(arrays, name) for name in _MATRICES)
        return cls(arrays["counts"], arrays["shape"], *matrices)


def _may_imply(vocabulary: Vocabulary, headings: Array, tags: Array) -> Array:
    def telling(branches: tuple[str, ...]) -> Array:
        within = [any(place.startswith(branches) for place in own) for own in vocabulary.tree.positions]
        found: Array = (np.array(within) | vocabulary.is_check_tag)[headings]
        return found

    species = np.array([CHECK_TAGS.get(ui) in _SPECIES for ui in vocabulary.uis])[tags]
    allowed: Array = np.where(species, telling(_TELL_SPECIES), telling(_TELL_AGE_OR_SEX))
    return allowed & vocabulary.is_check_tag[tags]


def _from_tree(vocabulary: Vocabulary) -> tuple[Array, Postings]:
    tree, numbers = vocabulary.tree, {kind: number for number, kind in enumerate(_KINDS)}
    shape = np.zeros((len(vocabulary), 5), np.uint8)
    for descriptor, (ui, positions) in enumerate(zip(vocabulary.uis, tree.positions, strict=True)):
        branches = [ui] if ui in CHECK_TAGS else sorted(position[:3] for position in positions) or [""]
        depth = min((position.count(".") + 1 for position in positions), default=4)
        shape[descriptor, :3] = numbers.get(branches[0], 0), numbers.get(branches[-1], 0), depth
    shape[:, 3] = np.minimum(np.diff(tree.children.indptr), 255)
    shape[:, 4] = vocabulary.is_subject
    return shape, Postings.of(tree.parents.maximum(tree.ancestors * 0.5).tocsr())
