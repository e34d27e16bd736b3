"""The table of methods. Any of them can also be a member of the stack, where it generates candidates.

The easiest new one is a subclass of `ScoringModel` in `base.py`. Each is imported only when used, so that
indexing never loads torch needlessly.
"""

from importlib import import_module

from meshtag.errors import needs_extra, unknown
from meshtag.models.base import Model

METHODS = {
    "ariadne": "meshtag.models.ariadne:Ariadne",
    "dictionary": "meshtag.models.dictionary:Dictionary",
    "frequency": "meshtag.models.frequency:Frequency",
    "hgcn4mesh": "meshtag.neural.hgcn4mesh:Hgcn4Mesh",
    "hxml-cnn": "meshtag.neural.hxml_cnn:HxmlCnn",
    "journal": "meshtag.models.journal:JournalModel",
    "linear": "meshtag.models.linear:Linear",
    "neighbours": "meshtag.models.neighbours:Neighbours",
    "embedding": "meshtag.models.embedding:Embedding",
    "encoder": "meshtag.models.encoder:EncoderModel",
    "stack": "meshtag.models.stack:Stack",
    "supplementary": "meshtag.models.supplementary:Supplementary",
    "textcnn": "meshtag.neural.textcnn:TextCnn",
    "xml-cnn": "meshtag.neural.xml_cnn:XmlCnn",
}


def method_class(name: str) -> type[Model]:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    module, _, attribute = METHODS[name].partition(":")
    with needs_extra("neural"):
        found: type[Model] = getattr(import_module(module), attribute)
    return found
