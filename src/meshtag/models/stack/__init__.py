"""`stack`: several models propose candidates, and a reranker weighs the evidence for each."""

from meshtag.models.stack.model import Stack
from meshtag.models.stack.options import StackOptions

__all__ = ["Stack", "StackOptions"]
