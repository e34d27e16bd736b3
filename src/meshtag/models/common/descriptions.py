"""Descriptors as short texts, from which a model can learn those that no training record has."""

from meshtag.mesh import Vocabulary
from meshtag.text.terms import spellings

ENCODED_LENGTH = 40  # tokens of a definition that a sentence encoder reads


def names(vocabulary: Vocabulary) -> list[str]:
    return [next(spellings(name)) for name in vocabulary.names]


def definitions(vocabulary: Vocabulary) -> list[str]:
    """Each descriptor's name and scope note or, where it has no note, some of its entry terms."""
    texts = []
    for name, descriptor in zip(names(vocabulary), vocabulary, strict=True):
        extras = vocabulary.extras.get(descriptor.ui)
        note = (extras and extras.scope_note) or "; ".join(descriptor.entry_terms[:4])
        texts.append(f"{name}: {note}" if note else name)
    return texts
