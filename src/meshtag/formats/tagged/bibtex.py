"""Reading BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bibtexparser import model
from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.formats.cleaning import group_author, labelled_pmids, one_line
from meshtag.formats.keywords import apart_from, is_descriptor, split_keywords
from meshtag.formats.notation import is_ours, rejoined, without_ours
from meshtag.formats.record import (
    Fields,
    Found,
    Original,
    by_role,
    citation_of,
    listed,
    with_surroundings,
)
from meshtag.formats.source import InputFile
from meshtag.formats.tagged.bibtex_blocks import blocks
from meshtag.formats.tagged.latex import unescape

_MACRO = re.compile(r"(?:^|(?<=#))\s*([A-Za-z][\w:.-]*)\s*(?=#|$)")
_JOINT = re.compile(r"[\"}]\s*#\s*[\"{]")
_ROLES = {
    "pmid": "pmid pubmed_id pubmed-id pubmed",
    "doi": "doi",
    "title": "title booktitle",
    "abstract": "abstract abstractnote",
    "journal": "journal journaltitle booktitle",
    "year": "year date",
    "authors": "author",
    "volume": "volume",
    "issue": "number issue",
    "pages": "pages",
    "issn": "issn",
    "url": "url",
    "keywords": "keywords keyword",
    "author_keywords": "author_keywords",
    "language": "language langid",
    "supplementary": "mesh_supplementary",
    "mesh": "mesh mesh_terms mesh-terms",
    "types": "document_type type",
    "provider": "source database",
    "notes": "accession_number note",
}
_READ = {name for names in _ROLES.values() for name in names.split()} | {"subtitle", "eprint", "eprinttype"}


class _Macro(NamedTuple):
    value: str
    definitions: tuple[str, ...]


def _expanded(source: InputFile, line: int, value: str, macros: dict[str, _Macro]) -> _Macro:
    """A value with its `@string` names replaced, and the blocks that define those."""
    used = [macros[name] for name in map(str.lower, _MACRO.findall(value)) if name in macros]
    if not used:
        return _Macro(value, ())
    source.check_size(sum(len(macro.value) + len(macro.definitions) for macro in used), line)
    text = _MACRO.sub(
        lambda name: macros[name[1].lower()].value if name[1].lower() in macros else name[0], value
    )
    return _Macro(text, tuple(dict.fromkeys(block for macro in used for block in macro.definitions)))


def _parts(source: InputFile) -> Iterator[tuple[int, Citation] | str]:
    macros: dict[str, _Macro] = {}
    preambles: list[str] = []
    size = 0
    for line, raw, block in blocks(source):
        if isinstance(block, model.Entry):
            names, values = tuple(f.key for f in block.fields), tuple(f.value for f in block.fields)
            expanded = [_expanded(source, line, value, macros) for value in values]
            kind = re.split(r"[{(]", raw[1:], maxsplit=1)[0].strip()
            original = Original("bibtex", f"{kind}{{{block.key}", names, values)
            found = fields(replace(original, cells=tuple(macro.value for macro in expanded)))
            # These let the entry be written without the rest of its file.
            needed = [
                *(preambles[-10:] if "\\" in raw else ()),
                *(d for m in expanded for d in m.definitions),
            ]
            yield line, citation_of(found | {"definitions": list(dict.fromkeys(needed))}, original)
            continue
        if isinstance(block, model.String):
            value, definitions = _expanded(source, line, block.value, macros)
            macros[block.key.lower()] = _Macro(value, (*definitions, raw))
            size += len(value) + len(definitions)
            source.check_size(size, line)
        elif isinstance(block, model.Preamble):
            preambles.append(raw)
        yield raw


def read(source: InputFile) -> Found:
    """An entry is kept as a row: `text` is its `type{key`, and the cells are its values as written."""
    return with_surroundings(_parts(source), source)


def field_name(column: str) -> str:
    """A comment line inside an entry arrives as part of the next field's name."""
    return one_line(column.rpartition("\n")[2]).lower()


def inside(value: str) -> str:
    """A value without the braces or quotes around its parts."""
    return _JOINT.sub("", value)[1:-1] if value[:1] in ("{", '"') else value


