"""What the columns of a table, or the keys of a JSON object, mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.formats.cleaning import is_absent, prose
from meshtag.formats.keywords import is_emtree
from meshtag.formats.plain import from_text
from meshtag.formats.record import Cell, Fields, Original, citation_of, listed
from meshtag.formats.source import ReadOptions

# The names of each role, the most fitting first. Case, spaces and punctuation do not matter.
NAMES = {
    "title": "title translated, title, article title, document title, primary title, title primary, "
    "item title, paper title, study title, brief title, official title, public title, scientific title, "
    "titles, TI, T1, titel, titre, título, display name, project title, grant title, award title, "
    "trial title",
    "abstract": "abstract translated, abstract, abstract note, abstract text, abstracts, notes abstract, "
    "article abstract, AB, N2, brief summary, summary, résumé, resumen, zusammenfassung, project abstract, "
    "project summary, objective, teaser, description",
    # All of these join the abstract.
    "more_text": "public health relevance, PHR, phr text, conditions, interventions",
    "text": "text",
    "id": "id, document id, record id, doc id, article id, paper id, identifier",
    "pmid": "pmid, pubmed id, medline pmid, ids pmid, pubmed, PM",
    "doi": "doi, DI, DO, item doi",
    "accession": "accession number, central id, eid, UT, UT unique wos id, pui, nct number, key, "
    "reference id, covidence, publication id, lens id, external id, trial id, AN, UI, nct id, "
    "application id, appl id, grant id, project id, project number, full project num, project num, "
    "grant number",
    "journal": "journal, source title, publication title, journal book, periodical full, journal name, "
    "journal title, container title, primary location source display name, publication, SO, source",
    "year": "year, publication year, published year, pub year, PY, YR, publication date, date, issued, "
    "fiscal year, FY, start year, start date, project start date, project start",
    "authors": "authors, author, author names, authors primary, AU",
    "volume": "volume, VL",
    "issue": "issue, number, IS",
    "pages": "pages, first page, page start, start page, page, BP",
    "last_page": "last page, page end, end page, other pages, EP",
    "issn": "issn, issn isbn, SN",
    "url": "url, link",
    "keywords": "keywords, manual tags, automatic tags, index keywords, KW",
    "author_keywords": "author keywords, DE",
    "language": "language, LA",
    "supplementary": "supplementary, supplementary concepts, supplementary concept",
    "mesh": "mesh, mesh terms, mesh headings, mesh major, mesh ids, mesh descriptor ui, "
    "mesh descriptor name, headings, subject uris, MH",
    "types": "publication types, publication type, document type, DT",
    "provider": "database, library catalog",
    "indexing_method": "indexing method",
}
# Beside a real abstract column, these are the user's notes.
_VAGUE = ("summary", "description", "objective", "teaser")
_OF_TRIALS = ("conditions", "interventions")  # likewise, unless the table is ClinicalTrials.gov's
TEXT_ROLES = ("title", "abstract", "text", "more_text")
OUR_PREFIX = "meshtag_"
CONTENT_ROLES = (*TEXT_ROLES, "countable")  # records that are only counted need headings, but no text
Layout = dict[str, list[int]]  # for each role that has any, its columns' positions, the most fitting first


def fold(name: Cell) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


_MEANINGS = {
    fold(name): (rank, role) for role, names in NAMES.items() for rank, name in enumerate(names.split(", "))
}


@lru_cache(maxsize=64)
def layout_of(columns: tuple[str, ...], options: ReadOptions | None = None) -> Layout:
    """The roles of these columns. A role that the user gave a column has that one alone, or none."""
    folded = [fold(name) for name in columns]
    named = options.columns if options else {}
    # A PMID that is the id is still one.
    taken = {fold(name) for role, names in named.items() for name in names if role != "id"}
    taken.update(() if {"nctnumber", "nctid"} & {*folded} else _OF_TRIALS)
    layout: Layout = {}
    for _, role, place in sorted((*_MEANINGS[n], p) for p, n in enumerate(folded) if n in _MEANINGS):
        # Web of Science's ID column holds keywords.
        if folded[place] not in taken and not (role == "id" and "ut" in folded):
            layout.setdefault(role, []).append(place)
    if sure := [place for place in layout.get("abstract", ()) if folded[place] not in _VAGUE]:
        layout["abstract"] = sure
    for role, (name, *further) in named.items():
        layout[role] = columns_named(name, columns)
        if role == "abstract":
            layout["more_text"] = [place for other in further for place in columns_named(other, columns)]
    if options and options.counting:
        is_scored = bool({"meshtagscores", "meshtagscore"} & {*folded})
        ours = [n for n, name in enumerate(folded) if is_scored and name in ("meshtaguis", "meshtagui")]
        layout["countable"] = ours + (layout.get("mesh", []) if options.counting == "own" else [])
        if options.counting == "suggested" and "meshtag_reviewed" not in columns:
            layout["counted"] = ours
    return {role: places for role, places in layout.items() if places}


def columns_named(name: str, columns: Sequence[str]) -> list[int]:
    """The places of those with exactly this name, or else of those that differ in case or punctuation."""
    exact = [place for place, column in enumerate(columns) if column.strip() == name]
    return exact or [place for place, column in enumerate(columns) if fold(column) == fold(name)]


def _missing(columns: Sequence[str], options: ReadOptions) -> list[str]:
    return [name for names in options.columns.values() for name in names if not columns_named(name, columns)]


def listing(columns: Sequence[str]) -> str:
    """Some names of columns, for a message."""
    names = [" ".join(name.split())[:40] for name in columns if name.strip()]
    return ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")


def no_title_warning(columns: tuple[str, ...], options: ReadOptions) -> str | None:
    roles = layout_of(columns, options).keys()
    if {"title", "text"} & roles or not roles & set(TEXT_ROLES):
        return None
    found = listing(columns)
    return f"has no title column, so only abstracts are read; found: {found}; name one with --title-column"


def fit(columns: tuple[str, ...], options: ReadOptions) -> int:
    """How well these would serve as a header: the number of known roles, or 0 if they cannot."""
    layout = layout_of(columns, options)
    usable = any(role in layout for role in CONTENT_ROLES) and not _missing(columns, options)
    return len(layout) if usable else 0


def mismatch(columns: Sequence[str], options: ReadOptions) -> str:
    """Why these columns cannot be read, and what to do about it."""
    found = listing(columns)
    if missing := _missing(columns, options):
        return f"no column is named {missing[0]!r}; found: {found}"
    accepted = "title, article title, project title, abstract, abstract note, summary, text"
    return (
        f"no title or abstract column; found: {found}; accepted: {accepted} and the like; "
        "name yours with --title-column or --abstract-column"
    )


def cell_text(cell: Cell) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return str(int(cell))
    return "" if cell is None else str(cell)


def _items(values: Iterable[str]) -> list[str]:
    """The entries of lists written as Python writes them, or as identifiers with only spaces or commas."""
    items = []
    for value in values:
        if re.match(r"\[['\"\]]", value):
            items += [single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", value)]
        elif re.fullmatch(r"(?:(?:<?https?://[^\s,]++|D\d{6,9}+)[\s,]*+)+", value):
            items += value.replace(",", " ").split()
        else:
            items.append(value)
    return items


def row_fields(cells: Sequence[Cell], layout: Layout, columns: Sequence[str] = ()) -> Fields:
    """For each role, the first of its cells that has a value; but all keywords and further text."""
    texts = {place: text for place, text in enumerate(map(cell_text, cells)) if not is_absent(text)}
    found: Fields = {}
    taken: set[int] = set()
    for role, places in layout.items():
        filled = [place for place in places if place in texts]
        found[role] = [
            texts[place] for place in (filled if "keywords" in role or role == "more_text" else filled[:1])
        ]
        is_carried = role != "provider" and not (
            role == "text" and set(layout.get("abstract", ())) & set(texts)
        )
        taken.update(place for place in filled if is_carried and texts[place] in found[role])
    others = ((place, name) for place, name in enumerate(columns) if place in texts and place not in taken)
    found["others"] = [
        name.strip() or f"column {n + 1}" for n, name in others if not name.startswith(OUR_PREFIX)
    ]
    for role in found.keys() & {"mesh", "keywords", "author_keywords", "types"}:
        found[role] = _items(value.strip() for value in found[role])
    if is_emtree(listed(found, "mesh")):  # Ovid has one column for every database's thesaurus
        found["keywords"] = found.pop("mesh") + found.get("keywords", [])
    elif "mesh" in found:  # headings have a column of their own, even where it is empty
        found["author_keywords"] = found.get("author_keywords", []) + found.pop("keywords", [])
    authors = "".join(found.get("authors", ())).split(" and ")
    if all(name.count(",") == 1 and not name.endswith(",") for name in authors):  # as Rayyan writes them
        found["authors"] = authors
    return found


def _first(cells: Sequence[Cell], layout: Layout, *roles: str) -> str:
    for role in roles:
        for place in layout.get(role, ()):
            if not is_absent(text := cell_text(cells[place])):
                return text
    return ""


def row_citation(
    columns: tuple[str, ...], cells: Sequence[Cell], layout: Layout, original: Original | None = None
) -> Citation:
    """`original` may hold more of how the row was found; it gets the columns and cells."""
    original = replace(original or Original("csv"), columns=columns, cells=tuple(cells))
    if "counted" in layout and cells[layout["counted"][0]]:  # our earlier headings are all that is wanted
        identifier = _first(cells, layout, "id", "pmid", "doi", "accession")
        title = _first(cells, layout, *TEXT_ROLES)[:300]
        return Citation(id=identifier or None, title=title, original=original)
    found = row_fields(cells, layout, columns)
    found["id"] = [re.sub(r"^(\d+)\.0$", r"\1", value) for value in found.get("id", ())]
    if (text := found.pop("text", None)) and not found.get("abstract"):
        whole = from_text(text[0])
        has_own_title = found.get("title") and prose(found["title"][0]) != prose(whole.title)
        found["title"], found["abstract"] = (
            (found["title"], text) if has_own_title else ([whole.title], [whole.abstract])
        )
    if more := found.pop("more_text", None):
        found["abstract"] = [*found.get("abstract", ()), *more]
    return citation_of(found, original)
