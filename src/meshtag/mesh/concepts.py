"""Supplementary concepts: the substances, rare diseases and organisms that have no descriptor of their own.

There are ten times as many as descriptors, and indexing names only a few. So the table stays in its stored
form: numbers in arrays, and text in small compressed blocks that are unpacked when they are asked for.
"""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, batched, find_sorted
from meshtag.errors import InputError
from meshtag.mesh.names import code_in, fold

FORMAT_VERSION = 1
CONCEPT_UI = re.compile(r"C[0-9]{6}([0-9]{3})?")
CLASSES = {1: "chemical", 2: "protocol", 3: "disease", 4: "organism", 5: "population", 6: "anatomy"}
TELLING = 6  # letters in a synonym that is unlikely to mean something else as well

_BLOCK = 256  # concepts whose terms are compressed together
_PART = 4096  # bytes
_NINE_DIGITS = 10**9  # added to the number of a long UI, so that C000000123 differs from C000123


class Concept(msgspec.Struct, frozen=True, gc=False):
    """`terms` leaves out the name. `mapped_to` holds descriptors' UIs. The class is a key of `CLASSES`."""

    ui: str
    name: str
    terms: tuple[str, ...] = ()
    mapped_to: tuple[str, ...] = ()
    concept_class: int | None = None


class _Version(msgspec.Struct):
    format_version: int


class _Stored(msgspec.Struct):
    """In the order of the UIs' codes. A block has a line for each concept: name and terms, between tabs."""

    format_version: int
    code_steps: bytes
    name_hashes: bytes
    classes: bytes
    mapped_counts: bytes
    mapped: bytes  # places in `descriptors`
    descriptors: list[str]
    blocks: list[memoryview]


def _pack(numbers: Iterable[int]) -> bytes:
    """32-bit numbers, with their like bytes together, which compresses better."""
    return zlib.compress(np.fromiter(numbers, "<u4").view(np.uint8).reshape(-1, 4).T.tobytes())


def _unpack(packed: bytes) -> Array:
    planes = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(4, -1)
    return np.stack(list(planes), axis=1).view("<u4").ravel()


def _code(ui: str) -> int:
    return int(ui[1:]) + (_NINE_DIGITS if len(ui) == 10 else 0)


def _hash(name: str) -> int:
    return zlib.crc32(fold(name).encode(errors="replace")) & 0xFFFFF


def _line(concept: Concept) -> str:
    return "\t".join([" ".join(term.split()) for term in (concept.name, *concept.terms)])