def keywords_in(text: str) -> tuple[list[str], str]:
    """A list's items as written, and its separator: semicolons if it has any, else commas.

    EndNote puts one on a line, which unlike a wrapped list has no indent and no comma at a line's end.
    """
    one_a_line = "\n" in text.strip() and not re.search(r", *\n|\n[ \t]", text)
    separator = ";" if ";" in text else "\n" if one_a_line else ","
    items = _split_outside_braces(text, separator)
    return [item for item in items if item.strip() and not is_ours(item)], separator


def _split_outside_braces(text: str, separator: str) -> list[str]:
    items, start, depth = [], 0, 0
    for mark in re.finditer(rf"[{{}}]|{separator}", text):
        if mark[0] in ("{", "}"):
            depth += 1 if mark[0] == "{" else -1
        elif not depth:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [*items, text[start:]]


def as_keyword(text: str) -> str:
    """Zotero splits keywords at every comma, in braces or not, so those that we write have none.

    Nor have they a semicolon, which would be taken for the separator of the whole list.
    """
    return " ".join(re.sub("[,;]", " ", text).split())


def _authors(value: str) -> list[str]:
    """The names between each `and` outside braces. One that is wholly in braces is a group's."""
    names = [name.strip() for name in _split_outside_braces(value, r"\sand\s")]
    return [
        group_author(name) if name[:1] == "{" and len(_split_outside_braces(name, r"[^{}]")) == 1 else name
        for name in names
    ]


def _pairs(original: Original) -> Iterator[tuple[str, str]]:
    for name, value in zip(map(field_name, original.columns), map(str, original.cells), strict=True):
        text = inside(value)
        if name not in _READ:
            yield name, "" if name.startswith("meshtag_") else without_ours(text)
            continue
        parts = [text]
        if name == "author":
            parts = _authors(text)
        elif name == "author_keywords":
            parts = _split_outside_braces(text, ";") if ";" in text else keywords_in(text)[0]
        elif "keyword" in name:
            parts = keywords_in(text)[0]
        parts = [" ".join(part.split()) for part in parts]
        yield from ((name, part if name == "url" else unescape(part)) for part in parts)


def _keywords(original: Original, found: Fields) -> list[str]:
    """Those that no other field lists. Zotero puts commas between keywords that have commas of their own."""
    keywords = found["keywords"]
    exact = [item for role in ("mesh", "supplementary", "author_keywords") for item in listed(found, role)]
    named = zip(map(field_name, original.columns), map(str, original.cells), strict=True)
    lists = (inside(value) for name, value in named if name in _ROLES["keywords"].split())
    if all(keywords_in(text)[1] == "," for text in lists):
        if found["mesh"]:
            keywords = list(rejoined(keywords, set(exact).__contains__))
        elif split_keywords(keywords, " ".join(found["provider"]))[0]:
            keywords = list(rejoined(keywords, is_descriptor))
    present = set(keywords)
    return apart_from(keywords, (item if item in present else as_keyword(item) for item in exact))


def fields(original: Original) -> Fields:
    pairs = list(_pairs(original))
    found = by_role(pairs, _ROLES, implied="subtitle")
    found["others"] += [name for name, _ in pairs if name in _ROLES["notes"].split()]
    if (kind := original.text.partition("{")[0].lower()) != "article":
        found["others"].append(f"the type {kind}")
    found["keywords"] = _keywords(original, found)
    if found["authors"][-1:] == ["others"]:  # BibTeX's "et al."
        found["authors"].pop()
        found["others"].append('"and others" after the authors')
    if not found["supplementary"]:
        del found["supplementary"]
    if subtitles := [value for name, value in pairs if name == "subtitle" and value]:
        found["title"] = [": ".join(found["title"] + subtitles)]
    if ("eprinttype", "pmid") in pairs or ("eprinttype", "pubmed") in pairs:
        found["pmid"] += [value for name, value in pairs if name == "eprint"]
    found["pmid"] += labelled_pmids("\n".join(found.pop("notes")))
    found["accession"] = [original.text.partition("{")[2]]
    found["pages"] = [pages.replace("--", "-") for pages in found["pages"]]
    return found
