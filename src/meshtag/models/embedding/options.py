"""What training and prediction must agree on."""

from dataclasses import dataclass

from meshtag.models.options import Count, Even, Positive, Whole

SHARPNESS = 14.0  # a descriptor's logit is this times its cosine, plus its bias


@dataclass(frozen=True)
class EmbeddingOptions:
    dimensions: Even = 128
    features: Count = 48_000
    proposed: Count = 8000
    epochs: Count = 3
    learning_rate: Positive = 0.8
    records: Count = 500_000
    seed: Whole = 0