class Concepts:
    """A sequence of supplementary concepts, numbered from 0 by UI. Several threads may share it."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._stored = msgspec.msgpack.decode(content, type=_Stored)
        self._block = lru_cache(64)(self._lines)
        self._name = lru_cache(16384)(self._read_name)

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (self.content,)

    @classmethod
    def of(cls, concepts: Iterable[Concept] = ()) -> Self:
        listed = sorted(concepts, key=lambda concept: _code(concept.ui))
        descriptors = sorted({ui for concept in listed for ui in concept.mapped_to})
        places = {ui: place for place, ui in enumerate(descriptors)}
        stored = _Stored(
            format_version=FORMAT_VERSION,
            code_steps=_pack(np.diff([_code(concept.ui) for concept in listed], prepend=0)),
            name_hashes=_pack(_hash(concept.name) for concept in listed),
            classes=_pack(concept.concept_class or 0 for concept in listed),
            mapped_counts=_pack(len(concept.mapped_to) for concept in listed),
            mapped=_pack(places[ui] for concept in listed for ui in concept.mapped_to),
            descriptors=descriptors,
            blocks=[
                memoryview(zlib.compress("\n".join(block).encode()))
                for block in batched(map(_line, listed), _BLOCK)
            ],
        )
        return cls(msgspec.msgpack.encode(stored))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a file that holds a table's `content`."""
        try:
            content = path.read_bytes()
            version = msgspec.msgpack.decode(content, type=_Version).format_version
            if version > FORMAT_VERSION:
                raise InputError(path, f"supplementary concepts in format {version} need a newer meshtag")
            return cls(content)
        except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(path, f"not a readable table of supplementary concepts: {cause}") from error

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, number: int) -> Concept:
        ui, (name, *terms) = self.ui(number), self._texts(number)
        return Concept(ui, name, tuple(terms), self.mapped_to(number), self.concept_class(number))

    def __iter__(self) -> Iterator[Concept]:
        return map(self.__getitem__, range(len(self)))

    def ui(self, number: int) -> str:
        code = int(self.codes[number])
        return f"C{code:06}" if code < _NINE_DIGITS else f"C{code - _NINE_DIGITS:09}"

    def name(self, number: int) -> str:
        return self._name(int(number))

    def terms(self, number: int) -> tuple[str, ...]:
        """The concept's synonyms."""
        return tuple(self._texts(number)[1:])

    def mapped_to(self, number: int) -> tuple[str, ...]:
        """The UIs of the descriptors that stand for the concept."""
        starts, places = self._mapped
        return tuple(self._stored.descriptors[place] for place in places[starts[number] : starts[number + 1]])

    def concept_class(self, number: int) -> int | None:
        return int(self._classes[number]) or None

    def number(self, ui: str) -> int | None:
        """The concept with this UI or URI, in any letter case."""
        if not CONCEPT_UI.fullmatch(ui := code_in(ui)):
            return None
        places, found = find_sorted(self.codes, np.array([_code(ui)], np.uint32))
        return int(places[0]) if found[0] else None

    def resolve(self, text: str) -> int | None:
        """The concept with this UI, URI or name, in any letter case."""
        if (number := self.number(text)) is not None:
            return number
        alike = np.flatnonzero(self._name_hashes == _hash(text)).tolist()
        return next((number for number in alike if fold(self.name(number)) == fold(text)), None)

    def texts(self) -> Iterator[str]:
        """Each concept's name and terms, between tabs. This is much faster than going through the records."""
        for block in range(len(self._stored.blocks)):
            yield from map(bytes.decode, self._lines(block))

    def mapping(self, numbers: dict[str, int], width: int) -> csr_array:
        """1 at [concept, descriptor] for the mapped descriptors that `numbers` has, by UI."""
        starts, places = self._mapped
        columns = np.array([numbers.get(ui, -1) for ui in self._stored.descriptors], np.int32)[places]
        known = columns >= 0
        starts = np.concatenate([[0], np.cumsum(known)], dtype=np.int32)[starts]
        return csr_array((np.ones(starts[-1], np.float32), columns[known], starts), shape=(len(self), width))

    @cached_property
    def codes(self) -> Array:
        """Each concept's UI as a number, rising. A concept has the same code in every table."""
        return np.cumsum(_unpack(self._stored.code_steps), dtype=np.uint32)

    @cached_property
    def _mapped(self) -> tuple[Array, Array]:
        starts = np.concatenate([[0], np.cumsum(_unpack(self._stored.mapped_counts))], dtype=np.int32)
        return starts, _unpack(self._stored.mapped)

    @cached_property
    def _classes(self) -> Array:
        return _unpack(self._stored.classes).astype(np.uint8)

    @cached_property
    def _name_hashes(self) -> Array:
        return _unpack(self._stored.name_hashes)

    def _lines(self, block: int) -> list[bytes]:
        return zlib.decompress(self._stored.blocks[block]).split(b"\n")

    def _texts(self, number: int) -> list[str]:
        return self._block(number // _BLOCK)[number % _BLOCK].decode().split("\t")

    def _read_name(self, number: int) -> str:
        """Indexing asks for names from all over the table, so a block is unpacked only as far as needed."""
        block, place = divmod(number, _BLOCK)
        unpacker, rest, text = zlib.decompressobj(), self._stored.blocks[block], b""
        while text.count(b"\n") <= place and (part := unpacker.decompress(rest, _PART)):
            text, rest = text + part, memoryview(unpacker.unconsumed_tail)
        return text.split(b"\n", place + 1)[place].partition(b"\t")[0].decode()
