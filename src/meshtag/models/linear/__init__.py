"""`linear`: a pruned one-vs-rest classifier for each descriptor, on TF-IDF of stems and pairs of stems."""

from meshtag.models.linear.model import Classifiers, Linear, LinearOptions

__all__ = ["Classifiers", "Linear", "LinearOptions"]
