"""What training and prediction must agree on."""

from dataclasses import dataclass

from meshtag.models.options import Count, Even, Whole
from meshtag.text.encoder import MINILM, EncoderSource

SHARPNESS = 20.0


@dataclass(frozen=True)
class EncoderOptions:
    model: str = MINILM.name
    file: str | None = None
    revision: str | None = None
    length: Count = 160
    condensed: bool = False  # read each content word once, so that fewer tokens hold as much of a text
    dimensions: Even = 128
    records: Count = 18_000
    voters: Count = 32
    epochs: Count = 8
    seed: Whole = 0

    def source(self) -> EncoderSource:
        if self.model == MINILM.name and self.file is None and self.revision is None:
            return MINILM
        return EncoderSource(self.model, self.file or "onnx/model.onnx", self.revision)
