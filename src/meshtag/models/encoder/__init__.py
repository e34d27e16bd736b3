"""`encoder`: a pretrained sentence encoder compares the text with descriptors and with training citations.

The encoder itself is not changed. Training fits two linear maps, for texts and for definitions, into one
small space in which a citation lies near its headings.
"""

from meshtag.models.encoder.model import EncoderModel
from meshtag.models.encoder.options import EncoderOptions

__all__ = ["EncoderModel", "EncoderOptions"]
