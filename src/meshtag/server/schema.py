"""The bodies of our own routes. `Suggestions` and `Review` are also the form in which reviews are stored."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from meshtag.citation import Headings
from meshtag.server.batcher import MOST_CHARACTERS

Name = Annotated[str, Field(min_length=1, max_length=200)]
Prose = Annotated[str, Field(max_length=MOST_CHARACTERS)]


class StrictBody(BaseModel):
    """A request's body, where a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid")


class RecordText(StrictBody):
    title: Prose = ""
    abstract: Prose = ""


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


class Suggestions(BaseModel):
    headings: list[HeadingBody]
    publication_types: list[str]
    mesh_year: int | None

    @classmethod
    def of(cls, headings: Headings) -> Self:
        return cls(
            headings=[HeadingBody.model_validate(heading, from_attributes=True) for heading in headings],
            publication_types=headings.publication_types,
            mesh_year=headings.mesh_year,
        )


class TreePosition(BaseModel):
    tree_number: str
    path: list[str] = Field(description="The category, then the descriptors above, from the top down")


class DescriptorBody(BaseModel):
    ui: str
    name: str
    positions: list[TreePosition]
    allowable_qualifiers: list[str]
    check_tag: bool
    publication_type: bool


class SearchResult(DescriptorBody):
    term: str = Field(description="The name or entry term that matched")


class Health(BaseModel):
    version: str
    mesh_year: int | None
    threshold: float


class ChosenQualifier(StrictBody):
    name: Name
    major: bool = False


class Decision(StrictBody):
    ui: Name
    name: str = Field("", max_length=1000, description="Filled in by the server")
    accepted: bool
    major: bool = False
    qualifiers: list[ChosenQualifier] = Field([], max_length=100)


class Review(StrictBody):
    """All that a person has decided about a record. A heading with no decision is undecided."""

    revision: int = Field(ge=0, description="The revision that this one is based on; each save adds 1")
    decisions: list[Decision] = Field([], max_length=1000)
    publication_types: list[Name] = Field([], max_length=100, description="The accepted ones")
    finished: bool = False

    @property
    def status(self) -> str:
        return "finished" if self.finished else "begun" if self.decisions or self.publication_types else "new"


class File(BaseModel):
    id: int
    name: str
    added: str
    records: int
    scored: int = Field(description="How many records have their certainty yet")
    begun: int
    finished: int
    skipped: int = Field(description="How many records could not be read")
    problems: list[str] = Field(description="Why, for the first of them")


class FileList(BaseModel):
    files: list[File]
    input_formats: dict[str, str] = Field(description="Each name with its label")
    output_formats: dict[str, str]


class Summary(BaseModel):
    id: int
    title: str = Field(description="The start of the title or, without one, of the abstract")
    certainty: float | None = Field(description="The F-score that the model expects of its own headings")
    status: str = Field(description="`new`, `begun` or `finished`")


class OwnHeading(BaseModel):
    """A heading that the record came with."""

    ui: str
    name: str
    major: bool
    qualifiers: list[ChosenQualifier]


class RecordUnderReview(BaseModel):
    id: int
    file: int
    source_id: str | None = Field(description="The record's id in its file, such as a PMID")
    title: str
    abstract: str
    journal: str | None
    year: int | None
    existing: list[OwnHeading]
    suggestions: Suggestions = Field(description="Made when the record was first opened, and then kept")
    review: Review
    descriptors: dict[str, DescriptorBody] = Field(description="By UI, for each heading named here")
