"""`embedding`: texts and descriptors as vectors in one space, which places unseen descriptors by their words."""

from meshtag.models.embedding.model import Embedding, EmbeddingOptions

__all__ = ["Embedding", "EmbeddingOptions"]
