"""How a model gives evidence to the stack: it proposes descriptors, then describes every candidate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self, runtime_checkable

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries, top_entries
from meshtag.citation import Evidence, Qualifier
from meshtag.mesh import Vocabulary
from meshtag.models.base import Model
from meshtag.text import Batch

Features = dict[str, Array]  # each broadcasts to records by candidates


class Candidates:
    """The same number of descriptors for each record. Where `real` is False, the place is padding."""

    def __init__(self, descriptors: Array, real: Array, width: int) -> None:
        self.descriptors, self.real = descriptors, real
        self.shape = records, size = descriptors.shape
        self.rows = np.arange(records)[:, None]
        self._width = width
        self._places = np.zeros(records * width, np.min_scalar_type(size))  # from 1; 0 for no candidate
        cells = (self.rows * width + descriptors)[real]
        self._places[cells] = np.broadcast_to(np.arange(1, size + 1), self.shape)[real]

    def cells(self, rows: Array, descriptors: Array) -> Array:
        """The flat place of each pair in a records by (1 + candidates) array; column 0 takes the others."""
        cells: Array = rows * (self.shape[1] + 1) + self._places.take(rows * self._width + descriptors)
        return cells

    def _reduce(self, how: np.ufunc, cells: Array, values: Array | float, start: float) -> Array:
        result = np.full((self.shape[0], self.shape[1] + 1), start, np.float32)
        how.at(result.ravel(), cells, np.asarray(values, np.float32))
        return result[:, 1:]

    def total(self, cells: Array, values: Array | float = 1.0) -> Array:
        """For each candidate, the sum of the values in its cell."""
        return self._reduce(np.add, cells, values, 0)

    def most(self, cells: Array, values: Array | float, least: float = 0) -> Array:
        """For each candidate, the largest value in its cell, or `least`."""
        return self._reduce(np.maximum, cells, values, least)

    def read(self, values: Array, cells: Array) -> Array:
        """The reverse of `total`: the value of each cell's candidate, or 0."""
        return np.concatenate([np.zeros_like(values[:, :1]), values], axis=1).take(cells)

    def pick(self, dense: Array) -> Array:
        """The candidates' entries of a records by descriptors array."""
        found: Array = dense.take(self.rows * dense.shape[1] + self.descriptors)
        return found


@dataclass(frozen=True)
class Details:
    """What MEDLINE adds to headings: lists with an item for each heading asked about."""

    major: list[bool]
    qualifiers: list[tuple[Qualifier, ...]]


def _no_details(rows: Array, descriptors: Array) -> Details:
    return Details([False] * len(rows), [()] * len(rows))


@dataclass(frozen=True)
class Testimony:
    """A model's scores for a batch, each row stored best first, and whatever else it can say."""

    scores: csr_array
    describe: Callable[[Candidates], Features] = lambda candidates: {}
    explain: Callable[[int, int], Evidence] = lambda row, descriptor: Evidence()
    details: Callable[[Array, Array], Details] = _no_details
    publication_types: Callable[[int], list[str]] = lambda row: []

    def ranks(self) -> tuple[Array, Array]:
        """The row of each score, and its rank there from 0."""
        rows = row_of_entries(self.scores)
        return rows, np.arange(len(rows)) - self.scores.indptr[rows]


@runtime_checkable
class Witness(Protocol):
    """A model that has more to say than its scores."""

    def testify(self, batch: Batch, depth: int) -> Testimony:
        """Score about `depth` descriptors for each record."""

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        """This model for a vocabulary that numbers the known descriptors alike, and may have more."""


def testimony(model: Model, batch: Batch, depth: int) -> Testimony:
    """What any model has to say."""
    testify = getattr(model, "testify", None)  # `isinstance` with a protocol is slow
    return testify(batch, depth) if testify else Testimony(top_entries(model.scores(batch), depth))
