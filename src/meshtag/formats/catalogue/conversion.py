"""What the writers of this family share when a record comes from another format."""

from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote, unquote

from meshtag.citation import Citation
from meshtag.formats.cleaning import as_pmid, doi_in
from meshtag.formats.metadata import Metadata, metadata_of
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, is_excerpt

_PUBMED = "https://pubmed.ncbi.nlm.nih.gov/"
_OUR_IDENTIFIER = "oai:meshtag:"
_LANGUAGES = {"en": "eng", "fr": "fre", "de": "ger", "es": "spa", "pt": "por", "it": "ita", "nl": "dut"}
_LANGUAGES |= {"ru": "rus", "zh": "chi", "ja": "jpn", "english": "eng", "french": "fre", "german": "ger"}


def details_of(citation: Citation, output: Output, *, no_place_for: Iterable[str] = ()) -> Metadata:
    """As `metadata_of`, but passages of a document's body are not catalogued as its abstract."""
    record = metadata_of(citation, output, no_place_for=no_place_for)
    if is_excerpt(citation):
        output.leave_out(["the body text of documents"])
        return replace(record, abstract="")
    return record


def language_code(language: str) -> str:
    """MARC's code of three letters; empty if it is not known."""
    name = language.lower().replace("_", "-").partition("-")[0]
    return _LANGUAGES.get(name, name if len(name) == 3 and name.isascii() and name.isalpha() else "")


def addresses_of(record: Metadata) -> list[str]:
    """Its identifiers as URIs."""
    addresses = (record.doi and f"https://doi.org/{record.doi}", record.pmid and _PUBMED + record.pmid)
    return list(dict.fromkeys(filter(None, (*addresses, record.url))))


def identifiers_in(values: Iterable[str]) -> Fields:
    """The roles of identifiers that do not say what they are."""
    found: Fields = {"pmid": [], "doi": [], "url": [], "accession": []}
    for value in filter(None, map(str.strip, values)):
        if as_pmid(value) and not value[0].isdigit():
            role = "pmid"
        elif doi_in(value) and " " not in value:
            role = "doi"
        else:
            role = "url" if value.startswith(("http://", "https://")) else "accession"
        found[role].append(value)
    found["accession"] = [*(value for value in found["accession"] if len(value) < 100), *found["url"]][:1]
    return found


def oai_identifier(identifier: str) -> str:
    """A record's id as the URI that OAI-PMH asks for."""
    is_uri = identifier.startswith("oai:") and quote(identifier, ":/") == identifier
    return identifier if is_uri else _OUR_IDENTIFIER + quote(identifier)


def id_in(identifier: str) -> str:
    """The reverse of `oai_identifier`."""
    is_ours = identifier.startswith(_OUR_IDENTIFIER)
    return unquote(identifier.removeprefix(_OUR_IDENTIFIER)) if is_ours else identifier
