"""The JSON of Crossref, OpenAlex and ClinicalTrials.gov, which is only read."""

import re
from typing import Any

from meshtag.citation import Citation
from meshtag.formats.catalogue.csl import bibliographic_fields
from meshtag.formats.catalogue.json_records import dicts, read_records, text, texts
from meshtag.formats.catalogue.language import english_parts
from meshtag.formats.catalogue.subjects import Subject, citation_with
from meshtag.formats.record import Found, Original
from meshtag.formats.source import InputFile

_HEADING = re.compile(
    r"\A\s*<(?:jats:)?title>\s*(?:Abstract|Summary)\W{0,3}</(?:jats:)?title>", re.IGNORECASE
)
_LABEL = re.compile(r"(?<=\w)(?=</(?:jats:)?title>)")
_POSITION = re.compile(r"([0-9]{1,9})(?:\.0)?")
_OPENALEX = {
    "id": "id",
    "doi": "doi",
    "pmid": "ids.pmid",
    "year": "publication_year",
    "language": "language",
    "journal": "primary_location.source.display_name",
    "issn": "primary_location.source.issn_l",
    "url": "primary_location.landing_page_url",
    "authors": "authorships.author.display_name",
    "author_keywords": "keywords.display_name",
    "volume": "biblio.volume",
    "issue": "biblio.issue",
    "pages": "biblio.first_page",
    "last_page": "biblio.last_page",
}
_OPENALEX_READ = {path.partition(".")[0] for path in _OPENALEX.values()}
_OPENALEX_READ |= {"title", "display_name", "abstract_inverted_index", "mesh"}


def is_unnamed(source: InputFile) -> bool:
    """Whether the user left it to us to find the title and abstract. Otherwise a file is read as a table."""
    return not source.options.columns


def _crossref(work: dict[str, Any], original: Original) -> Citation:
    fields = bibliographic_fields(work)
    fields["title"] = [": ".join(fields["title"] + texts(work, "subtitle")[:1])]
    fields["abstract"] = [_LABEL.sub(":", _HEADING.sub("", text(work, "abstract")))]
    return citation_with([], fields, original)


def _uninverted(index: dict[str, Any]) -> str:
    """The text in a table from each word to its positions."""
    words = {place: word for word, places in index.items() for place in _positions(places)}
    return " ".join(words[place] for place in sorted(words)).encode(errors="replace").decode()


def _positions(places: object) -> list[int]:
    """A trip through a data frame can turn 12 into 12.0 or "12"."""
    found = (_POSITION.fullmatch(str(place)) for place in (places if isinstance(places, list) else ()))
    return [int(place[1]) for place in found if place]


def _openalex(work: dict[str, Any], original: Original) -> Citation:
    subjects = [
        Subject(
            text(row, "descriptor_name"),
            text(row, "descriptor_ui"),
            tuple(texts(row, "qualifier_name")),
            bool(row.get("is_major_topic")),
        )
        for row in dicts(work, "mesh")
    ]
    abstracts = [*map(_uninverted, dicts(work, "abstract_inverted_index")), text(work, "abstract")]
    fields = {role: texts(work, path) for role, path in _OPENALEX.items()} | {
        "title": texts(work, "title") or texts(work, "display_name"),
        "abstract": english_parts((abstract, "") for abstract in abstracts)[:1],
        "others": [key for key, value in work.items() if value and key not in _OPENALEX_READ],
    }
    return citation_with(subjects, fields, original)


def _mesh_ui(padded: str) -> str:
    """The registry has padded six digits to nine. UIs that really have nine begin at 000066388."""
    return padded[0] + padded[4:] if re.fullmatch(r"[CD]\d{9}", padded) and _was_padded(padded) else padded


def _was_padded(ui: str) -> bool:
    return int(ui[1:]) < (600_000 if ui.startswith("C") else 66_388)


def _trial(study: dict[str, Any], original: Original) -> Citation:
    def protocol(path: str) -> list[str]:
        return texts(study, f"protocolSection.{path}")

    rows = [
        row
        for part in ("condition", "intervention")
        for row in dicts(study, f"derivedSection.{part}BrowseModule.meshes")
    ]
    number = protocol("identificationModule.nctId")
    summary = protocol("descriptionModule.briefSummary") or protocol("descriptionModule.detailedDescription")
    fields = {
        "id": number,
        "url": [f"https://clinicaltrials.gov/study/{value}" for value in number],
        "title": protocol("identificationModule.briefTitle")
        or protocol("identificationModule.officialTitle"),
        "abstract": summary,
        "year": protocol("statusModule.studyFirstPostDateStruct.date"),
        "author_keywords": protocol("conditionsModule.conditions") + protocol("conditionsModule.keywords"),
        "others": ["a study's design, outcomes, eligibility and results"],
    }
    return citation_with(
        [Subject(text(row, "term"), _mesh_ui(text(row, "id"))) for row in rows], fields, original
    )


# As "jsonl", a record keeps all its keys when it is written as JSON Lines.
def read_crossref(source: InputFile) -> Found:
    return read_records(source, "jsonl", _crossref)


def read_openalex(source: InputFile) -> Found:
    return read_records(source, "jsonl", _openalex)


def read_trials(source: InputFile) -> Found:
    return read_records(source, "jsonl", _trial)
