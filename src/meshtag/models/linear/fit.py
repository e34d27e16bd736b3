"""Fitting and pruning the weights of many labels."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from meshtag.arrays import Array, padded, row_of_entries
from meshtag.models.base import Task
from meshtag.models.common.quantised_matrix import QuantisedMatrix
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.linear.classifiers import NEVER, Classifiers
from meshtag.models.linear.options import LinearOptions
from meshtag.models.linear.solver import Sparse, fit_labels
from meshtag.text.features import FeatureSpace
from meshtag.threads import map_in_order

_Fitted = tuple[csr_array, Array]  # weights, labels by features, and biases

_FLOOR = 0.02  # the solver drops smaller weights at once
_EMPHASIS = 1.75  # a record's cost is its weight to this power
_RARE = 7  # the inverse document frequency beyond which a feature is worth no more
_SHARD = 128  # labels in one call of the solver
_BYTES_A_RECORD = 5000  # its vector by row and by column, and the copies made while building them


def fit_classifiers(
    task: Task,
    corpus: TokenizedCorpus,
    space: FeatureSpace,
    labels_of: Callable[[TokenizedCorpus], csr_array],
    options: LinearOptions,
    description: str,
    *,
    favour_rare: bool = True,
) -> Classifiers:
    """Fit a classifier for each column of `labels_of(corpus)`.

    A corpus too large for the memory budget is fitted in parts. A label then gets the mean of its classifiers
    from the parts in which it occurs. `favour_rare` prunes the weights of common words first: each changes
    little, and with thousands of labels they would take most of the time of indexing.
    """
    parts = corpus.parts(max(1, int(options.memory_gb * 1e9 / _BYTES_A_RECORD)))
    idf = padded(space.idf, max(len(space), 1)) / np.float32(space.IDF_STEPS)
    worth = np.minimum(idf, _RARE) if favour_rare else np.ones_like(idf)
    weights, biases, fits, mean = 0, np.zeros(1), np.zeros(1), np.zeros(1)
    for part in parts:
        vectors, labels = part.vectors(space), labels_of(part)
        mean = vectors.sum(axis=0, dtype=np.float64) / len(part)
        present = labels.sum(axis=0) > 0
        costs = (part.weights[part.chosen] ** _EMPHASIS * options.cost).astype(np.float32)
        blocks: list[csr_array] = []
        own = np.zeros(0)
        with task.progress.task(description, labels.shape[1]) as advance:
            for block, block_biases in _solved(vectors, labels, costs, options.seed, task):
                blocks.append(block)
                own = np.append(own, block_biases)
                if sum(block.nnz for block in blocks) > 4 * options.weights:
                    blocks = [_prune(vstack(blocks, format="csr"), own, mean, worth, options.weights)]
                advance(len(block_biases))
        weights = vstack(blocks, format="csr") + weights
        biases, fits = biases + own * present, fits + present
    shares = 1 / np.maximum(fits, 1)
    biases = np.where(fits > 0, biases * shares, NEVER)
    pruned = _prune((diags_array(shares) @ weights).tocsr(), biases, mean, worth, options.weights)
    return Classifiers(QuantisedMatrix.of(pruned.T.tocsr()), biases.astype(np.float16).astype(np.float32))


def fit_matrix(
    task: Task, vectors: csr_array, labels: csr_array, weights: Array, options: LinearOptions
) -> Classifiers:
    """The same for examples that are in memory, with a weight for each."""
    costs = (weights**_EMPHASIS * options.cost).astype(np.float32)
    blocks, of_blocks = zip(*_solved(vectors, labels, costs, options.seed, task), strict=True)
    biases = np.where(labels.sum(axis=0) > 0, np.concatenate(of_blocks), NEVER)
    mean = vectors.sum(axis=0, dtype=np.float64) / vectors.shape[0]
    pruned = _prune(vstack(blocks, format="csr"), biases, mean, np.ones(len(mean)), options.weights)
    return Classifiers(QuantisedMatrix.of(pruned.T.tocsr()), biases.astype(np.float16).astype(np.float32))


def _prune(weights: csr_array, biases: Array, mean: Array, worth: Array, count: int) -> csr_array:
    """Keep `count` weights, and add to `biases` what the others gave to the mean record.

    A weight counts by its size times its feature's `worth`.
    """
    if weights.nnz > count:
        sizes = np.abs(weights.data) * worth[weights.indices]
        dropped = sizes < np.partition(sizes, -count)[-count]
        effects = weights.data[dropped] * mean[weights.indices[dropped]]
        biases += np.bincount(row_of_entries(weights)[dropped], effects, len(biases))
        weights.data[dropped] = 0
        weights.eliminate_zeros()
    return weights.copy()


def _unsigned(matrix: csr_array) -> Sparse:
    """Unsigned indices spare the compiled loops a check for negative ones."""
    indices = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.uint64), indices, matrix.data


def _solved(vectors: csr_array, labels: csr_array, costs: Array, seed: int, task: Task) -> Iterator[_Fitted]:
    """One shard of labels after another, from the task's cluster or from threads."""
    problem = _unsigned(vectors), _unsigned(vectors.T.tocsr()), _unsigned(labels.T.tocsr()), costs, seed
    shards = np.array_split(np.arange(labels.shape[1]), -(-labels.shape[1] // _SHARD))
    if task.map_shards:
        return task.map_shards(_solve, shards, problem)
    return map_in_order(partial(_solve, problem=problem), shards, task.jobs, ahead=32)


def _solve(labels: Array, problem: tuple[Sparse, Sparse, Sparse, Array, int]) -> _Fitted:
    rows, columns, positives, costs, seed = problem
    lengths, features, values, biases = fit_labels(rows, columns, positives[:2], labels, costs, _FLOOR, seed)
    indptr = np.append(0, np.cumsum(lengths)).astype(np.int32)
    return csr_array((values, features.view(np.int32), indptr), (len(labels), len(columns[0]) - 1)), biases
