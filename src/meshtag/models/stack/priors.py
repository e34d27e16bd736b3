"""What is known of each descriptor before any text is read: frequency, tree place and co-occurrence."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, padded
from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.stack.label_relations import animals, label_relations
from meshtag.models.storage import load_arrays, save_arrays

# A descriptor's category is its check tag or a branch of the tree such as C04. Category 0 is unknown.
_BRANCHES = {"A": 21, "B": 5, "C": 26, "D": 27, "E": 7, "F": 4, "G": 17, "H": 2, "I": 3, "J": 3, "N": 6}
_CATEGORIES = ["", *CHECK_TAGS, "K01", "L01", "M01", "Z01"]
_CATEGORIES += [
    f"{letter}{number:02}" for letter, count in _BRANCHES.items() for number in range(1, count + 1)
]
CATEGORIES = len(_CATEGORIES)
_LETTERS = np.array([ord(name[:1] or " ") for name in _CATEGORIES])
COUNT_STEPS = 12  # a count is stored as one byte: this many steps for each unit of log(1 + count)
_MATRICES = ("ancestors", "cooccurrence", "implications")
# The first year of each era of indexing. NLM's became automatic in 2022.
ERAS = (1, 1990, 2006, 2016, 2020, 2022)
_MOST_RECORDS = 1_000_000


@dataclass(frozen=True)
class LabelPriors:
    counts: Array  # by descriptor: weighted records, in-domain ones, PubMed's (0 if unknown), heading sets
    shape: Array  # by descriptor: two categories, depth, children, 1 if it may be suggested, 1 for an animal
    ancestors: QuantisedMatrix  # descriptors by descriptors: 1 for a parent, less for those above
    cooccurrence: QuantisedMatrix  # the share of the row's records that have the column too
    implications: QuantisedMatrix  # 1 where the row's records nearly all have the column, a check tag
    era_lifts: Array | None = None  # int8, descriptors by ERAS: the log of its relative frequency then

    @classmethod
    def of(cls, corpus: TokenizedCorpus, vocabulary: Vocabulary) -> Self:
        sample, sets = corpus.heaviest(_MOST_RECORDS), corpus.heading_sets()[:_MOST_RECORDS]
        labels, weights = sample.labels(), sample.weights[sample.chosen]
        extras = (vocabulary.extras.get(ui) for ui in vocabulary.uis)
        pubmed = [(extra and extra.pubmed_count) or 0 for extra in extras]
        counts = np.stack(
            [weights @ labels, sample.in_domain[sample.chosen] @ labels, pubmed, sets.sum(axis=0)], axis=1
        )
        stored = np.round(np.minimum(np.log1p(counts) * COUNT_STEPS, 255)).astype(np.uint8)
        every = vstack([labels, sets], format="csr"), np.append(weights, np.ones(sets.shape[0], np.float32))
        cooccurrence, implications = map(QuantisedMatrix.of, label_relations(*every, vocabulary))
        era_lifts = _era_lifts(labels, sample.years[sample.chosen])
        return cls(stored, *_from_tree(vocabulary), cooccurrence, implications, era_lifts)

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def categories(self) -> Array:
        return self.shape[:, :2].astype(np.intp)

    @cached_property
    def branches(self) -> Array:
        """A number for each descriptor's top branch of the tree, such as Diseases."""
        letters: Array = _LETTERS[self.shape[:, 0]]
        return letters

    @cached_property
    def suggestible(self) -> Array:
        return self.shape[:, 4].astype(bool)

    @cached_property
    def is_check_tag(self) -> Array:
        found: Array = (self.shape[:, 0] > 0) & (self.shape[:, 0] <= len(CHECK_TAGS))
        return found

    @cached_property
    def check_tags(self) -> Array:
        """The descriptors that are check tags."""
        return np.flatnonzero(self.is_check_tag)

    @cached_property
    def is_new(self) -> Array:
        """Whether a descriptor is too new for the corpus and for the counts of PubMed."""
        found: Array = (self.counts.max(axis=1) == 0) & self.counts[:, 2].any()
        return found

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        size = len(vocabulary)
        return type(self)(
            padded(self.counts, size),
            *_from_tree(vocabulary),
            self.cooccurrence.resized(size, size),
            self.implications.resized(size, size),
            None if self.era_lifts is None else padded(self.era_lifts, size),
        )

    def save(self, folder: Path) -> None:
        arrays = {"counts": self.counts, "shape": self.shape}
        arrays |= {} if self.era_lifts is None else {"era_lifts": self.era_lifts}
        for name in _MATRICES:
            arrays |= getattr(self, name).arrays(name)
        save_arrays(folder, "priors", arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder, "priors")
        matrices = {name: QuantisedMatrix.from_arrays(arrays, name) for name in _MATRICES}
        return cls(arrays["counts"], arrays["shape"], **matrices, era_lifts=arrays.get("era_lifts"))


def _era_lifts(labels: csr_array, years: Array) -> Array:
    eras = np.searchsorted(ERAS, years, "right") - 1
    in_era = (eras[:, None] == np.arange(len(ERAS))).astype(np.float32)
    observed = labels.T @ in_era
    expected = np.outer(observed.sum(axis=1), in_era.sum(axis=0) / max(in_era.sum(), 1))
    lifts: Array = (
        np.round(np.log((observed + 3) / (expected + 3)) * COUNT_STEPS).clip(-127, 127).astype(np.int8)
    )
    return lifts


def _from_tree(vocabulary: Vocabulary) -> tuple[Array, QuantisedMatrix]:
    tree, numbers = vocabulary.tree, {name: number for number, name in enumerate(_CATEGORIES)}
    shape = np.zeros((len(vocabulary), 6), np.uint8)
    for descriptor, (ui, positions) in enumerate(zip(vocabulary.uis, tree.positions, strict=True)):
        branches = [ui] if ui in CHECK_TAGS else sorted(position[:3] for position in positions) or [""]
        depth = min((position.count(".") + 1 for position in positions), default=4)
        shape[descriptor, :3] = numbers.get(branches[0], 0), numbers.get(branches[-1], 0), depth
    shape[:, 3] = np.minimum(np.diff(tree.children.indptr), 255)
    shape[:, 4] = vocabulary.is_subject
    shape[:, 5] = animals(vocabulary)
    return shape, QuantisedMatrix.of(tree.parents.maximum(tree.ancestors * 0.5).tocsr())
