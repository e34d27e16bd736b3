"""Fitting an adapter, with numpy and scipy alone."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from meshtag.arrays import Array, sigmoid, values_at
from meshtag.models.stack.adaptation.adapter import Adapter
from meshtag.models.stack.adaptation.features import pair_features
from meshtag.models.stack.adaptation.gate import Gate
from meshtag.models.stack.adaptation.kernel import ScoredRecords
from meshtag.models.stack.adaptation.regression import KernelRegression
from meshtag.models.stack.base_models import BaseModels

_BATCH = 256
_PENALTY = 3.0  # draws the coefficients towards leaving the stack's scores as they are


def fit_adapter(records: ScoredRecords, labels: csr_array, base: BaseModels) -> Adapter:
    """The coefficients are learned from what the other local records say of each one."""
    regression = KernelRegression.of(records, labels)
    parts = []
    for rows in np.array_split(np.arange(len(records)), -(-len(records) // _BATCH)):
        features = pair_features(records.scores[rows], regression.leave_one_out(rows), base.priors)
        parts.append((features.values, features.logits, values_at(labels[rows], features.pairs)))
    coefficients = _logistic_regression(*map(np.concatenate, zip(*parts, strict=True)))
    return Adapter(regression, coefficients, Gate.of(records.vectors, base.classifiers.space))


def _logistic_regression(inputs: Array, offsets: Array, targets: Array) -> Array:
    def loss(weights: Array) -> tuple[float, Array]:
        logits = offsets + inputs @ weights
        value = (np.logaddexp(0, logits) - targets * logits).sum() + _PENALTY * weights @ weights / 2
        return value, (sigmoid(logits) - targets) @ inputs + _PENALTY * weights

    def hessian(weights: Array) -> Array:
        probabilities = sigmoid(offsets + inputs @ weights)
        scaled = inputs * np.sqrt(probabilities * (1 - probabilities))[:, None]
        matrix: Array = scaled.T @ scaled + _PENALTY * np.eye(len(weights))
        return matrix

    start = np.zeros(inputs.shape[1])
    weights: Array = minimize(loss, start, jac=True, hess=hessian, method="trust-exact", tol=0.5).x
    return weights
