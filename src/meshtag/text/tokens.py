"""Text as arrays of hashed words, so that everything after this step is vectorised."""

import struct
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self
from zlib import crc32

import numpy as np
import Stemmer

from meshtag.arrays import Array, batched, members_of, ranges
from meshtag.text.abbreviations import definition_places
from meshtag.text.chunk_cache import ChunkCache
from meshtag.text.chunks import END, Chunks
from meshtag.text.words import STOP_WORDS, american, pieces, singular, singular_noun

# A token's flags.
STOP = 1
NUMBER = 2
CAPITALS = 4  # written in capitals, as an acronym is
BREAK = 8  # punctuation that no phrase crosses, or the end of a field
EXPANDED = 16  # part of the long form that stands in for an abbreviation
CONTINUED = 32  # not the first part of its run of letters and digits
PLURAL = 64
CAPITALISED = 128  # begins with a capital

# The rules by which words are hashed are part of a stored model. In version 1 a word can get the hash of a
# stop word ("toes" and "to", "Wills" and "will"); version 2 keeps the two apart.
TEXT_VERSION = 2

_TOKEN = struct.Struct("<III")  # word, stem, flags
_BREAK = _TOKEN.pack(1, 1, BREAK)
# Porter's algorithm is frozen, so stored hashes stay valid in every release of the stemmer.
_STEMMER, _STEMMER_LOCK = Stemmer.Stemmer("porter", 0), threading.Lock()


_LONGEST_CHUNK = 64


def _encode(chunk: str, version: int) -> bytes:
    if chunk.islower() and chunk.isalpha() and chunk.isascii():  # most are
        return _TOKEN.pack(*_hashes(chunk[:_LONGEST_CHUNK], version))
    if not chunk[0].isalnum():
        return _BREAK
    flags = CAPITALS if len(chunk) > 1 and chunk.removesuffix("s").isupper() else 0
    flags |= CAPITALISED * chunk[0].isupper()
    encoded = b""
    for piece in pieces(chunk[:_LONGEST_CHUNK]):
        word, stem, own = _hashes(piece, version)
        encoded += _TOKEN.pack(word, stem, own | flags | (CONTINUED if encoded else 0))
    return encoded


def _hashes(piece: str, version: int) -> tuple[int, int, int]:
    if version > 1 and piece in STOP_WORDS:
        apart = crc32(f" {piece}".encode())
        return apart, apart, STOP
    if piece.isdigit():
        return crc32(piece.encode()), crc32(piece.encode()), NUMBER
    one = singular(piece) if version == 1 else singular_noun(piece)
    word = american(one)
    with _STEMMER_LOCK:
        stem = _STEMMER.stemWord(word)
    flags = STOP * (piece in STOP_WORDS) | PLURAL * (one != piece)
    return crc32(word.encode()), crc32(stem.encode()), flags


def word_hash(word: str, version: int = TEXT_VERSION) -> int:
    """What `Tokens.word` holds for a word in lower case."""
    return _hashes(word, version)[0]


_CACHES = {version: ChunkCache(partial(_encode, version=version)) for version in (1, 2)}


def _expand(text: str, chunks: Chunks, table: Array, sizes: Array) -> tuple[Array, Array]:
    """Put its long form in the place of each use of an abbreviation, in the record that defines it."""
    long, short = np.searchsorted(chunks.ends, definition_places(text, chunks.codes), "right")
    record = (np.cumsum(chunks.closes) // 2).astype(np.uint64)
    keys = chunks.bare + record * np.uint64(0xBF58476D1CE4E5B9)
    defined, first = np.unique(keys[short], return_index=True)
    replaced, definition = members_of(defined, keys)
    is_use = ~np.isin(replaced, short, kind="table")
    starts, replaced, definition = np.cumsum(sizes) - sizes, replaced[is_use], first[definition[is_use]]
    long_starts, long_ends = starts[long[definition]], starts[short[definition]]
    starts[replaced], sizes[replaced] = long_starts, long_ends - long_starts
    expanded = table.take(ranges(starts, sizes), axis=0)
    expanded[ranges((np.cumsum(sizes) - sizes)[replaced], sizes[replaced]), 2] |= EXPANDED
    return expanded, sizes


@dataclass(frozen=True)
class Tokens:
    """The tokens of several records, end to end. `bounds` has the start of each title and abstract."""

    table: Array  # (tokens, 3) uint32
    bounds: Array  # (2 * records + 1,)
    spans: Array | None = None  # (2, tokens): where each token's chunk starts and ends in its field

    @classmethod
    def of_records(cls, titles: Sequence[str], abstracts: Sequence[str], version: int = TEXT_VERSION) -> Self:
        fields = [
            field.replace(END, " ") for record in zip(titles, abstracts, strict=True) for field in record
        ]
        if not fields:
            return cls(np.zeros((0, 3), np.uint32), np.zeros(1, np.int64))
        text = END.join(fields) + END
        chunks = Chunks.of(text)
        table, sizes = _expand(text, chunks, *_CACHES[version].look_up(text, chunks))
        bounds = np.append(0, np.cumsum(sizes)[chunks.closes])
        for number, field in enumerate(fields):
            if field.isupper() and field.count(" ") > 1:  # capitals throughout mark no acronym
                table[bounds[number] : bounds[number + 1], 2] &= ~np.uint32(CAPITALS)
        origins = np.append(0, chunks.ends[chunks.closes])[np.cumsum(chunks.closes) - chunks.closes]
        return cls(table, bounds, np.repeat([chunks.starts - origins, chunks.ends - origins], sizes, axis=1))

    @classmethod
    def of_terms(cls, terms: Iterable[str], version: int = TEXT_VERSION) -> Self:
        """Each term as the title of a record, without breaks, and with its capitals and abbreviations."""
        tables, sizes = [np.zeros((0, 3), np.uint32)], [np.zeros(1, np.int64)]
        for group in batched(terms, 20_000):
            text = "".join(term.replace(END, " ") + END + END for term in group)
            chunks = Chunks.of(text)
            table, lengths = _CACHES[version].look_up(text, chunks)
            kept = table[:, 2] & BREAK == 0
            tables.append(table[kept])
            sizes.append(np.diff(np.cumsum(kept)[np.cumsum(lengths)[chunks.closes] - 1], prepend=0))
        return cls(np.concatenate(tables), np.cumsum(np.concatenate(sizes)))

    def __len__(self) -> int:
        return len(self.bounds) // 2

    def of_row(self, row: int) -> Self:
        bounds = self.bounds[2 * row : 2 * row + 3]
        return type(self)(self.table[bounds[0] : bounds[2]], bounds - bounds[0])

    def with_rows(self, rows: Sequence[int], others: Self) -> Self:
        """With the records of `others` in the place of these rows."""
        assert self.spans is not None and others.spans is not None
        starts = np.append(self.bounds[:-1], len(self.table) + others.bounds[:-1]).reshape(-1, 2)
        sizes = np.append(np.diff(self.bounds), np.diff(others.bounds)).reshape(-1, 2)
        chosen = np.arange(len(self))
        chosen[list(rows)] = len(self) + np.arange(len(others))
        places = ranges(starts[chosen].ravel(), sizes[chosen].ravel())
        return type(self)(
            np.concatenate([self.table, others.table]).take(places, axis=0),
            np.append(0, np.cumsum(sizes[chosen])),
            np.concatenate([self.spans, others.spans], axis=1).take(places, axis=1),
        )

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
