"""Ariadne: words, headings and documents in one space, made by random projection.

It follows the published outline of Koopman, Wang and Englebienne (2019), as Bhat (2019) describes it.
"""

from meshtag.models.ariadne.model import Ariadne
from meshtag.models.ariadne.space import Space, SpaceOptions

__all__ = ["Ariadne", "Space", "SpaceOptions"]
