"""What all readers share: the record as found, its fields by role, and the citation made from them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

import msgspec

from meshtag.citation import Citation, Headings
from meshtag.formats.cleaning import as_pmid, doi_in, is_absent, prose, tidy, year_in
from meshtag.formats.notation import headings_in_keywords, is_ours, parse_headings


class Moment(msgspec.Struct, frozen=True):
    """A spreadsheet's date, in ISO notation."""

    iso: str

    def __str__(self) -> str:
        return self.iso.removesuffix("T00:00:00")


Cell: TypeAlias = str | int | float | bool | Moment | None
Results: TypeAlias = Iterable[tuple[Citation, Headings]]
Found: TypeAlias = Iterator[tuple[int | None, Citation]]  # each with its line, where the format has lines

# A record's values by role: id, pmid, doi, accession, title, abstract, journal, year, authors, volume,
# issue, pages, last_page, issn, url, keywords, mesh, types, provider, source, indexing_method.
Fields: TypeAlias = dict[str, list[str]]


class Original(msgspec.Struct, frozen=True, omit_defaults=True):
    """A record as its reader found it.

    `text` holds a record of XML or the like. `columns` and `cells` hold a table's row, or a tagged record's
    tags and values. They serve the writer of the same format; all other writers use `fields`.
    """

    format: str
    text: str = ""
    columns: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ()
    fields: Fields = {}


def original_in(format: str, citation: Citation) -> Original | None:
    """The record as found, if it was found in this format."""
    original = citation.original
    return original if isinstance(original, Original) and original.format == format else None


def by_role(pairs: Iterable[tuple[str, str]], roles: Mapping[str, str]) -> Fields:
    """For each role, the values of the first of its space-separated tags that has any."""
    values: Fields = {}
    for tag, value in pairs:
        if not is_absent(value):
            values.setdefault(tag, []).append(value)
    return {
        role: next((values[tag] for tag in tags.split() if tag in values), []) for role, tags in roles.items()
    }


def first(fields: Fields, role: str) -> str:
    return next(filter(None, map(tidy, fields.get(role, ()))), "")


def listed(fields: Fields, role: str) -> list[str]:
    """The items of a role whose values may be lists, without those that we added."""
    items = (tidy(item) for value in fields.get(role, ()) for item in re.split(r"[;|\n]", value))
    return [item for item in items if item and not is_ours(item)]


def pmid_of(fields: Fields) -> str:
    return next(filter(None, map(as_pmid, fields.get("pmid", ()))), "")


def citation_of(fields: Fields, original: Original, *, from_nlm: bool = False) -> Citation:
    """The citation in these fields. NLM's own formats keep every star, and no MeSH in keywords."""

    def text(role: str) -> str:
        return prose(" ".join(dict.fromkeys(fields.get(role, ()))))

    headings = parse_headings(listed(fields, "mesh"), complete=from_nlm)
    if not headings and not from_nlm:
        headings = headings_in_keywords(listed(fields, "keywords"), " ".join(fields.get("provider", ())))
    identifier = first(fields, "id") or pmid_of(fields) or doi_in(first(fields, "doi"))
    kept = {role: values for role, values in fields.items() if values and role not in ("title", "abstract")}
    return Citation(
        id=identifier or first(fields, "accession") or None,
        title=text("title"),
        abstract=text("abstract"),
        journal=first(fields, "journal") or None,
        year=year_in(" ".join(fields.get("year", ()))),
        source=first(fields, "source") or None,
        indexing_method=first(fields, "indexing_method") or None,
        publication_types=tuple(listed(fields, "types")) or None,
        headings=headings,
        original=msgspec.structs.replace(original, fields=kept),
    )
