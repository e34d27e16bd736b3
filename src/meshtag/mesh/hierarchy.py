"""The public view of the MeSH tree."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

from scipy.sparse import csr_array

from meshtag.citation import AssignedHeading, Heading
from meshtag.errors import UsageError
from meshtag.mesh.sources import load_vocabulary
from meshtag.mesh.vocabulary import Descriptor, Vocabulary, fold

Key: TypeAlias = str | Descriptor | Heading | AssignedHeading


class UnknownHeadingError(UsageError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # a KeyError would put it in quotes


def descriptor_number(vocabulary: Vocabulary, key: Key) -> int:
    """The descriptor with this UI, URI, tree number, name or entry term."""
    if not isinstance(key, Key):
        raise UnknownHeadingError(f"a heading is named by a str, not by {type(key).__name__}")
    text = key if isinstance(key, str) else key.ui or key.name
    if (number := _find(vocabulary, text)) is not None:
        return number
    if (concept := vocabulary.supplementary.resolve(text)) is not None:
        mapped = [vocabulary.names[target] for target in vocabulary.mapped_to(concept)]
        hint = f"; it maps to {' and '.join(map(repr, mapped))}" if mapped else ""
        raise UnknownHeadingError(
            f"{text!r} is a supplementary concept, which has no place in the tree{hint}"
        )
    near = _near_names(vocabulary, fold(text[:200]))
    hint = f"did you mean {' or '.join(map(repr, near))}? See" if near else "see"
    raise UnknownHeadingError(f"unknown heading {text!r}: {hint} meshtag mesh search")


def _near_names(vocabulary: Vocabulary, text: str) -> list[str]:
    """Those spelt nearly so, then the broadest that begin with these words."""
    from rapidfuzz import fuzz, process

    names, positions = list(map(fold, vocabulary.names)), vocabulary.tree.positions
    spelt = [
        place for _, _, place in process.extract(text, names, scorer=fuzz.ratio, limit=3, score_cutoff=81)
    ]
    longer = [number for number, name in enumerate(names) if name.startswith((f"{text} ", f"{text},"))]
    longer.sort(key=lambda number: (min(map(len, positions[number]), default=0), len(names[number])))
    return [vocabulary.names[number] for number in dict.fromkeys(spelt + longer)][:3]


def _find(vocabulary: Vocabulary, text: str) -> int | None:
    number = vocabulary.identify(text)
    return vocabulary.resolve(text) if number is None else number


class Mesh:
    """One year's descriptors and their tree. Get one from `load`.

    A descriptor is named by its UI, URI, tree number, name or entry term, in any letter case, or by a result.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.year = vocabulary.year

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> Self:
        """The MeSH of the bundled model, of another model's folder, or in NLM's descriptor file."""
        return cls(load_vocabulary(None if path is None else Path(path)))

    def lookup(self, heading: Key) -> Descriptor:
        """The descriptor. If there is none, the error is both a `MeshtagError` and a `KeyError`."""
        return self._vocabulary[descriptor_number(self._vocabulary, heading)]

    __getitem__ = lookup

    def get(self, heading: Key) -> Descriptor | None:
        """The descriptor, or None."""
        if not isinstance(heading, Key):
            return None
        number = _find(self._vocabulary, heading if isinstance(heading, str) else heading.ui or heading.name)
        return None if number is None else self._vocabulary[number]

    def tree_numbers(self, heading: Key) -> list[str]:
        return list(self.lookup(heading).tree_numbers)

    def parents(self, heading: Key) -> list[Descriptor]:
        """Those directly above it, in any branch. Like each list here, it is sorted by name."""
        return self._related(self._vocabulary.tree.parents, heading)

    def children(self, heading: Key) -> list[Descriptor]:
        return self._related(self._vocabulary.tree.children, heading)

    def ancestors(self, heading: Key) -> list[Descriptor]:
        """All those above any of its tree numbers."""
        return self._related(self._vocabulary.tree.ancestors, heading)

    def descendants(self, heading: Key) -> list[Descriptor]:
        """All those below any of its tree numbers: what PubMed adds when it explodes the heading."""
        return self._related(self._descendants, heading)

    @cached_property
    def _descendants(self) -> csr_array:
        return self._vocabulary.tree.ancestors.T.tocsr()

    def _related(self, relation: csr_array, heading: Key) -> list[Descriptor]:
        number = descriptor_number(self._vocabulary, heading)
        others: Iterable[int] = relation.indices[relation.indptr[number] : relation.indptr[number + 1]]
        return sorted(map(self._vocabulary.__getitem__, others), key=lambda descriptor: descriptor.name)

    def __contains__(self, heading: Key) -> bool:
        return self.get(heading) is not None

    def __iter__(self) -> Iterator[Descriptor]:
        return iter(self._vocabulary)

    def __len__(self) -> int:
        return len(self._vocabulary)

    def __repr__(self) -> str:
        return f"<Mesh{f' {self.year}' if self.year else ''}: {len(self):,} descriptors>"
