"""`stack`: candidate generators, named features, a reranker and heads. `model.py` runs them in that order."""

from meshtag.models.stack.model import Stack
from meshtag.models.stack.options import StackOptions

__all__ = ["Stack", "StackOptions"]
