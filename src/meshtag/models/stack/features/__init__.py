"""The rerankers' named features. `extraction.py` has the tables of feature groups."""

from meshtag.models.stack.features.extraction import CandidateFeatures, extract_context, extract_features

__all__ = ["CandidateFeatures", "extract_context", "extract_features"]
