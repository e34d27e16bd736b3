"""What a group of features is computed from."""

from collections.abc import Mapping
from dataclasses import dataclass

from meshtag.arrays import Array
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseModels, BaseOutputs
from meshtag.text import Batch


@dataclass(frozen=True)
class FeatureInputs:
    """For the features that both rerankers get."""

    batch: Batch
    base: BaseModels
    outputs: BaseOutputs
    candidates: Candidates


@dataclass(frozen=True)
class ContextInputs:
    """For the features that only the second reranker gets. The finalists stand in falling order of logit."""

    base: BaseModels
    finalists: Candidates
    logits: Array  # the first reranker's
    probabilities: Array  # the same, and 0 for padding
    features: Mapping[str, Array]  # the finalists' features from the first level, by name
