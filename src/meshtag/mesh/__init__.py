"""The MeSH vocabulary and its tree."""

from meshtag.mesh.concepts import Concept, Concepts
from meshtag.mesh.sources import BUNDLED_MODEL, load_vocabulary
from meshtag.mesh.vocabulary import CHECK_TAGS, Descriptor, Vocabulary

__all__ = [
    "BUNDLED_MODEL",
    "CHECK_TAGS",
    "Concept",
    "Concepts",
    "Descriptor",
    "Vocabulary",
    "load_vocabulary",
]
