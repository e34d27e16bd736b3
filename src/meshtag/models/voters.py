"""Training citations that vote for their own headings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, ranges, row_of_entries, top_entries
from meshtag.citation import Evidence
from meshtag.models.witness import Candidates, Features, Testimony

if TYPE_CHECKING:
    from meshtag.models.prepared import Prepared

_EXPLAINING_VOTERS = 5


@dataclass(frozen=True)
class Voters:
    labels: csr_array  # citations by descriptors
    weights: Array
    pmids: Array  # 0 for a citation without one

    @classmethod
    def of(cls, corpus: "Prepared") -> Self:
        pmids = np.fromiter((_pmid(citation.id) for citation in corpus), np.uint32)
        return cls(corpus.labels(), corpus.weights[corpus.chosen].astype(np.float16), pmids)

    def __len__(self) -> int:
        return len(self.pmids)

    def testify(self, nearest: csr_array, depth: int) -> Testimony:
        """Shares of the vote. `nearest` has each record's similarity to its voters, nearest first."""
        rows, voters, similarity = row_of_entries(nearest), nearest.indices, nearest.data
        records = nearest.shape[0]
        say = similarity**2 * self.weights[voters] + np.float32(1e-12)
        say /= np.bincount(rows, say)[rows].astype(np.float32)
        votes = csr_array((say, voters, nearest.indptr), nearest.shape) @ self.labels
        np.minimum(votes.data, 1, out=votes.data)

        def describe(candidates: Candidates) -> Features:
            starts = self.labels.indptr[voters]
            sizes = self.labels.indptr[voters + 1] - starts
            voter = np.repeat(np.arange(len(voters)), sizes)
            cells = candidates.cells(rows[voter], self.labels.indices[ranges(starts, sizes)])
            return {
                "vote": np.sqrt(candidates.total(cells, say[voter])),
                "voters": np.log1p(candidates.total(cells)),
                "typical_voters": np.log1p(candidates.total(cells, (self.weights[voters] == 1)[voter])),
                "nearest_voter": candidates.most(cells, similarity[voter]),
                "similarity": np.bincount(rows, say * similarity, records)[:, None],
                "mean_headings": np.log1p(np.bincount(rows, say * sizes, records))[:, None],
            }

        def explain(row: int, descriptor: int) -> Evidence:
            own = voters[nearest.indptr[row] : nearest.indptr[row + 1]]
            sizes = self.labels.indptr[own + 1] - self.labels.indptr[own]
            given = self.labels.indices[ranges(self.labels.indptr[own], sizes)]
            pmids = self.pmids[np.repeat(own, sizes)[given == descriptor]]
            return Evidence(similar=tuple(map(str, pmids[pmids > 0][:_EXPLAINING_VOTERS])))

        return Testimony(top_entries(votes, depth), describe, explain)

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
