"""Finding the vocabulary that a `--mesh` path names."""

from functools import cache
from pathlib import Path

import numpy as np

from meshtag.mesh.vocabulary import FILE_NAME, Vocabulary
from meshtag.progress import SILENT, Progress

BUNDLED_MODEL = Path(__file__).parent.parent / "data" / "model"

# MeSH deletes a few descriptors a year, and grows by about 1%. A file that lacks more is a part, or very old.
_NOTABLE_LOSS = 0.1


def load_vocabulary(
    path: Path | None = None, *, base: Vocabulary | None = None, progress: Progress = SILENT
) -> Vocabulary:
    """The vocabulary of a model folder (by default the bundled one), a MeSH file or a folder of them.

    `base` is the vocabulary that the result is to replace. It supplies what a tree file or a table of
    changes does not say; without it, the bundled one does. A `base` also lends its supplementary concepts to
    a result that has none. Warnings go to `progress`.
    """
    path = path or BUNDLED_MODEL
    if path == BUNDLED_MODEL or (path / FILE_NAME).exists():
        vocabulary = Vocabulary.load(path / FILE_NAME)
    else:
        from meshtag.mesh.assembly import complete, read_release

        known = cache(load_vocabulary) if base is None else lambda: base
        vocabulary = complete(read_release(path, known), path, known, progress)
    if base is not None:
        if not len(vocabulary.supplementary):
            vocabulary.supplementary = base.supplementary
        lost = len(base.numbers.keys() - vocabulary.numbers.keys())
        if lost > _NOTABLE_LOSS * len(base):
            progress.note(
                f"warning: {path}: lacks {lost:,} of the model's {len(base):,} descriptors, which will "
                "never be suggested; is it only a part of MeSH?"
            )
        had = base.supplementary.codes
        lost = len(np.setdiff1d(had, vocabulary.supplementary.codes, assume_unique=True))
        if lost > _NOTABLE_LOSS * len(had):
            progress.note(
                f"warning: {path}: lacks {lost:,} of the model's {len(had):,} supplementary concepts, which "
                "will never be suggested; its concepts replace the model's, and are not added to them"
            )
    return vocabulary
