"""From a model's scores to headings."""

from meshtag.indexer.indexer import Indexer

__all__ = ["Indexer"]
