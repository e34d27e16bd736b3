"""The records that pass between layers: citations going in, headings coming out."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

URI_PREFIX = "http://id.nlm.nih.gov/mesh/"


class AssignedQualifier(Struct, frozen=True, gc=False):
    """A qualifier that an indexer attached to a heading."""

    name: str
    major: bool = False


class AssignedHeading(Struct, frozen=True, gc=False, omit_defaults=True):
    """A heading that came with a record, known by `ui`, by `name` or by both.

    None in `major` or `qualifiers` means that the source did not keep that information.
    """

    ui: str = ""
    name: str = ""
    major: bool | None = None
    qualifiers: tuple[AssignedQualifier, ...] | None = None

    @property
    def starred(self) -> bool:
        """Whether it is a major topic, by its own star or by a qualifier's."""
        return bool(self.major) or any(qualifier.major for qualifier in self.qualifiers or ())


class Citation(Struct, frozen=True, kw_only=True):
    """One bibliographic record. Models see only `title`, `abstract`, `journal` and `year`."""

    id: str | None = None
    title: str = ""
    abstract: str = ""
    journal: str | None = None
    year: int | None = None
    source: str | None = None
    indexing_method: str | None = None
    publication_types: tuple[str, ...] | None = None
    headings: tuple[AssignedHeading, ...] = ()
    original: Any = None  # the record as its reader found it; private to `meshtag.formats`
    supplementary: tuple[AssignedHeading, ...] | None = None  # None if the source does not say


class Qualifier(Struct, frozen=True, gc=False):
    """A suggested qualifier; `score` is its probability given that the heading is right."""

    name: str
    score: float
    major: bool = False


class Match(Struct, frozen=True):
    """Words of the text that name a heading: `text` is `field[start:end]`, counted in code points."""

    field: str  # "title" or "abstract"
    start: int
    end: int
    text: str


class WeightedWords(Struct, frozen=True):
    """A word or pair of words, at its first place in the text, and what it added to the linear score."""

    field: str
    start: int
    end: int
    text: str
    weight: float


class Evidence(Struct, frozen=True):
    """What the model saw in favour of a heading."""

    matches: tuple[Match, ...] = ()
    words: tuple[WeightedWords, ...] = ()
    similar: tuple[str, ...] = ()  # PMIDs of the nearest training citations that have the heading


class Heading(Struct, frozen=True):
    """A suggested heading; `score` lies between 0 and 1."""

    ui: str
    name: str
    score: float
    major: bool = False
    qualifiers: tuple[Qualifier, ...] = ()
    evidence: Evidence | None = None

    @property
    def uri(self) -> str:
        return URI_PREFIX + self.ui


class Headings(list[Heading]):
    """A record's headings, best first, with what is suggested for the record as a whole."""

    __slots__ = ("mesh_year", "publication_types", "supplementary", "warnings")

    def __init__(
        self,
        headings: Iterable[Heading] = (),
        *,
        publication_types: Iterable[str] = (),
        mesh_year: int | None = None,
        supplementary: Iterable[Heading] = (),
        warnings: Iterable[str] = (),
    ) -> None:
        super().__init__(headings)
        self.publication_types = list(publication_types)
        self.mesh_year = mesh_year
        self.supplementary = list(supplementary)
        self.warnings = list(warnings)

    @property
    def headings(self) -> list[Heading]:
        """The descriptors, which are the list itself."""
        return self

    def _repr_html_(self) -> str:
        from meshtag.notebook import headings_html

        return headings_html(self)
