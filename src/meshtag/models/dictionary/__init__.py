"""`dictionary`: MeSH terms found in the text, each trusted as far as it led to its heading in training."""

from meshtag.models.dictionary.model import Dictionary, DictionaryOptions

__all__ = ["Dictionary", "DictionaryOptions"]
