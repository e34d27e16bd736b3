"""What all readers share: the record as found, its fields by role, and the citation made from them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from meshtag.citation import Citation, Headings
from meshtag.errors import MeshtagError
from meshtag.formats.cleaning import as_pmid, doi_in, is_absent, prose, tidy, year_in
from meshtag.formats.keywords import split_keywords
from meshtag.formats.notation import MARK, between_semicolons, is_ours, parse_concepts, parse_headings
from meshtag.formats.source import InputFile

_SEPARATOR, _LINE_OR_BAR = re.compile(r"[;|\n]"), re.compile(r"[|\n]")


class Moment(msgspec.Struct, frozen=True):
    """A spreadsheet's date, in ISO notation."""

    iso: str

    def __str__(self) -> str:
        return self.iso.removesuffix("T00:00:00")


Cell: TypeAlias = str | int | float | bool | Moment | None
Results: TypeAlias = Iterable[tuple[Citation, Headings]]
Found: TypeAlias = Iterator[tuple[int | None, Citation]]  # each with its line, where the format has lines

# A record's values by role: id, pmid, doi, accession, title, abstract, journal, year, authors, volume,
# issue, pages, last_page, issn, url, language, mesh, supplementary, types, provider, source, indexing_method.
# `author_keywords` are surely not MeSH, while `keywords` may be. `others` holds no values, but the names of
# the record's fields that have no role, which a conversion leaves out. A document has `text_used`, and may
# have `excerpt`; a catalogue's record may have `reviewed`, `encoding` and `format`.
Fields: TypeAlias = dict[str, list[str]]


class TableFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """How the table that a row came from was saved."""

    separator: str = ""  # empty for a workbook
    is_tsv: bool = False
    has_byte_order_mark: bool = False
    above: str = ""  # the lines above the header
    sheet: str = ""  # its name, if the workbook has several sheets of records


class Original(msgspec.Struct, frozen=True, omit_defaults=True):
    """A record as its reader found it.

    `text` holds a record of XML or the like. `columns` and `cells` hold a table's row, or a tagged record's
    tags and values. `before` and `after` hold what stood between the records, such as comments. All these
    serve the writer of the same format; the other writers use `fields`.
    """

    format: str
    text: str = ""
    columns: tuple[str, ...] = ()
    cells: tuple[Cell, ...] = ()
    fields: Fields = {}
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    table: TableFile | None = None
    place: Any = None  # where it stands in a file that is held in memory; not packed


def original_in(format: str, citation: Citation) -> Original | None:
    """The record as found, if it was found in this format."""
    original = citation.original
    return original if isinstance(original, Original) and original.format == format else None


def format_of(citation: Citation) -> str:
    """The format that it was read from, even where its original is kept as any table's row."""
    original = citation.original
    return first(original.fields, "format") or original.format if isinstance(original, Original) else ""


def text_used(citation: Citation) -> str:
    """For a document, the part of it that stands as the abstract, in words; empty for any other record."""
    return first(citation.original.fields, "text_used") if isinstance(citation.original, Original) else ""


def is_excerpt(citation: Citation) -> bool:
    """Whether it is a document with no abstract, for which its body stands."""
    return isinstance(citation.original, Original) and "excerpt" in citation.original.fields


def by_role(pairs: Iterable[tuple[str, str]], roles: Mapping[str, str], implied: str = "") -> Fields:
    """For each role, the values of the first of its space-separated tags that has any.

    The tags that are not taken become `others`, but for the `implied` ones, which only repeat what is.
    """
    values: Fields = {}
    for tag, value in pairs:
        if not is_absent(value):
            values.setdefault(tag, []).append(value)
    chosen = {role: next((tag for tag in tags.split() if tag in values), "") for role, tags in roles.items()}
    found = {role: list(values[tag]) if tag else [] for role, tag in chosen.items()}
    taken = {*chosen.values(), *implied.split()}
    found["others"] = [tag for tag in values if tag not in taken and not all(map(is_ours, values[tag]))]
    return found


def first(fields: Fields, role: str) -> str:
    return next(filter(None, map(tidy, fields[role])), "") if role in fields else ""


def listed(fields: Fields, role: str, *, with_concepts: bool = False) -> list[str]:
    """The items of a role whose values may be lists, without those that we added.

    `with_concepts` says that supplementary concepts may be among them, whose names can hold a semicolon.
    """
    if not (values := fields.get(role)):
        return []
    text = "|".join(values)
    if with_concepts or role == "supplementary" or MARK in text:
        parts = [item for part in _LINE_OR_BAR.split(text) for item in between_semicolons(part)]
    else:
        parts = _SEPARATOR.split(text)
    return [item for item in map(tidy, parts) if item and not is_ours(item)]


def pmid_of(fields: Fields) -> str:
    return next(filter(None, map(as_pmid, fields.get("pmid", ()))), "")


def citation_of(fields: Fields, original: Original, *, from_nlm: bool = False) -> Citation:
    """The citation in these fields. NLM's own formats keep every star, and no MeSH in keywords."""

    def text(role: str) -> str:
        return prose(" ".join(dict.fromkeys(fields.get(role, ()))))

    fields = sorted_subjects(fields, from_nlm=from_nlm)
    headings = parse_headings(fields["mesh"], complete=from_nlm)
    concepts = parse_concepts(listed(fields, "supplementary"))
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
        supplementary=concepts if concepts or (headings and "supplementary" in fields) else None,
        original=replace(original, fields=kept),
    )


def sorted_subjects(fields: Fields, *, from_nlm: bool = False) -> Fields:
    """The same fields, with each heading an item of `mesh` and each other keyword one of `keywords`."""
    mesh, keywords = listed(fields, "mesh"), listed(fields, "keywords")
    if keywords and not mesh and not from_nlm:
        mesh, keywords = split_keywords(keywords, " ".join(fields.get("provider", ())))
    keywords = [*listed(fields, "author_keywords"), *keywords]
    return fields | {"mesh": mesh, "keywords": keywords, "author_keywords": []}


def with_surroundings(parts: Iterable[tuple[int, Citation] | str], source: InputFile | None = None) -> Found:
    """The records among these parts, each with the text before it, and the last with the text after it.

    With `source`, the text between two records is held to the limit on a record's size.
    """
    held: tuple[int, Citation] | None = None
    between: list[str] = []
    size = 0

    def beside(record: tuple[int, Citation], side: str) -> tuple[int, Citation]:
        line, citation = record
        if between:
            citation = replace(citation, original=replace(citation.original, **{side: tuple(between)}))
            between.clear()
        return line, citation

    try:
        for part in parts:
            if isinstance(part, str):
                size = (size if between else 0) + len(part) + 1
                between.append(part)
                if source:
                    source.check_size(size, held[0] if held else 1)
                continue
            previous, held = held, beside(part, "before")
            if previous:
                yield previous
    except MeshtagError:
        if held:
            yield held
        raise
    if held:
        yield beside(held, "after")


def states_indexing_method(citation: Citation) -> bool:
    """Whether its format would name the method if a machine had taken part, as NLM's XML and a corpus do."""
    original = citation.original
    if citation.indexing_method or not isinstance(original, Original):
        return True
    names = (re.sub(r"[\W_]", "", name).lower() for name in original.columns)
    return original.format in ("pubmed-xml", "jsonl") or "indexingmethod" in names
