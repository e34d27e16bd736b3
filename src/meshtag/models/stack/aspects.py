"""What a whole citation is about: which qualifiers it calls for, and its publication types."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np
from scipy.sparse import csr_array, eye_array

from meshtag.arrays import Array, from_rows, padded
from meshtag.citation import Citation
from meshtag.mesh import Vocabulary
from meshtag.models.base import Task
from meshtag.models.linear import Classifiers, LinearOptions
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text.features import FeatureSpace

if TYPE_CHECKING:
    from meshtag.models.prepared import Prepared

_RECORDS = 200_000
_LEAST_TYPE_RECORDS = 10
_STEPS = 16  # log-odds are stored as one byte, with this many steps to the unit
_UNKNOWN_ODDS = -3 * _STEPS
_FORBIDDEN = -128
# A title and abstract do not tell these.
_UNTOLD = ("Journal Article", "Research Support", "English Abstract")


def _qualifiers_of(citation: Citation) -> set[str] | None:
    if all(heading.qualifiers is None for heading in citation.headings):
        return None
    return {qualifier.name for heading in citation.headings for qualifier in heading.qualifiers or ()}


def types_of(citation: Citation) -> set[str] | None:
    """The publication types that can be learned, or None if the source did not keep them.

    None for a title alone too, or a model would take every record that lacks its abstract for a letter.
    """
    if citation.publication_types is None or not citation.abstract:
        return None
    return {name for name in citation.publication_types if not name.startswith(_UNTOLD)}


class _Names(msgspec.Struct):
    qualifiers: list[str]
    types: list[str]


@dataclass(frozen=True)
class Aspects:
    names: _Names
    space: FeatureSpace
    qualifiers: Classifiers
    types: Classifiers
    odds: Array  # int8, descriptors by qualifiers: the log-odds that the heading takes the qualifier

    @classmethod
    def train(cls, task: Task, corpus: "Prepared", seed: int, types: list[str] | None = None) -> Self:
        from meshtag.models.linear.fit import fit_classifiers

        corpus = corpus.heaviest(_RECORDS)
        space = corpus.frequencies().space(60_000, min_stem=3, min_pair=5)
        if types is None:
            counts = Counter(name for citation in corpus for name in types_of(citation) or ())
            types = sorted(name for name, count in counts.items() if count >= _LEAST_TYPE_RECORDS)

        def fit(
            names: list[str], of: Callable[[Citation], set[str] | None], size: int, what: str
        ) -> Classifiers:
            known = corpus.where(lambda citation: of(citation) is not None)
            if not (names and len(known)):
                return Classifiers.never(len(space), len(names))
            numbers = {name: number for number, name in enumerate(names)}

            def labels(part: Iterable[Citation]) -> csr_array:
                return from_rows(
                    ([numbers[n] for n in of(c) or () if n in numbers] for c in part), len(names)
                )

            options = LinearOptions(cost=0.7, weights=size, seed=seed)
            return fit_classifiers(task, known, space, labels, options, what, favour_rare=False)

        names = _Names(task.vocabulary.qualifiers, types)
        return cls(
            names,
            space,
            fit(names.qualifiers, _qualifiers_of, 150_000, "Qualifier classifiers"),
            fit(names.types, types_of, 50_000, "Publication type classifiers"),
            _odds(corpus, task.vocabulary),
        )

    def log_odds(self, descriptors: Array) -> Array:
        return self.odds[descriptors] / np.float32(_STEPS)

    def allowed(self, descriptors: Array) -> Array:
        allowed: Array = self.odds[descriptors] > _FORBIDDEN
        return allowed

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        odds = padded(self.odds, len(vocabulary), _FORBIDDEN)
        odds[odds == _FORBIDDEN] = _UNKNOWN_ODDS
        for column, name in enumerate(self.names.qualifiers):
            known = name in vocabulary.qualifiers
            allowed = vocabulary.allowed_qualifiers[:, vocabulary.qualifiers.index(name)] if known else False
            odds[:, column] = np.where(allowed, odds[:, column], _FORBIDDEN)
        return replace(self, odds=odds)

    def save(self, folder: Path) -> None:
        (folder / "aspects.json").write_bytes(msgspec.json.encode(self.names))
        arrays = self.space.arrays() | self.qualifiers.arrays("qualifiers") | self.types.arrays("types")
        save_arrays(folder, "aspects", arrays | {"allowed_odds": self.odds[self.odds > _FORBIDDEN]})

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary) -> Self:
        arrays = load_arrays(folder, "aspects")
        odds = np.full(vocabulary.allowed_qualifiers.shape, _FORBIDDEN, np.int8)
        odds[vocabulary.allowed_qualifiers] = arrays["allowed_odds"]
        return cls(
            msgspec.json.decode((folder / "aspects.json").read_bytes(), type=_Names),
            FeatureSpace.from_arrays(arrays),
            Classifiers.from_arrays(arrays, "qualifiers"),
            Classifiers.from_arrays(arrays, "types"),
            odds,
        )


def _odds(corpus: "Prepared", vocabulary: Vocabulary) -> Array:
    """A heading's own rates, drawn towards those of its family, and they towards those of all headings."""
    allowed, columns = (
        vocabulary.allowed_qualifiers,
        {name: n for n, name in enumerate(vocabulary.qualifiers)},
    )
    taken, uses = np.zeros(allowed.shape), np.zeros((len(allowed), 1))
    for citation, weight in zip(corpus, corpus.weights[corpus.chosen].tolist(), strict=True):
        for heading in citation.headings:
            if heading.qualifiers is not None:
                number = vocabulary.numbers[heading.ui]
                uses[number, 0] += weight
                for qualifier in heading.qualifiers:
                    if qualifier.name in columns:
                        taken[number, columns[qualifier.name]] += weight
    # No heading counts for more than a few uses in its family's rates.
    damping = 1 / np.maximum(uses / 10, 1)
    hits, chances = taken * allowed * damping, uses * allowed * damping
    rate = (hits.sum(axis=0) + 0.01) / (chances.sum(axis=0) + 1)
    tree = vocabulary.tree
    subtree = tree.ancestors.T + eye_array(len(allowed))
    for family in (tree.parents @ tree.parents, tree.parents):
        rate = (family @ (subtree @ hits) + 10 * rate) / (family @ (subtree @ chances) + 10)
    rate = np.clip((taken + 4 * rate) / (uses + 4), 1e-3, 0.99)
    return np.where(allowed, np.round(np.log(rate / (1 - rate)) * _STEPS), _FORBIDDEN).astype(np.int8)
