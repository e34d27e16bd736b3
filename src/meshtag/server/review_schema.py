"""The bodies of the routes of the reviews. `Review` is also stored in the reviews file."""

from pydantic import BaseModel, Field

from meshtag.server.schema import DescriptorBody, Name, StrictBody, Suggestions


class ChosenQualifier(StrictBody):
    name: Name
    major: bool = False


class Decision(StrictBody):
    ui: Name = Field(description="Of a descriptor or a supplementary concept")
    name: str = Field(default="", max_length=1000, description="Filled in by the server")
    accepted: bool
    major: bool = False
    qualifiers: list[ChosenQualifier] = Field([], max_length=100)


class Review(StrictBody):
    """All that a person has decided about a record. A heading with no decision is undecided."""

    revision: int = Field(ge=0, description="The revision that this one is based on; each save adds 1")
    decisions: list[Decision] = Field([], max_length=1000)
    publication_types: list[Name] = Field([], max_length=100, description="The accepted ones")
    rejected_publication_types: list[Name] = Field(
        default=[],
        max_length=100,
        exclude_if=lambda names: not names,
        description="Left out when there are none",
    )
    finished: bool = False

    @property
    def status(self) -> str:
        begun = self.decisions or self.publication_types or self.rejected_publication_types
        return "finished" if self.finished else "begun" if begun else "new"


class File(BaseModel):
    id: int
    name: str
    added: str
    pasted: bool = Field(description="Whether this is the file of pasted texts")
    records: int
    scored: int = Field(description="How many records have their certainty yet")
    begun: int
    finished: int
    skipped: int = Field(description="How many records could not be read")
    problems: list[str] = Field(description="Why, for the first 20 of them")
    warnings: list[str] = Field(description="The reader's doubts, such as a sheet that it did not read")


class FileList(BaseModel):
    files: list[File]
    input_formats: dict[str, str] = Field(description="Each name with its label")
    output_formats: dict[str, str]
    accepted_only: list[str] = Field(description="The output formats without a record's undecided headings")


class QueueEntry(BaseModel):
    id: int
    source_id: str | None = Field(description="The record's id in its file, such as a PMID")
    title: str = Field(description="The start of the title or, without one, of the abstract")
    certainty: float | None = Field(description="The F-score that the model expects of its own headings")
    status: str = Field(description="`new`, `begun` or `finished`")


class OwnHeading(BaseModel):
    """A heading or supplementary concept that the record came with."""

    ui: str
    name: str
    major: bool
    qualifiers: list[ChosenQualifier]


class RecordUnderReview(BaseModel):
    id: int
    fingerprint: str = Field(description="Tells it from the record that has this id in another reviews file")
    file: int
    source_id: str | None = Field(description="The record's id in its file, such as a PMID")
    title: str
    abstract: str
    text_used: str = Field(description="For a document, which part of it stands as the abstract")
    journal: str | None
    year: int | None
    existing: list[OwnHeading]
    existing_publication_types: list[str]
    unknown_headings: list[str] = Field(description="Those of the record's own that this MeSH lacks")
    suggestions: Suggestions = Field(description="Made when the record was first opened, and then kept")
    review: Review
    descriptors: dict[str, DescriptorBody] = Field(description="By UI, for each label named here")
