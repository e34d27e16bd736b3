"""The bodies of the routes that index and look up. `Suggestions` is also stored in the reviews file."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, computed_field

from meshtag.citation import URI_PREFIX, Citation, Headings
from meshtag.labels import LABEL_SPACES
from meshtag.server.batcher import MOST_CHARACTERS

Name = Annotated[str, Field(min_length=1, max_length=200)]
Prose = Annotated[str, Field(max_length=MOST_CHARACTERS)]


class StrictBody(BaseModel):
    """A request's body, where a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid")


class RecordText(StrictBody):
    title: Prose = ""
    abstract: Prose = ""
    journal: str | None = Field(None, max_length=1000)
    year: int | None = Field(None, ge=0, le=9999)

    def citation(self) -> Citation:
        return Citation(title=self.title, abstract=self.abstract, journal=self.journal, year=self.year)


class SuggestRequest(RecordText):
    limit: int | None = Field(None, ge=1, le=1000)
    threshold: float | None = Field(None, ge=0, le=1, description="By default the model's own")
    explain: bool = Field(False, description="Whether to give each heading's evidence")


class MatchBody(BaseModel):
    """`text` is `field[start:end]`, counted in code points."""

    field: str
    start: int
    end: int
    text: str


class WeightedWordsBody(MatchBody):
    weight: float


class EvidenceBody(BaseModel):
    matches: list[MatchBody]
    words: list[WeightedWordsBody]
    similar: list[str] = Field(description="PMIDs of similar citations that have the heading")


class QualifierBody(BaseModel):
    name: str
    score: float
    major: bool


class HeadingBody(BaseModel):
    ui: str
    name: str
    score: float
    major: bool
    qualifiers: list[QualifierBody]
    evidence: EvidenceBody | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def uri(self) -> str:
        """Computed, so that suggestions that were stored without one have it too."""
        return URI_PREFIX + self.ui


class Suggestions(BaseModel):
    """It has a list for each label space."""

    headings: list[HeadingBody]
    supplementary: list[HeadingBody] = []
    publication_types: list[str]
    mesh_year: int | None
    warnings: list[str] = Field([], description="`not-english`, `out-of-scope` or `too-short`")

    @classmethod
    def of(cls, headings: Headings) -> Self:
        return cls.model_validate(headings, from_attributes=True)

    def labels(self) -> list[HeadingBody]:
        return [label for space in LABEL_SPACES for label in getattr(self, space.key)]


class TreePosition(BaseModel):
    tree_number: str
    path: list[str] = Field(description="The category, then the descriptors above, from the top down")


class DescriptorBody(BaseModel):
    """A descriptor, or a supplementary concept, which has no positions or qualifiers."""

    ui: str
    name: str
    positions: list[TreePosition] = []
    allowable_qualifiers: list[str] = []
    check_tag: bool = False
    publication_type: bool = False
    mapped_to: list[str] = Field(
        default=[], description="The descriptors that a concept is mapped to, by name"
    )


class SearchResult(DescriptorBody):
    term: str = Field(description="The name or entry term that matched")


class Health(BaseModel):
    version: str
    mesh_year: int | None
    threshold: float
