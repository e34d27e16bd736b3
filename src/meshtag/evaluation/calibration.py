"""Whether scores are probabilities: of the candidates that score 0.7, are seven in ten right?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from meshtag.evaluation.sets import Floats, correct, ratio

# Nine bins from 0.1 to 1. Lower scores are so many, and so surely wrong, that they would hide any
# fault in the ones that a user sees.
LOWER_EDGES = np.arange(1, 10) / 10


@dataclass(frozen=True)
class CalibrationBins:
    """For each bin of scores: its candidates, their mean score and the share that is right."""

    candidates: NDArray[np.int64]
    mean_score: Floats
    share_correct: Floats

    @property
    def error(self) -> float:
        """The expected calibration error: the gap in each bin, weighted by the bin's size."""
        gaps = np.abs(self.mean_score - self.share_correct)
        return float(ratio(gaps @ self.candidates, self.candidates.sum()))


def calibration(gold: csr_array, scores: csr_array) -> CalibrationBins:
    """Bin the candidates that score 0.1 or more."""
    # In single precision, so that a score of 0.7 falls in the same bin however it was stored.
    bins = np.digitize(scores.data.astype(np.float32), LOWER_EDGES.astype(np.float32))
    sizes, totals, right = (
        np.bincount(bins, weights, minlength=len(LOWER_EDGES) + 1)[1:]
        for weights in (None, scores.data, correct(gold, scores))
    )
    return CalibrationBins(sizes, ratio(totals, sizes), ratio(right, sizes))
