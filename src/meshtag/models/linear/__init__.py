"""`linear`: a pruned one-vs-rest classifier for each descriptor, on TF-IDF of stems and pairs of stems."""

from meshtag.models.linear.classifiers import Classifiers
from meshtag.models.linear.model import Linear
from meshtag.models.linear.options import LinearOptions

__all__ = ["Classifiers", "Linear", "LinearOptions"]
