"""Choosing each record's publication types."""

import numpy as np

from meshtag.arrays import Array
from meshtag.models.stack.record_classifiers import PublicationTypeModel
from meshtag.models.stack.thresholds import Thresholds


def choose_types(
    model: PublicationTypeModel, probabilities: Array, thresholds: Thresholds
) -> list[list[str]]:
    types: list[list[str]] = [[] for _ in probabilities]
    for row, column in np.argwhere(probabilities >= thresholds.publication_type).tolist():
        types[row].append(model.names[column])
    return types
