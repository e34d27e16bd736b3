"""`embedding`: texts and descriptors in one vector space, where words place an unseen descriptor."""

from meshtag.models.embedding.model import Embedding
from meshtag.models.embedding.options import EmbeddingOptions

__all__ = ["Embedding", "EmbeddingOptions"]
