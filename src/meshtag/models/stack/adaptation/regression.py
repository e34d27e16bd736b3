"""Kernel ridge regression of the local headings, and of the stack's errors on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, top_entries
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.stack.adaptation.kernel import Kernel, ScoredRecords

_RIDGE = 1.0
_NEIGHBOURS = 20


@dataclass(frozen=True)
class Estimates:
    """What the local records say. Each array is records by `descriptors`; the others count as 0."""

    descriptors: Array
    error: Array  # the regression of the truth less the stack's score
    heading: Array  # the regression of the truth alone
    vote: Array  # the share of the nearest local records that have the descriptor
    expected_vote: Array  # the same by the stack's scores for them
    count: Array  # of local records that have the descriptor
    expected_count: Array


@dataclass(frozen=True)
class KernelRegression:
    kernel: Kernel
    headings: QuantisedMatrix  # local records by descriptors
    inverse: Array  # of the local records' kernel matrix with the ridge, in float16

    @classmethod
    def of(cls, records: ScoredRecords, labels: csr_array) -> Self:
        kernel = Kernel.of(records)
        matrix = kernel(kernel.records)
        matrix[np.diag_indices(len(records))] += _RIDGE
        return cls(kernel, QuantisedMatrix.of(labels), np.linalg.inv(matrix).astype(np.float16))

    @cached_property
    def _exact_inverse(self) -> Array:
        """Its products with the kernel's values are exact, so their sums do not depend on the batch."""
        return self.inverse.astype(np.float64)

    @cached_property
    def _targets(self) -> tuple[Array, csr_array, csr_array]:
        """The descriptors that some local record has or was given, and those columns of truth and scores."""
        truth, scores = self.headings.steps.sign().astype(np.float32), self.kernel.records.scores
        descriptors = np.union1d(truth.indices, scores.indices)
        return descriptors, truth[:, descriptors], scores[:, descriptors]

    def estimates(self, records: ScoredRecords) -> Estimates:
        similarities = self.kernel(records)
        return self._estimates(similarities, similarities @ self._exact_inverse)

    def leave_one_out(self, rows: Array) -> Estimates:
        """The estimates that these local records would get, were each not among them."""
        own = np.arange(len(rows)), rows
        similarities, weights = self.kernel(self.kernel.records[rows]), -self._exact_inverse[rows]
        weights /= -weights[own][:, None]
        similarities[own] = weights[own] = 0
        return self._estimates(similarities, weights, rows)

    def _estimates(self, similarities: Array, weights: Array, left_out: Array | None = None) -> Estimates:
        descriptors, truth, scores = self._targets
        weights = weights.astype(np.float32)
        shares = top_entries(csr_array(similarities.astype(np.float32) ** 2), _NEIGHBOURS)
        shares.data /= np.repeat(shares.sum(axis=1), np.diff(shares.indptr))
        heading = weights @ truth
        counts = (
            np.broadcast_to(matrix.sum(axis=0), heading.shape)
            if left_out is None
            else np.maximum(matrix.sum(axis=0) - matrix[left_out].toarray(), 0)
            for matrix in (truth, scores)
        )
        votes = (shares @ truth).toarray(), (shares @ scores).toarray()
        return Estimates(descriptors, heading - weights @ scores, heading, *votes, *counts)

    def feature_weights(self, descriptor: int, features: Array) -> Array:
        """Roughly, how much each of these TF-IDF features adds to the descriptor's estimated error."""
        local = self.kernel.records
        if descriptor >= local.scores.shape[1]:
            return np.zeros(len(features))
        errors = (self.headings.steps[:, [descriptor]].sign() - local.scores[:, [descriptor]]).toarray()[:, 0]
        wrong = np.flatnonzero(errors)
        weights: Array = errors[wrong] @ self._exact_inverse[wrong] @ local.vectors[:, features]
        return weights

    def arrays(self) -> dict[str, Array]:
        return self.kernel.arrays() | self.headings.arrays("headings") | {"inverse": self.inverse}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        headings = QuantisedMatrix.from_arrays(arrays, "headings")
        return cls(Kernel.from_arrays(arrays), headings, arrays["inverse"])
