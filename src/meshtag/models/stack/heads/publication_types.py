"""Choosing each record's publication types."""

import re
from collections.abc import Sequence

import numpy as np

from meshtag.arrays import Array
from meshtag.models.stack.record_classifiers import PublicationTypeModel
from meshtag.models.stack.thresholds import Thresholds

# A protocol reads like the study that it plans, and too few are in training for a classifier to tell.
_PLAN = re.compile(
    r"\b(study|trial|review|research|analysis)\W+protocol\b"
    r"|\bprotocol (for|of) (an?|the) .*\b(study|trial|review)\b"
    r"|\b(rationale and (study )?design|design and rationale)\b|[:.–—-] (a )?protocol\W*$"
)
_STUDY = re.compile(r"Trial|Systematic Review|Meta-Analysis|^Review$")
_TRIAL_PROTOCOL = "Clinical Trial Protocol"


def choose_types(
    model: PublicationTypeModel, probabilities: Array, titles: Sequence[str], thresholds: Thresholds
) -> list[list[str]]:
    types: list[list[str]] = [[] for _ in probabilities]
    for row, column in np.argwhere(probabilities >= thresholds.publication_type).tolist():
        types[row].append(model.names[column])
    if not thresholds.protocols:
        return types
    return [
        _of_protocol(own) if own and _is_protocol(own, title) else own
        for own, title in zip(types, titles, strict=True)
    ]


def _is_protocol(types: list[str], title: str) -> bool:
    start = title[:500].lower()
    has_cue = "protocol" in start or "rationale" in start
    return _TRIAL_PROTOCOL in types or (has_cue and bool(_PLAN.search(start)))


def _of_protocol(types: list[str]) -> list[str]:
    kept = [name for name in types if not _STUDY.search(name)]
    return [_TRIAL_PROTOCOL, *kept] if any("Trial" in name for name in types) else kept
