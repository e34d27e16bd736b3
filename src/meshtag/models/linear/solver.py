"""One-vs-rest squared-hinge classifiers by dual coordinate descent (Hsieh et al. 2008), compiled by numba.

A label is fitted on its positive records and on the negatives that its current weights score highest, which
an inverted index finds. So its cost follows its own frequency and hardly the size of the corpus.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from meshtag.arrays import Array

F = TypeVar("F", bound=Callable[..., Any])
Sparse = tuple[Array, Array, Array]  # indptr, indices, data

ROUNDS = 3
MOST_POSITIVES = 40_000
TOLERANCE = 0.05
_BIAS = 0.1  # the squared value of the constant feature


def _compiled(function: F) -> F:
    return cast(F, numba.njit(nogil=True, fastmath=True, error_model="numpy")(function))


@_compiled
def _dot(rows: Sparse, row: int, weights: Array) -> Any:
    indptr, indices, data = rows
    total = np.float32(0)
    for k in range(indptr[row], indptr[row + 1]):
        total += weights[indices[k]] * data[k]
    return total


@_compiled
def _add(rows: Sparse, row: int, factor: Any, weights: Array) -> None:
    indptr, indices, data = rows
    for k in range(indptr[row], indptr[row + 1]):
        weights[indices[k]] += factor * data[k]


@_compiled
def _descend(
    rows: Sparse,
    active: Array,
    sign: Array,
    alpha: Array,
    costs: Array,
    weights: Array,
    bias: float,
    passes: int,
) -> float:
    """Improve `alpha` and `weights` on the active records, and return the new bias."""
    order = active.copy()
    count = len(order)
    for _ in range(passes):
        worst, kept = 0.0, 0
        for n in range(count):
            other = np.random.randint(n, count)
            row = order[other]
            order[other] = order[n]
            softness = 0.5 / costs[row]
            gradient = sign[row] * (_dot(rows, row, weights) + bias) - 1 + softness * alpha[row]
            if alpha[row] > 0 or gradient < 0:
                step = max(-alpha[row], -gradient / (1 + _BIAS + softness))
                alpha[row] += step
                _add(rows, row, np.float32(step * sign[row]), weights)
                bias += _BIAS * step * sign[row]
                worst = max(worst, abs(gradient))
            if alpha[row] > 0 or gradient < 0.1:  # the others are safe for this round
                order[kept] = row
                kept += 1
        count = kept
        if worst < TOLERANCE:
            break
    return bias


@_compiled
def _largest(values: Array, count: int) -> Array:
    """The places of about `count` of the largest positive values, by one pass over a histogram."""
    scale = 1023 / max(values.max(), 1e-9) if len(values) else 0.0
    histogram = np.zeros(1024, np.int64)
    for value in values:
        if value > 0:
            histogram[int(value * scale)] += 1
    level, above = 1023, 0
    while level > 0 and above + histogram[level] < count:
        above += histogram[level]
        level -= 1
    places = np.empty(count, np.int64)
    found, spare = 0, count - above
    for place in range(len(values)):
        if values[place] > 0:
            own = int(values[place] * scale)
            if own > level or (own == level and spare > 0):
                spare -= own == level
                places[found] = place
                found += 1
    return places[:found]


@_compiled
def _features_of(rows: Sparse, records: Array, seen: Array) -> Array:
    indptr, indices, _ = rows
    found = np.empty(len(seen), np.uint32)
    count = 0
    for row in records:
        for k in range(indptr[row], indptr[row + 1]):
            found[count] = indices[k]
            count += seen[indices[k]] == 0
            seen[indices[k]] = 1
    for n in range(count):
        seen[found[n]] = 0
    return found[:count]


@_compiled
def _hard_negatives(
    columns: Sparse, features: Array, weights: Array, sign: Array, votes: Array, count: int
) -> Array:
    """Unused records that score high on the heaviest features."""
    indptr, indices, data = columns
    longest = 30 * count + 2000
    reached = np.empty(len(votes) + 1, np.uint32)
    found = 0
    for place in _largest(weights[features], 40 + count // 20):
        feature = features[place]
        start = np.int64(indptr[feature])
        for k in range(start, min(np.int64(indptr[feature + 1]), start + longest)):
            row = indices[k]
            reached[found] = row
            found += votes[row] == 0
            votes[row] += weights[feature] * data[k] + 1e-12
    scores = np.empty(found, np.float32)
    for n in range(found):
        scores[n] = votes[reached[n]] if sign[reached[n]] == 0 else 0
        votes[reached[n]] = 0
    return reached[_largest(scores, count)]


@_compiled
def fit_labels(
    rows: Sparse,
    columns: Sparse,
    positives: tuple[Array, Array],
    labels: Array,
    costs: Array,
    floor: float,
    seed: int,
) -> tuple[Array, Array, Array, Array]:
    """For each label: how many weights exceed `floor`, their features and values (end to end), and the bias.

    `rows` and `columns` are the same vectors, of length 1 at most, by record and by feature, with unsigned
    indices. `positives` lists each label's records. A label's result depends on nothing but these, its
    number and `seed`.
    """
    records, width = len(rows[0]) - 1, len(columns[0]) - 1
    weights, seen = np.zeros(width, np.float32), np.zeros(width + 1, np.uint8)
    alpha, votes = np.zeros(records, np.float32), np.zeros(records, np.float32)
    sign, active = np.zeros(records, np.float32), np.empty(records, np.uint32)
    lengths, biases = np.zeros(len(labels), np.int64), np.zeros(len(labels), np.float32)
    all_features, all_values = np.empty(0, np.uint32), np.empty(0, np.float32)
    for n in range(len(labels)):
        np.random.seed(seed + labels[n])
        own = positives[1][positives[0][labels[n]] : positives[0][labels[n] + 1]]
        if not len(own):
            continue
        share = min(1.0, MOST_POSITIVES / len(own))
        used = 0
        for row in own:
            sign[row] = 1
            if np.random.random() < share:
                active[used] = row
                used += 1
                _add(rows, row, np.float32(1), weights)
        wanted = 25 + used
        features = _features_of(rows, active[:used], seen)
        bias = -1.0
        frequent = 25 * len(own) > records
        for turn in range(1 if frequent else ROUNDS):
            if frequent:
                negatives = np.nonzero(np.random.random(records) < share)[0].astype(np.uint32)
            else:
                negatives = _hard_negatives(columns, features, weights, sign, votes, 2 * wanted)
            for k in range(len(negatives) + (0 if frequent else wanted // 2)):
                row = negatives[k] if k < len(negatives) else np.uint32(np.random.randint(records))
                if sign[row] == 0:
                    sign[row] = -1
                    active[used] = row
                    used += 1
            if turn == 0:  # so far the weights were the positives' sum, to find the first negatives
                for feature in features:
                    weights[feature] = 0
            passes = 8 if frequent else 4 if turn == ROUNDS - 1 else 2
            bias = _descend(rows, active[:used], sign, alpha, costs, weights, bias, passes)
        features = _features_of(rows, active[:used], seen)
        total = lengths.sum()
        if total + len(features) > len(all_features):
            all_features = np.concatenate((all_features, np.empty(total + len(features), np.uint32)))
            all_values = np.concatenate((all_values, np.empty(total + len(features), np.float32)))
        for feature in features:
            if abs(weights[feature]) > floor:
                all_features[total + lengths[n]], all_values[total + lengths[n]] = feature, weights[feature]
                lengths[n] += 1
            weights[feature] = 0
        biases[n] = bias
        for row in own:
            sign[row] = 0
        for row in active[:used]:
            sign[row] = alpha[row] = 0
    return lengths, all_features[: lengths.sum()].copy(), all_values[: lengths.sum()].copy(), biases
