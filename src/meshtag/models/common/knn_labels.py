"""The headings of training citations, for the vote of a record's k nearest neighbours among them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import Array, ranges, row_of_entries, top_entries
from meshtag.citation import Evidence
from meshtag.models.base import Prediction
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.common.tokenized_corpus import TokenizedCorpus

_EXPLAINING_NEIGHBOURS = 5


@dataclass(frozen=True, kw_only=True)
class KnnPrediction(Prediction):
    nearest: csr_array  # each record's similarity to its neighbours, stored nearest first
    shares: Array  # each of those neighbours' share of the vote


@dataclass(frozen=True)
class KnnLabels:
    labels: csr_array  # citations by descriptors
    weights: Array
    pmids: Array  # 0 for a citation without one

    @classmethod
    def of(cls, corpus: TokenizedCorpus) -> Self:
        pmids = np.fromiter((_pmid(citation.id) for citation in corpus), np.uint32)
        return cls(corpus.labels(), corpus.weights[corpus.chosen].astype(np.float16), pmids)

    def __len__(self) -> int:
        return len(self.pmids)

    def vote(self, nearest: csr_array, depth: int) -> KnnPrediction:
        """A descriptor's score is the share of the neighbours, by weight, that have it."""
        rows, neighbours = row_of_entries(nearest), nearest.indices
        shares = nearest.data**2 * self.weights[neighbours] + np.float32(1e-12)
        shares /= np.bincount(rows, shares)[rows].astype(np.float32)
        voters = csr_array((shares, neighbours, nearest.indptr), nearest.shape)
        if kernels.available():
            scores = kernels.sparse.top_product(voters, self.labels, None, depth, most=1.0)
        else:
            votes = voters @ self.labels
            np.minimum(votes.data, 1, out=votes.data)
            scores = top_entries(votes, depth)
        return KnnPrediction(scores=scores, nearest=nearest, shares=shares)

    def features(self, prediction: KnnPrediction, candidates: Candidates) -> Features:
        nearest, shares = prediction.nearest, prediction.shares
        rows, neighbours, similarity = row_of_entries(nearest), nearest.indices, nearest.data
        labels, sizes = self._labels_of(neighbours)
        owner = np.repeat(np.arange(len(neighbours)), sizes)
        cells, records = candidates.cells(rows[owner], labels), nearest.shape[0]
        in_domain = self.weights[neighbours] == 1
        return {
            "vote": np.sqrt(candidates.scatter_sum(cells, shares[owner])),
            "neighbours": np.log1p(candidates.scatter_sum(cells)),
            "in_domain_neighbours": np.log1p(candidates.scatter_sum(cells, in_domain[owner])),
            "nearest_neighbour": candidates.scatter_max(cells, similarity[owner]),
            "similarity": np.bincount(rows, shares * similarity, records)[:, None],
            "mean_headings": np.log1p(np.bincount(rows, shares * sizes, records))[:, None],
        }

    def explain(self, prediction: KnnPrediction, row: int, label: int) -> Evidence:
        nearest = prediction.nearest
        neighbours = nearest.indices[nearest.indptr[row] : nearest.indptr[row + 1]]
        labels, sizes = self._labels_of(neighbours)
        pmids = self.pmids[np.repeat(neighbours, sizes)[labels == label]]
        return Evidence(similar=tuple(map(str, pmids[pmids > 0][:_EXPLAINING_NEIGHBOURS])))

    def _labels_of(self, citations: Array) -> tuple[Array, Array]:
        """These citations' descriptors, end to end, and how many each has."""
        starts = self.labels.indptr[citations]
        sizes = self.labels.indptr[citations + 1] - starts
        return self.labels.indices[ranges(starts, sizes)], sizes

    def widened(self, descriptors: int) -> Self:
        labels = self.labels
        return replace(
            self, labels=csr_array((labels.data, labels.indices, labels.indptr), (len(self), descriptors))
        )

    def arrays(self) -> dict[str, Array]:
        return {
            "weights": self.weights,
            "pmids": self.pmids,
            "sizes": np.diff(self.labels.indptr).astype(np.uint16),
            "labels": self.labels.indices.astype(np.min_scalar_type(self.labels.shape[1])),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], descriptors: int) -> Self:
        columns = arrays["labels"].astype(np.int32)
        indptr = np.append(0, np.cumsum(arrays["sizes"])).astype(np.int32)
        labels = csr_array(
            (np.ones(len(columns), np.float32), columns, indptr), (len(indptr) - 1, descriptors)
        )
        labels.check_format()
        return cls(labels, arrays["weights"], arrays["pmids"])


def _pmid(identifier: str | None) -> int:
    return int(identifier) if identifier and identifier.isdecimal() and len(identifier) < 10 else 0
