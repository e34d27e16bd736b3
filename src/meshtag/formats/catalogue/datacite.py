"""What DataCite's XML and JSON share. A record is read and built in the layout of the JSON."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from meshtag.citation import Citation
from meshtag.formats.catalogue.conversion import details_of, language_code
from meshtag.formats.catalogue.json_records import dicts, text, texts
from meshtag.formats.catalogue.language import english_parts, english_title
from meshtag.formats.catalogue.subjects import (
    Origin,
    Subject,
    citation_with,
    names_mesh,
    origin_by,
    subject_in,
)
from meshtag.formats.cleaning import group_author
from meshtag.formats.metadata import GroupName
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Original, Results, original_in
from meshtag.formats.registry import function_at
from meshtag.formats.source import InputFile

NAMESPACE = "http://datacite.org/schema/kernel-4"
NO_DOI = "(:tba)"  # DataCite's codes for a required value that is not known
_UNKNOWN = "(:unav)"
# The schema allows a subject no attribute of ours, so the scheme's URI says who gave it.
_SCHEMES: dict[Origin, str] = {
    "suggested": "https://id.nlm.nih.gov/mesh/#suggested-by-meshtag",
    "reviewed": "https://id.nlm.nih.gov/mesh/#reviewed-by-a-person-in-meshtag",
    "own": "https://id.nlm.nih.gov/mesh/",
}
_READ = {
    "doi",
    "identifier",
    "titles",
    "descriptions",
    "creators",
    "publicationYear",
    "subjects",
    "language",
    "url",
}


def mesh_subject(item: dict[str, Any]) -> Subject | None:
    scheme, uri = (text(item, f"{key}Uri") or text(item, f"{key}URI") for key in ("scheme", "value"))
    if not names_mesh(text(item, "subjectScheme"), scheme, uri):
        return None
    origin = origin_by(scheme, _SCHEMES)
    return subject_in(text(item, "subject"), uri or text(item, "classificationCode"), origin)


def subject_item(subject: Subject) -> dict[str, str]:
    item = {"subject": subject.label, "subjectScheme": "MeSH", "schemeUri": _SCHEMES[subject.origin]}
    return item | ({"valueUri": subject.uri} if subject.ui else {})


def _known(values: list[str]) -> list[str]:
    return [value for value in values if not value.startswith("(:")]


def _title(titles: list[dict[str, Any]]) -> list[str]:
    def of(*kinds: str) -> list[tuple[str, str]]:
        return [
            (text(item, "title"), text(item, "lang")) for item in titles if text(item, "titleType") in kinds
        ]

    main = _known(english_title(of("") + of("TranslatedTitle") or of("AlternativeTitle", "Other")))
    return [": ".join(main + english_title(of("Subtitle")))]


def _creators(record: dict[str, Any]) -> Iterator[str]:
    for item in dicts(record, "creators"):
        name = text(item, "name") or ", ".join(texts(item, "familyName") + texts(item, "givenName"))
        yield group_author(name) if item.get("nameType") == "Organizational" else name


def citation_in(record: dict[str, Any], original: Original) -> Citation:
    subjects = [(item, mesh_subject(item)) for item in dicts(record, "subjects")]
    described = dicts(record, "descriptions")
    abstracts = [item for item in described if item.get("descriptionType") == "Abstract"] or described
    alternates = {
        text(item, "alternateIdentifierType").lower(): texts(item, "alternateIdentifier")
        for item in dicts(record, "alternateIdentifiers")
    }
    dois = [item for item in dicts(record, "identifiers") if item.get("identifierType") == "DOI"]
    fields = {
        "id": alternates.get("record id", []),
        "pmid": alternates.get("pmid", []),
        "doi": texts(record, "doi") or [text(item, "identifier") for item in dois],
        "url": texts(record, "url") or alternates.get("url", []),
        "title": _title(dicts(record, "titles")),
        "abstract": english_parts((text(item, "description"), text(item, "lang")) for item in abstracts),
        "authors": _known(list(_creators(record))),
        "year": texts(record, "publicationYear"),
        "language": texts(record, "language"),
        "author_keywords": [text(item, "subject") for item, subject in subjects if subject is None],
        "others": [key for key, value in record.items() if value and key not in _READ],
    }
    return citation_with([subject for _, subject in subjects if subject], fields, original)


def described(citation: Citation, output: Output) -> dict[str, Any]:
    """A record from another format, with DataCite's codes in the required fields that it lacks."""
    unplaced = ("journal", "volume", "issue", "pages", "issn", "types")
    record = details_of(citation, output, no_place_for=unplaced)
    language = record.language if len(record.language) == 2 and record.language.isalpha() else ""
    language = language or language_code(record.language)
    output.leave_out(["language"] if record.language and not language else [])
    alternates = {"Record id": record.other_id, "PMID": record.pmid, "URL": record.url}
    item = {
        "doi": record.doi,
        "creators": [
            {"name": str(name), **({"nameType": "Organizational"} if isinstance(name, GroupName) else {})}
            for name in record.authors or [_UNKNOWN]
        ],
        "titles": [{"title": record.title or _UNKNOWN}],
        "publisher": {"name": _UNKNOWN},
        "publicationYear": record.year.zfill(4),
        "types": {"resourceTypeGeneral": "Text"},
        "language": language,
        "alternateIdentifiers": [
            {"alternateIdentifier": value, "alternateIdentifierType": kind}
            for kind, value in alternates.items()
            if value
        ],
        "descriptions": record.abstract and [{"description": record.abstract, "descriptionType": "Abstract"}],
        "subjects": [{"subject": keyword} for keyword in dict.fromkeys(record.keywords)],
        "schemaVersion": NAMESPACE,
    }
    return {key: value for key, value in item.items() if value}


def read(source: InputFile) -> Found:
    syntax = "xml" if source.head().lstrip().startswith("<") else "json"
    found: Found = function_at(f"catalogue.datacite_{syntax}:read")(source)
    return found


def write(results: Results, output: Output) -> None:
    """JSON if the first record came as DataCite's JSON, and otherwise XML."""
    results = iter(results)
    first = list(islice(results, 1))
    syntax = "json" if first and original_in("datacite-json", first[0][0]) else "xml"
    function_at(f"catalogue.datacite_{syntax}:write")(chain(first, results), output)
