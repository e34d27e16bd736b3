"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from itertools import accumulate

from bibtexparser import model
from bibtexparser.splitter import Splitter

from meshtag.citation import Citation
from meshtag.formats import limits
from meshtag.formats.cleaning import labelled_pmids, one_line
from meshtag.formats.metadata import metadata_of
from meshtag.formats.notation import is_ours, marked, new_labels, spell
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, Found, Original, Results, by_role, citation_of, original_in
from meshtag.formats.source import InputFile
from meshtag.formats.tagged.entries import Entry, entries_of, present
from meshtag.formats.tagged.latex import escape, unescape

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # we report faults ourselves

_START = re.compile(r"[ \t]*@[A-Za-z]+[ \t]*[{(]")
_SEAM = re.compile(r"(?<=,\})(?=@[A-Za-z]+\{)")  # IEEE Xplore starts an entry on the line that ends the last
_KEYLESS = re.compile(r"\A(\s*@(?!string|comment|preamble)[a-z]+\s*\{)(?=\s*[\w-]+\s*=)", re.IGNORECASE)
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
    "keywords": "keywords keyword author_keywords",
    "mesh": "mesh mesh_terms mesh-terms",
    "types": "document_type type",
    "provider": "source database",
    "notes": "accession_number note",
}
_READ = {name for names in _ROLES.values() for name in names.split()} | {"subtitle", "eprint", "eprinttype"}


def _chunks(source: InputFile) -> Iterator[tuple[int, str, bool]]:
    """The text from each line that starts a block to the next such line, and whether it is the last."""
    lines: list[str] = []
    start = size = 0
    for number, line in ((n, part) for n, whole in source.lines() for part in _SEAM.split(whole)):
        if _START.match(line):
            if lines:
                yield start, "\n".join(lines), False
            lines, start, size = [], number, 0
        if start:
            lines.append(line)
            size += len(line) + 1
            source.check_size(size, start)
    if lines:
        yield start, "\n".join(lines), True


def _expanded(source: InputFile, line: int, value: str, macros: dict[str, str]) -> str:
    """A value with its `@string` names replaced, so that the entry stands alone."""
    source.check_size(sum(len(macros.get(name.lower(), "")) for name in _MACRO.findall(value)), line)
    return _MACRO.sub(lambda name: macros.get(name[1].lower(), name[0]), value)


def read(source: InputFile) -> Found:
    """An entry is kept as a row: `text` is its `type{key`, and the cells are its values as written."""
    macros: dict[str, str] = {}
    for start, chunk, is_last in _chunks(source):
        steps = (1 if brace == "{" else -1 for brace in re.findall("[{}]", chunk))
        if max(accumulate(steps), default=0) > limits.NESTING:
            source.skip(limits.TOO_DEEP, start)
            continue
        for found in Splitter(_KEYLESS.sub(r"\1,", chunk)).split().blocks:
            line = start + (found.start_line or 0)
            block = getattr(found, "ignore_error_block", None) or found  # a repeated field does no harm
            if isinstance(block, model.String):
                macros[block.key.lower()] = _expanded(source, line, block.value, macros)
                source.check_size(sum(map(len, macros.values())), line)
            elif isinstance(block, model.Entry):
                # A comment line inside an entry arrives as part of the next field's name.
                names = tuple(one_line(field.key.rpartition("\n")[2]) for field in block.fields)
                values = tuple(_expanded(source, line, field.value, macros) for field in block.fields)
                original = Original("bibtex", f"{block.entry_type}{{{block.key}", names, values)
                yield line, citation_of(fields(original), original)
            elif isinstance(block, model.ParsingFailedBlock):
                if is_last and not chunk.rstrip().endswith("}"):
                    raise source.truncated(line)
                source.skip("bad BibTeX: a brace, quote, comma or = is missing in this entry", line)


def _inside(value: str) -> str:
    """A value without the braces or quotes around its parts."""
    return _JOINT.sub("", value)[1:-1] if value[:1] in ("{", '"') else value


