"""One year's descriptors, numbered from 0. Models and metrics work on those numbers."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from meshtag.arrays import Array
from meshtag.errors import InputError
from meshtag.files import atomic_file
from meshtag.mesh.concepts import Concepts
from meshtag.mesh.names import code_in
from meshtag.mesh.names import fold as fold
from meshtag.mesh.tree import POSITION, Tree

FILE_NAME = "vocabulary.json.gz"
FORMAT_VERSION = 1
URI_PREFIX = "http://id.nlm.nih.gov/mesh/"
TOPICAL = 1
PUBLICATION_TYPE = 2  # the descriptor class whose members are not subject headings
MALE_OR_FEMALE = 3  # the class whose members have no tree number

CHECK_TAGS = {
    "D006801": "Humans",
    "D000818": "Animals",
    "D008297": "Male",
    "D005260": "Female",
    "D011247": "Pregnancy",
    "D007231": "Infant, Newborn",
    "D007223": "Infant",
    "D002675": "Child, Preschool",
    "D002648": "Child",
    "D000293": "Adolescent",
    "D055815": "Young Adult",
    "D000328": "Adult",
    "D008875": "Middle Aged",
    "D000368": "Aged",
    "D000369": "Aged, 80 and over",
}


class Descriptor(msgspec.Struct, frozen=True):
    ui: str
    name: str
    tree_numbers: tuple[str, ...] = ()
    entry_terms: tuple[str, ...] = ()
    allowable_qualifiers: tuple[str, ...] = ()
    descriptor_class: int = 1  # 1 topical, 2 publication type, 3 Male and Female, 4 place


class Extras(msgspec.Struct, frozen=True):
    """What training may learn from but a model does not store.

    `synonyms` come from other ontologies. `actions` are the UIs of a drug's pharmacological classes, and
    are the only extras that a supplementary concept has.
    """

    ui: str
    more_terms: tuple[str, ...] = ()
    scope_note: str | None = None
    pubmed_count: int | None = None
    synonyms: tuple[str, ...] = ()
    actions: tuple[str, ...] = ()


class Journal(msgspec.Struct, frozen=True):
    """A journal with the broad subjects and the headings, by name, that NLM's catalogue gives it."""

    abbreviation: str
    title: str
    subjects: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()


class _Version(msgspec.Struct):
    format_version: int


class _Columns(msgspec.Struct):
    """The stored form: by column, with lists joined by tabs, which loads ten times faster than records."""

    format_version: int
    year: int | None
    qualifiers: list[str]
    qualifier_sets: list[tuple[str, ...]]
    uis: list[str]
    names: list[str]
    classes: list[int]
    tree_numbers: list[str]
    entry_terms: list[str]
    qualifier_set: list[int]

    def __post_init__(self) -> None:
        columns = (self.names, self.classes, self.tree_numbers, self.entry_terms, self.qualifier_set)
        if any(len(column) != len(self.uis) for column in columns):
            raise ValueError("its columns differ in length")
        if not set(self.qualifier_set) <= set(range(len(self.qualifier_sets))):
            raise ValueError("a descriptor names a set of qualifiers that is not there")


def _split(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("\t")) if joined else ()


def _concepts_beside(path: Path) -> Path:
    return path.with_name(f"{path.name.partition('.')[0]}.supplementary.msgpack")


