"""EndNote's XML export, which Zotero and Mendeley also write."""

from meshtag.formats.record import Fields, Found, Original, citation_of
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element, other_children, parse, records, texts

_PATHS = {
    "doi": ["electronic-resource-num"],
    "accession": ["accession-num", "rec-number"],
    "title": ["titles/title", "titles/translated-title", "titles/short-title"],
    "abstract": ["abstract"],
    "journal": ["periodical/full-title", "titles/secondary-title"],
    "year": ["dates/year", "dates/pub-dates/date"],
    "authors": ["contributors/authors/author"],
    "volume": ["volume"],
    "issue": ["number", "issue"],
    "pages": ["pages"],
    "issn": ["isbn"],
    "url": ["urls/related-urls/url", "urls/web-urls/url"],
    "language": ["language"],
    "keywords": ["keywords/keyword"],
    "types": ["work-type"],
}
_READ = {path.partition("/")[0] for paths in _PATHS.values() for path in paths} | {"ref-type"}


def _fields(record: Element) -> Fields:
    found = {role: texts(record, *paths) for role, paths in _PATHS.items()}
    provider = texts(record, "remote-database-provider") + texts(record, "remote-database-name")
    found["provider"] = ["Embase"] if "embase.com" in " ".join(found["url"]) else provider
    if any(name.strip() in ("NLM", "PubMed") or "Ovid MEDLINE" in name for name in found["provider"]):
        found["pmid"] = texts(record, "accession-num")
    kind = next((e.get("name") for e in record.iterchildren("ref-type")), None)
    found["others"] = [
        *other_children(record, _READ),
        *other_children(record.find("contributors"), {"authors"}),
        *other_children(record.find("titles"), {"title", "secondary-title"}),
        *other_children(record.find("urls"), {"related-urls", "web-urls"}),
        *([] if kind in (None, "Journal Article") else [f"the type {kind}"]),
    ]
    return found


def fields(original: Original) -> Fields:
    return _fields(parse(original.text))


def read(source: InputFile) -> Found:
    for line, text, record in records(source, "record", typed=True):
        yield line, citation_of(_fields(record), Original("endnote-xml", text))
