"""A citation with its original record as bytes, for the reviews file.

Version 2 holds what the reader parsed. Version 1 held only the raw record, which is parsed when unpacked.
"""

import re
from importlib import import_module

import msgspec
from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.errors import MeshtagError
from meshtag.formats.record import Original, sorted_subjects

PACK_VERSION = 2

# The modules whose `fields` parse the originals of version 1.
_VERSION_1_PARSERS = {
    "ris": "tagged.ris",
    "medline": "tagged.medline",
    "bibtex": "tagged.bibtex",
    "wos": "tagged.wos",
    "oclc": "tagged.oclc",
    "pubmed-xml": "xml.pubmed",
    "endnote-xml": "xml.endnote",
    "jats": "xml.jats",
    "csv": "tables.delimited",
}
_VERSION_1_TAGS = {"ris": r"\n([A-Z][A-Z0-9]{1,3})  - ", "medline": r"\n([A-Z][A-Z0-9]{1,3}) *- "}


class _Versioned(msgspec.Struct):
    version: int


class _Packed(_Versioned):
    citation: Citation
    original: Original | None


def pack(citation: Citation) -> bytes:
    """The citation with its original record, as MessagePack for storing."""
    original = replace(citation.original, place=None) if isinstance(citation.original, Original) else None
    return msgspec.msgpack.encode(_Packed(PACK_VERSION, replace(citation, original=None), original))


def _from_version_1(original: Original) -> Original:
    if pattern := _VERSION_1_TAGS.get(original.format):
        parts = re.split(pattern, f"\n{original.text}")
        original = Original(original.format, columns=tuple(parts[1::2]), cells=tuple(parts[2::2]))
    if module := _VERSION_1_PARSERS.get(original.format):
        fields = import_module(f"meshtag.formats.{module}").fields(original)
        from_nlm = original.format in ("medline", "pubmed-xml", "jats")
        return replace(original, fields=sorted_subjects(fields, from_nlm=from_nlm))
    return original


def unpack(data: bytes) -> Citation:
    """The citation that `pack` stored."""
    try:
        version = msgspec.msgpack.decode(data, type=_Versioned).version
        if version > PACK_VERSION:
            raise MeshtagError(f"a stored record has format {version}, which needs a newer meshtag")
        packed = msgspec.msgpack.decode(data, type=_Packed)
    except msgspec.DecodeError as error:
        raise MeshtagError(f"a stored record is damaged: {error}") from error
    original = _from_version_1(packed.original) if version == 1 and packed.original else packed.original
    return replace(packed.citation, original=original)
