"""The tables of feature groups, and the array that a reranker reads.

A group is a function that gives named features, known as `GROUP.NAME`. Each generator is a group too, under
its method's name, so no other group may have the name of a method.
Training uses all of them. A stored reranker asks for those that it was fitted on, by name, so a new
feature or group leaves stored models as they were. Never change what an existing name computes.
A candidate's first-level features must not depend on the other candidates, of which fewer may be scored.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from meshtag.arrays import Array
from meshtag.errors import MeshtagError
from meshtag.models.common.candidates import Candidates, Features
from meshtag.models.registry import METHODS
from meshtag.models.stack.base_models import BaseModels, BaseOutputs
from meshtag.models.stack.features import context, era, generators, labels, record, text
from meshtag.models.stack.features.inputs import ContextInputs, FeatureInputs
from meshtag.text import Batch

T = TypeVar("T")

FEATURE_GROUPS: dict[str, Callable[[FeatureInputs], Features]] = {
    "prior": labels.prior_features,
    "record": record.record_features,
    "text": text.text_features,
    "subjects": text.subject_features,
    "era": era.era_features,
    "period": era.period_features,
    "related": generators.related_features,
    "label_network": generators.label_network_features,
}
CONTEXT_GROUPS: dict[str, Callable[[ContextInputs], Features]] = {
    "first": context.first_reranker_features,
    "tree": context.tree_features,
    "cooccurrence": context.cooccurrence_features,
    "category": context.category_features,
    "similarity": context.similarity_features,
    "species": context.species_features,
    "others": context.label_network_features,
    "mean": context.mean_features,
}
assert not FEATURE_GROUPS.keys() & METHODS.keys(), "a feature group has the name of a method"


@dataclass(frozen=True)
class CandidateFeatures:
    candidates: Candidates
    values: Array  # records by features by candidates
    names: list[str]


def extract_features(
    batch: Batch,
    base: BaseModels,
    outputs: BaseOutputs,
    candidates: Candidates,
    names: Sequence[str] | None = None,
) -> CandidateFeatures:
    """The features with these names, or all."""
    of_generators = {name: partial(generators.generator_features, name) for name in outputs.predictions}
    inputs = FeatureInputs(batch, base, outputs, candidates)
    return _extract(FEATURE_GROUPS | of_generators, inputs, candidates, names)


def extract_context(inputs: ContextInputs, names: Sequence[str] | None = None) -> CandidateFeatures:
    """The context features with these names, or all."""
    return _extract(CONTEXT_GROUPS, inputs, inputs.finalists, names)


def _extract(
    groups: Mapping[str, Callable[[T], Features]],
    inputs: T,
    candidates: Candidates,
    names: Sequence[str] | None,
) -> CandidateFeatures:
    wanted = groups.keys() if names is None else {name.partition(".")[0] for name in names}
    features = {
        f"{group}.{name}": values
        for group, compute in groups.items()
        if group in wanted
        for name, values in compute(inputs).items()
    }
    chosen = list(features if names is None else names)
    if missing := [name for name in chosen if name not in features]:
        raise MeshtagError(f"the model needs the feature {missing[0]}, which this meshtag lacks; upgrade it")
    values = np.empty((candidates.shape[0], len(chosen), candidates.shape[1]), np.float32)
    for place, name in enumerate(chosen):
        values[:, place] = features[name]
    return CandidateFeatures(candidates, values, chosen)
