"""MARC-8, the character set of older records. pymarc has its tables, and is loaded for the first accent."""

import re
import unicodedata
from functools import cache

_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{4,5});")  # MARC 21's way to keep a character that MARC-8 lacks
_ANSEL = 0x45


def decode(data: bytes) -> str:
    """A field's text. Each subfield starts in the default character sets again."""
    if data.isascii() and b"\x1b" not in data:
        text = data.decode()
    else:
        from pymarc import marc8_to_unicode

        head, *parts = data.split(b"\x1f")
        subfields = (part[:1].decode("latin-1") + marc8_to_unicode(part[1:], True) for part in parts)
        text = "\x1f".join([marc8_to_unicode(head, True), *subfields])
    return _REFERENCE.sub(_character, text) if "&#x" in text else text


def _character(reference: re.Match[str]) -> str:
    character = chr(int(reference[1], 16))
    return character if character.isprintable() else reference[0]


@cache
def _codes() -> dict[str, int]:
    from pymarc.marc8_mapping import CODESETS

    return {chr(point): code for code, (point, _) in CODESETS[_ANSEL].items()}


def encode(text: str) -> bytes:
    """For the fields that we add, which are in Latin script. An accent goes before its letter."""
    if text.isascii():
        return text.encode()
    codes, data = _codes(), bytearray()
    for character in unicodedata.normalize("NFC", text):
        parts = character if character in codes else unicodedata.normalize("NFD", character)
        if all(part.isascii() or part in codes for part in parts):
            data += bytes(codes.get(part, ord(part)) for part in parts[1:] + parts[0])
        else:
            data += f"&#x{ord(character):04X};".encode()
    return bytes(data)
