"""Text as arrays of hashed words, so that everything after this step is vectorised."""

import re
import struct
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np
import Stemmer

from meshtag.arrays import Array
from meshtag.text.abbreviations import abbreviations
from meshtag.text.words import STOP_WORDS, american, pieces, singular

# A token's flags.
STOP = 1
NUMBER = 2
CAPITALS = 4  # written in capitals, as an acronym is
BREAK = 8  # punctuation that no phrase crosses, or the end of a field
EXPANDED = 16  # part of the long form that stands in for an abbreviation
CONTINUED = 32  # not the first part of its run of letters and digits
PLURAL = 64

_CHUNK = re.compile(r"[^\W_]{1,64}|[.,;:?!](?=\s)")
_TOKEN = struct.Struct("<III")  # word, stem, flags
_BREAK = _TOKEN.pack(1, 1, BREAK)
# Porter's algorithm is frozen, so stored hashes stay valid in every release of the stemmer.
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("porter", 0), threading.Lock()


class _Encodings(dict[str, bytes]):
    """The tokens of each chunk met so far. A plain look-up is three times as fast as `lru_cache`'s."""

    CAPACITY = 120_000

    def __missing__(self, chunk: str) -> bytes:
        if len(self) > self.CAPACITY:
            self.clear()
        flags = CAPITALS if len(chunk) > 1 and chunk.removesuffix("s").isupper() else 0
        encoded = b"" if chunk[0].isalnum() else _BREAK
        for piece in pieces(chunk):
            word, stem, own = _hashes(piece)
            encoded += _TOKEN.pack(word, stem, own | flags | (CONTINUED if encoded else 0))
        self[chunk] = encoded
        return encoded


_encode = _Encodings().__getitem__


def _hashes(piece: str) -> tuple[int, int, int]:
    one = singular(piece)
    word = american(one)
    with _STEMMER_LOCK:
        stem = _STEMMER.stemWord(word)
    flags = STOP * (piece in STOP_WORDS) | NUMBER * piece.isdigit() | PLURAL * (one != piece)
    return crc32(word.encode()), crc32(stem.encode()), flags


def word_hash(word: str) -> int:
    """What `Tokens.word` holds for a word in lower case."""
    return _hashes(word)[0]


def _long_forms(text: str) -> dict[str, bytes]:
    """The tokens that replace each abbreviation that the text defines."""
    replacements = {}
    for short, long in abbreviations(text).items():
        tokens = _TOKEN.iter_unpack(b"".join(map(_encode, _CHUNK.findall(long))))
        encoded = b"".join([_TOKEN.pack(word, stem, flags | EXPANDED) for word, stem, flags in tokens])
        replacements[short] = replacements[short + "s"] = encoded
    return replacements


def _encode_field(text: str, long_forms: dict[str, bytes]) -> list[bytes]:
    """The tokens of each chunk of a title or abstract, and a closing break."""
    chunks = _CHUNK.findall(text)
    if text.isupper() and len(chunks) > 2:  # capitals throughout mark no acronym
        chunks = [chunk.lower() for chunk in chunks]
    encoded = list(map(_encode, chunks))
    if long_forms:
        # The first use stays as written: it is the definition, or a title's.
        firsts = [chunks.index(short) for short in long_forms.keys() & chunks]
        encoded = list(map(long_forms.get, chunks, encoded))
        for first in firsts:
            encoded[first] = _encode(chunks[first])
    encoded.append(_BREAK)
    return encoded


def _encode_record(title: str, abstract: str) -> tuple[list[bytes], list[bytes]]:
    long_forms = _long_forms(f"{title}. {abstract}")
    return _encode_field(title, long_forms), _encode_field(abstract, long_forms)


@dataclass(frozen=True)
class Tokens:
    """The tokens of several records, end to end. `bounds` has the start of each title and abstract."""

    table: Array  # (tokens, 3) uint32
    bounds: Array  # (2 * records + 1,)

    @classmethod
    def of_records(cls, titles: Sequence[str], abstracts: Sequence[str]) -> Self:
        records = map(_encode_record, titles, abstracts)
        return cls._of_fields([b"".join(field) for record in records for field in record])

    @classmethod
    def of_terms(cls, terms: Iterable[str]) -> Self:
        """Each term as the title of a record, without breaks."""
        chunks = (filter(str.isalnum, _CHUNK.findall(term)) for term in terms)
        return cls._of_fields([field for term in chunks for field in (b"".join(map(_encode, term)), b"")])

    @classmethod
    def _of_fields(cls, fields: list[bytes]) -> Self:
        table = np.frombuffer(b"".join(fields), "<u4").reshape(-1, 3)
        return cls(table, np.cumsum([0, *map(len, fields)]) // _TOKEN.size)

    def __len__(self) -> int:
        return len(self.bounds) // 2

    def of_row(self, row: int) -> Self:
        bounds = self.bounds[2 * row : 2 * row + 3]
        return type(self)(self.table[bounds[0] : bounds[2]], bounds - bounds[0])

    @property
    def word(self) -> Array:
        return self.table[:, 0]

    @property
    def stem(self) -> Array:
        return self.table[:, 1]

    @cached_property
    def flags(self) -> Array:
        return self.table[:, 2].astype(np.uint8)

    @cached_property
    def row(self) -> Array:
        """Each token's record."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.bounds[::2]))

    @cached_property
    def in_title(self) -> Array:
        return np.repeat(np.arange(2 * len(self)) % 2 == 0, np.diff(self.bounds))

    @cached_property
    def content(self) -> Array:
        """The places of all tokens but stop words. An acronym (WHO, NO) is no stop word."""
        return np.flatnonzero(self.flags & (STOP | CAPITALS) != STOP)

    def ends_phrase(self, places: Array) -> Array:
        """Whether a stop word or a break stands at each place."""
        ends: Array = self.flags[places] & (STOP | BREAK) != 0
        return ends


def token_places(title: str, abstract: str) -> list[tuple[str, int, int]]:
    """The field, start and end of the text behind each of a record's tokens."""
    places = []
    fields = zip(("title", "abstract"), (title, abstract), _encode_record(title, abstract), strict=True)
    for field, text, encoded in fields:
        spans = [*(chunk.span() for chunk in _CHUNK.finditer(text)), (len(text), len(text))]
        for span, tokens in zip(spans, encoded, strict=True):
            places += [(field, *span)] * (len(tokens) // _TOKEN.size)
    return places
