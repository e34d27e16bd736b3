"""Automatic MeSH indexing. The names in `__all__` are the public interface; all else may change."""

from importlib import import_module
from typing import TYPE_CHECKING

from meshtag.citation import Citation, Heading, Headings
from meshtag.errors import MeshtagError

if TYPE_CHECKING:
    from meshtag.formats import read
    from meshtag.indexer import Indexer
    from meshtag.mesh.hierarchy import Mesh

__version__ = "0.1.0"
__all__ = ["Citation", "Heading", "Headings", "Indexer", "Mesh", "MeshtagError", "read"]

# Imported on first use, so that `meshtag --help` does not wait for numpy.
_LATE = {"Indexer": "meshtag.indexer", "Mesh": "meshtag.mesh.hierarchy", "read": "meshtag.formats"}


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module 'meshtag' has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)
