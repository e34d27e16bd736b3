"""`supplementary`: supplementary concepts found in the text, and the descriptors that they map to."""

from meshtag.models.supplementary.model import Supplementary, SupplementaryOptions

__all__ = ["Supplementary", "SupplementaryOptions"]
