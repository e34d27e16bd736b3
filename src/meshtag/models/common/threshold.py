"""Choosing the one threshold at which suggestions are cut."""

import numpy as np

from meshtag.arrays import Array


def best_threshold(scores: Array, correct: Array, wanted: int) -> tuple[float, float]:
    """The threshold with the highest micro-F, and that F. `wanted` counts the true labels, scored or not."""
    if not correct.any():
        return 0.5, 0.0
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order].astype(np.float64)
    f1 = 2 * np.cumsum(correct[order]) / (np.arange(1, len(order) + 1) + wanted)
    following = np.append(ranked[1:], 0.0)
    best = int(np.argmax(np.where(ranked > following, f1, 0)))  # a cut cannot fall between equal scores
    return float((ranked[best] + following[best]) / 2), float(f1[best])