class Vocabulary:
    """A sequence of descriptors, with look-ups by UI, URI, name and entry term.

    `supplementary` holds the supplementary concepts. `extras` and `journals` are not saved.
    """

    def __init__(
        self,
        columns: _Columns,
        extras: Mapping[str, Extras] | None = None,
        supplementary: Concepts | None = None,
        journals: Sequence[Journal] = (),
    ) -> None:
        self._columns = columns
        self.year = columns.year
        self.uis = columns.uis
        self.names = columns.names
        self.qualifiers = columns.qualifiers
        self.extras = extras or {}
        self.supplementary = Concepts.of() if supplementary is None else supplementary
        self.journals = journals

    @classmethod
    def of(
        cls,
        descriptors: Iterable[Descriptor],
        year: int | None,
        extras: Mapping[str, Extras] | None = None,
        *,
        supplementary: Concepts | None = None,
        journals: Sequence[Journal] = (),
    ) -> Self:
        """Number the descriptors in the order given."""
        listed = list(descriptors)
        sets = {s: n for n, s in enumerate(dict.fromkeys(d.allowable_qualifiers for d in listed))}
        columns = _Columns(
            format_version=FORMAT_VERSION,
            year=year,
            qualifiers=sorted({name for allowed in sets for name in allowed}),
            qualifier_sets=list(sets),
            uis=[d.ui for d in listed],
            names=[d.name for d in listed],
            classes=[d.descriptor_class for d in listed],
            tree_numbers=["\t".join(d.tree_numbers) for d in listed],
            entry_terms=["\t".join(d.entry_terms) for d in listed],
            qualifier_set=[sets[d.allowable_qualifiers] for d in listed],
        )
        return cls(columns, extras, supplementary, journals)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        try:
            content = gzip.decompress(path.read_bytes())
            version = msgspec.json.decode(content, type=_Version).format_version
            if version > FORMAT_VERSION:
                raise InputError(path, f"vocabulary format {version} needs a newer meshtag")
            columns = msgspec.json.decode(content, type=_Columns)
        except (OSError, EOFError, zlib.error, msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(path, f"not a readable vocabulary: {cause}") from error
        beside = _concepts_beside(path)
        return cls(columns, supplementary=Concepts.load(beside) if beside.exists() else None)

    def save(self, path: Path) -> None:
        """Write the descriptors to `path`, and any supplementary concepts to a file beside it."""
        path.write_bytes(gzip.compress(msgspec.json.encode(self._columns), mtime=0))
        if len(self.supplementary):
            with atomic_file(_concepts_beside(path)) as stream:
                stream.write(self.supplementary.content)
        else:
            _concepts_beside(path).unlink(missing_ok=True)

    def __len__(self) -> int:
        return len(self.uis)

    def __getitem__(self, number: int) -> Descriptor:
        columns = self._columns
        return Descriptor(
            columns.uis[number],
            columns.names[number],
            _split(columns.tree_numbers[number]),
            _split(columns.entry_terms[number]),
            columns.qualifier_sets[columns.qualifier_set[number]],
            columns.classes[number],
        )

    def __iter__(self) -> Iterator[Descriptor]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each UI's number."""
        return {ui: number for number, ui in enumerate(self.uis)}

    @cached_property
    def _by_name(self) -> dict[str, int]:
        entry_terms = enumerate(map(_split, self._columns.entry_terms))
        by_term = {fold(term): number for number, terms in entry_terms for term in terms}
        return by_term | {fold(name): number for number, name in enumerate(self.names)}

    def resolve(self, text: str) -> int | None:
        """The descriptor with this UI, URI, name or entry term, in any letter case."""
        number = self.numbers.get(code_in(text))
        return self._by_name.get(fold(text)) if number is None else number

    def identify(self, text: str) -> int | None:
        """The descriptor with this UI, URI or tree number, in any letter case."""
        code = code_in(text)
        return self.tree.descriptor_at.get(code) if POSITION.fullmatch(code) else self.numbers.get(code)

    def mapped_to(self, concept: int) -> list[int]:
        """The descriptors that stand for a supplementary concept, less any that this vocabulary lacks."""
        return [self.numbers[ui] for ui in self.supplementary.mapped_to(concept) if ui in self.numbers]

    @cached_property
    def tree(self) -> Tree:
        return Tree([_split(joined) for joined in self._columns.tree_numbers])

    @cached_property
    def is_subject(self) -> Array:
        """Per descriptor: False for publication types."""
        subjects: Array = np.array(self._columns.classes) != PUBLICATION_TYPE
        return subjects

    @cached_property
    def is_check_tag(self) -> Array:
        return np.array([ui in CHECK_TAGS for ui in self.uis], dtype=bool)

    @cached_property
    def allowed_qualifiers(self) -> Array:
        """Booleans, descriptors by `qualifiers`."""
        sets = [[name in allowed for name in self.qualifiers] for allowed in self._columns.qualifier_sets]
        return np.array(sets, dtype=bool)[self._columns.qualifier_set]
