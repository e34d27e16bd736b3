"""`dictionary`: MeSH terms found in the text, each scored by its precision in training."""

from meshtag.models.dictionary.model import Dictionary, DictionaryOptions

__all__ = ["Dictionary", "DictionaryOptions"]
