"""Finding the vocabulary that a `--mesh` path names."""

import gzip
from pathlib import Path

import msgspec

from meshtag.mesh.vocabulary import FILE_NAME, Descriptor, Extras, Vocabulary

BUNDLED_MODEL = Path(__file__).parent.parent / "data" / "model"


def load_vocabulary(path: Path | None = None) -> Vocabulary:
    """The vocabulary of a model folder (by default the bundled one) or of a folder of JSON Lines."""
    path = path or BUNDLED_MODEL
    if (path / FILE_NAME).exists():
        return Vocabulary.load(path / FILE_NAME)
    descriptors = gzip.decompress((path / "descriptors.jsonl.gz").read_bytes())
    extras = gzip.decompress((path / "extras.jsonl.gz").read_bytes())
    return Vocabulary.of(
        msgspec.json.Decoder(Descriptor).decode_lines(descriptors),
        2024,
        {extra.ui: extra for extra in msgspec.json.Decoder(Extras).decode_lines(extras)},
    )
