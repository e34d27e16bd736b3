"""Words, features and term matching."""

from meshtag.text.batch import Batch
from meshtag.text.words import words

__all__ = ["Batch", "words"]
