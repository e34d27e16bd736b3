"""The adapter: a residual on the reranker's logits, which fades for texts unlike the local ones."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries, sigmoid
from meshtag.citation import Evidence
from meshtag.errors import ModelError
from meshtag.models.common.word_evidence import word_evidence
from meshtag.models.stack.adaptation.features import pair_features
from meshtag.models.stack.adaptation.gate import Gate
from meshtag.models.stack.adaptation.kernel import ScoredRecords
from meshtag.models.stack.adaptation.regression import KernelRegression
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.reranker import RerankOutput
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch

FORMAT_VERSION = 1
_FILE = "adapter"


@dataclass(frozen=True)
class Adapter:
    regression: KernelRegression
    coefficients: Array  # of `pair_features`
    gate: Gate

    def scores(self, records: ScoredRecords, priors: LabelPriors) -> csr_array:
        """The corrected scores. A record that the stack gave nothing still gets nothing."""
        opening = self.gate(records.vectors) * (np.diff(records.scores.indptr) > 0)
        rows = np.flatnonzero(opening)
        if not len(rows):
            return records.scores
        features = pair_features(records.scores[rows], self.regression.estimates(records[rows]), priors)
        corrected = sigmoid(features.logits + (features.values * self.coefficients).sum(axis=1))
        cells = rows[row_of_entries(features.pairs)], features.pairs.indices
        changes = csr_array(((corrected - features.scores) * opening[cells[0]], cells), records.scores.shape)
        scores = (records.scores + changes).astype(np.float32)
        np.clip(scores.data, 0, 1, out=scores.data)
        scores.eliminate_zeros()
        return scores

    def corrected(
        self, batch: Batch, base: BaseModels, scores: csr_array, reranked: RerankOutput
    ) -> tuple[csr_array, RerankOutput]:
        """The corrected scores, and the finalists with them, for the heads to read."""
        scores = self.scores(ScoredRecords.of(batch, base.classifiers.space, scores), base.priors)
        finalists = reranked.finalists
        cells = finalists.cells(row_of_entries(scores), scores.indices)
        return scores, replace(reranked, probabilities=finalists.scatter_max(cells, scores.data))

    def explain(self, batch: Batch, base: BaseModels, row: int, label: int) -> Evidence:
        """The words that the text shares with local records on which the stack missed the heading."""
        space = base.classifiers.space
        vector = space.vectors(batch.counts)[[row]]
        weights = self.regression.feature_weights(label, vector.indices) * self.gate(vector)
        return word_evidence(batch, row, space.keys[vector.indices], vector.data * weights)

    def save(self, folder: Path) -> None:
        own = {"format_version": np.array([FORMAT_VERSION], np.int32), "coefficients": self.coefficients}
        save_arrays(folder, _FILE, own | self.regression.arrays() | self.gate.arrays())

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder, _FILE)
        if (version := arrays["format_version"][0]) > FORMAT_VERSION:
            raise ModelError(
                folder,
                f"adapter format {version} is newer than this meshtag reads ({FORMAT_VERSION}); upgrade it",
            )
        return cls(KernelRegression.from_arrays(arrays), arrays["coefficients"], Gate.from_arrays(arrays))
