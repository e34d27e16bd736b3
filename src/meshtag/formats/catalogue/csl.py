"""CSL-JSON, which Zotero, Mendeley and pandoc exchange.

It has no place for a controlled subject, so headings go in `keyword`, and `custom.mesh` says which they are.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.conversion import details_of
from meshtag.formats.catalogue.json_records import at, dicts, parsed, read_records, text, texts
from meshtag.formats.catalogue.json_writing import write_records
from meshtag.formats.catalogue.subjects import Origin, Subject, citation_with, origin_by, subject_in
from meshtag.formats.cleaning import group_author, labelled_pmids
from meshtag.formats.json.objects import citation_in
from meshtag.formats.keywords import apart_from
from meshtag.formats.metadata import GroupName
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, Found, Original, Results, original_in
from meshtag.formats.source import InputFile

_KEYS = {"title": "title", "abstract": "abstract", "journal": "container-title", "doi": "DOI", "url": "URL"}
_KEYS |= {"volume": "volume", "issue": "issue", "pages": "page", "issn": "ISSN", "language": "language"}
_READ = {*_KEYS.values(), "id", "PMID", "author", "issued", "keyword"}
_SOURCES: dict[Origin, str] = {
    "suggested": "suggested by meshtag",
    "reviewed": "reviewed by a person in meshtag",
}


def bibliographic_fields(record: dict[str, Any]) -> Fields:
    """The roles of CSL's variables. Crossref's JSON has the same."""
    authors = [
        ", ".join(texts(name, "family") + texts(name, "given"))
        or group_author(text(name, "literal") or text(name, "name"))
        for name in dicts(record, "author")
    ]
    dates = (
        str(value)
        for key in ("date-parts", "raw", "literal")
        for value in at(record, f"issued.{key}")
        if value
    )
    return {role: texts(record, key)[:1] for role, key in _KEYS.items()} | {
        "pmid": texts(record, "PMID") or labelled_pmids(text(record, "note")),
        "authors": authors,
        "year": [*dates, text(record, "issued")],
        "others": [key for key, value in record.items() if value and key not in _READ],
    }


def _subjects(record: dict[str, Any]) -> Iterator[tuple[Subject, dict[str, Any]]]:
    for item in dicts(record, "custom.mesh"):
        origin = origin_by(item.get("source"), _SOURCES)
        yield subject_in(text(item, "name"), text(item, "uri"), origin), item


def _separator(record: dict[str, Any]) -> str:
    """CSL does not say how keywords are separated. Commas are usual, but many headings have one."""
    keywords = text(record, "keyword")
    is_one_heading = keywords in texts(record, "custom.mesh.name")
    return "," if "," in keywords and ";" not in keywords and not is_one_heading else ";"


def _keywords(record: dict[str, Any], separator: str, without: list[str]) -> list[str]:
    """The items of `keyword` as they are spelt, less the last mention of each of these headings."""
    items = text(record, "keyword").split(separator)[::-1]
    rest = iter(apart_from(map(str.strip, items), (name.replace(separator, "") for name in without)))
    kept, wanted = [], next(rest, None)
    for item in items:
        if item.strip() == wanted:
            kept.append(item)
            wanted = next(rest, None)
    return [item for item in reversed(kept) if item]


def read(source: InputFile) -> Found:
    def citation(record: dict[str, Any], original: Original) -> Citation:
        # As any JSON object is, it is also a row, so that a table or JSON Lines keeps all its keys.
        if row := citation_in(
            record | {"title": text(record, "title")}, source, 0, is_first=False, text=original.text
        ):
            original = replace(row.original, before=original.before)
        keywords = _keywords(record, _separator(record), texts(record, "custom.mesh.name"))
        fields = bibliographic_fields(record) | {"id": texts(record, "id"), "author_keywords": keywords}
        fields["format"] = ["csl-json"]
        return citation_with([subject for subject, _ in _subjects(record)], fields, original)

    return read_records(source, "csv", citation)


def _own(citation: Citation) -> Original | None:
    """The original, if it was read as CSL, or as any JSON and has CSL's keys."""
    original = original_in("csv", citation) or original_in("jsonl", citation)
    if original is None or not original.text or original.before:
        return original if original and original.text and original.format == "csv" else None
    record = parsed(original.text)
    is_csl = record.keys() >= {"id", "type"} and not record.keys().isdisjoint(("issued", "container-title"))
    return original if is_csl else None


def _name(name: str) -> dict[str, str]:
    family, _, given = name.partition(", ")
    return (
        {"family": family, "given": given} if given and not isinstance(name, GroupName) else {"literal": name}
    )


def write(results: Results, output: Output) -> None:
    editor, count = SubjectEditor(output, Places()), 0

    def converted(citation: Citation) -> dict[str, Any]:
        nonlocal count
        record, count = details_of(citation, output, no_place_for=["types"]), count + 1
        item = {
            "id": record.other_id or record.pmid or record.doi or f"item-{count}",
            "type": "article-journal" if record.journal or record.pmid else "document",
            **{key: getattr(record, role) for role, key in _KEYS.items()},
            "PMID": record.pmid,
            "author": list(map(_name, record.authors)),
            "issued": citation.year and {"date-parts": [[citation.year]]},
            "keyword": re.sub(r"\A[^;]*,[^;]*\Z", r"\g<0>;", "; ".join(record.keywords)),
        }
        return {key: value for key, value in item.items() if value}

    def edit(record: dict[str, Any], citation: Citation, headings: Headings) -> None:
        gone, added = editor.changes(_subjects(record), citation, headings)
        if not (gone or added):
            return
        separator = _separator(record)
        keywords = _keywords(record, separator, [text(item, "name") for item in gone])
        keywords += [f" {subject.label.replace(separator, '')}" for subject in added]
        items = [item for item in dicts(record, "custom.mesh") if item not in gone]
        for subject in added:
            item = {"name": subject.label, "uri": subject.uri, "source": _SOURCES.get(subject.origin)}
            items.append({key: value for key, value in (item | {"score": subject.score}).items() if value})
        record["keyword"] = separator.join(keywords).lstrip()
        record["custom"] = next(iter(dicts(record, "custom")), {}) | {"mesh": items}

    write_records(results, output, _own, converted, edit)
