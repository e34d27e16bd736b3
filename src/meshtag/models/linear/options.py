"""The options of one-vs-rest classifiers."""

from dataclasses import dataclass

from meshtag.models.options import Count, Positive, Whole


@dataclass(frozen=True)
class LinearOptions:
    cost: Positive = 2.0
    features: Count = 200_000
    weights: Count = 1_500_000
    memory_gb: Positive = 8.0
    seed: Whole = 0