def _keywords(inside: str) -> tuple[list[str], str]:
    """A list's items as written, and its separator: semicolons if it has any, else commas.

    EndNote puts one on a line, which unlike a wrapped list has no indent and no comma at a line's end.
    """
    one_a_line = "\n" in inside.strip() and not re.search(r", *\n|\n[ \t]", inside)
    separator = ";" if ";" in inside else "\n" if one_a_line else ","
    items, depth = [""], 0
    for piece in re.split(r"([{},;\n])", inside):
        depth += (piece == "{") - (piece == "}")
        if piece == separator and not depth:
            items.append("")
        else:
            items[-1] += piece
    return [item for item in items if item.strip() and not is_ours(item)], separator


def fields(original: Original) -> Fields:
    pairs = []
    for name, value in zip(map(str.lower, original.columns), original.cells, strict=True):
        if name in _READ:
            inside = _inside(str(value))
            parts = [inside]
            if name == "author":
                parts = re.split(r"\sand\s", inside)
            elif "keyword" in name:
                parts = _keywords(inside)[0]
            parts = [" ".join(part.split()) for part in parts]
            pairs += [(name, part if name == "url" else unescape(part)) for part in parts]
    found = by_role(pairs, _ROLES)
    if subtitles := [value for name, value in pairs if name == "subtitle" and value]:
        found["title"] = [": ".join(found["title"] + subtitles)]
    if ("eprinttype", "pmid") in pairs or ("eprinttype", "pubmed") in pairs:
        found["pmid"] += [value for name, value in pairs if name == "eprint"]
    found["pmid"] += labelled_pmids("\n".join(found.pop("notes")))
    found["accession"] = [original.text.partition("{")[2]]
    found["pages"] = [pages.replace("--", "-") for pages in found["pages"]]
    return found


def _converted(citation: Citation, number: int, output: Output) -> tuple[str, list[Entry]]:
    record = metadata_of(citation, output)
    key = re.sub(r"[^A-Za-z0-9:./_-]", "", record.other_id or record.pmid or record.doi) or f"record{number}"
    entries = present(
        ("title", record.title),
        ("author", " and ".join(record.authors)),
        ("journal", record.journal),
        ("year", record.year),
        ("volume", record.volume),
        ("number", record.issue),
        ("pages", record.pages),
        ("issn", record.issn),
        ("pmid", record.pmid),
        ("abstract", record.abstract),
        ("document_type", "; ".join(record.types)),
        ("mesh", "; ".join(map(spell, record.mesh))),
    )
    entries = [(name, escape(value)) for name, value in entries]
    links = present(("doi", record.doi), ("url", record.url))  # these two are not LaTeX
    entries += [(name, re.sub(r"[{}\\]", lambda c: f"%{ord(c[0]):X}", value)) for name, value in links]
    keywords = [*map(spell, record.mesh), *record.keywords]
    entries += present(("keywords", ", ".join(_item(keyword, ",") for keyword in keywords)))
    return f"article{{{key}", [(name, f"{{{value}}}") for name, value in entries]


def _item(text: str, separator: str) -> str:
    return f"{{{escape(text)}}}" if separator in text else escape(text)


def _with_keywords(entries: list[Entry], added: list[str]) -> None:
    place = next((n for n, (name, _) in enumerate(entries) if name.lower() == "keywords"), len(entries))
    name, value = entries[place] if place < len(entries) else ("keywords", "{}")
    items, separator = _keywords(_inside(value))
    space = "" if separator == "\n" else " "
    joined = separator.join([*items, *(space + _item(text, separator) for text in added)]).strip()
    entries[place : place + 1] = present((name, joined and f"{{{joined}}}"))


def write(results: Results, output: Output) -> None:
    keys: set[str] = set()
    for number, (citation, headings) in enumerate(results, 1):
        if original := original_in("bibtex", citation):
            start, entries = original.text, entries_of(original)
        else:
            start, entries = _converted(citation, number, output)
            start += f"-{number}" if start in keys else ""  # BibTeX drops an entry whose key it has seen
            keys.add(start)
        entries = [(name, value) for name, value in entries if not name.lower().startswith("meshtag_")]
        _with_keywords(entries, [marked(spell(h)) for h in new_labels(headings, citation)])
        ours = present(
            ("meshtag_publication_types", "; ".join(headings.publication_types)),
            ("meshtag_mesh_year", str(headings.mesh_year or "")),
        )
        entries += [(name, f"{{{escape(value)}}}") for name, value in ours]
        body = "".join(f"  {name} = {value},\n" for name, value in entries)
        output.write(f"@{start},\n{body}}}\n\n".encode())
