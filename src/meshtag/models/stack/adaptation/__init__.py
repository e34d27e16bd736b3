"""Correcting a stack's scores from a library's own records, which are called local here."""

from meshtag.models.stack.adaptation.adapter import Adapter
from meshtag.models.stack.adaptation.kernel import ScoredRecords

__all__ = ["Adapter", "ScoredRecords"]
