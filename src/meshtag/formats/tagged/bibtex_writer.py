"""Writing BibTeX. Our headings are marked keywords, and stand with their exact names in fields of our own."""

import re
from collections.abc import Collection

from meshtag.citation import Citation, Headings
from meshtag.formats.metadata import GroupName, metadata_of
from meshtag.formats.notation import marked, new_headings, new_labels, rejoined, spell, without_ours
from meshtag.formats.output import Output
from meshtag.formats.record import Original, Results, listed, original_in
from meshtag.formats.revision import revised, revisions
from meshtag.formats.tagged.bibtex import as_keyword, field_name, inside, keywords_in
from meshtag.formats.tagged.entries import Entry, entries_of, present
from meshtag.formats.tagged.latex import escape, unescape
from meshtag.labels import DESCRIPTORS, LABEL_SPACES

_NOTES = ("annote", "annotation", "note", "comment")  # where a reference manager puts RIS's notes
_LABEL_FIELDS = {
    **dict.fromkeys(("mesh", "mesh_terms", "mesh-terms"), "mesh"),
    **dict.fromkeys(("document_type", "type"), "types"),
    "mesh_supplementary": "supplementary",
}


def _braced(*entries: Entry) -> list[Entry]:
    return [(name, f"{{{escape(value)}}}") for name, value in present(*entries)]


def _author(name: str) -> str:
    return f"{{{escape(name)}}}" if isinstance(name, GroupName) or " and " in name else escape(name)


def _converted(citation: Citation, number: int, output: Output) -> tuple[str, list[Entry]]:
    record = metadata_of(citation, output)
    key = re.sub(r"[^A-Za-z0-9:./_-]", "", record.other_id or record.pmid or record.doi) or f"record{number}"
    mesh, concepts = list(map(spell, record.mesh)), list(map(spell, record.supplementary))
    links = present(("doi", record.doi), ("url", record.url))  # these two are not LaTeX
    ends = ";" * (len(record.keywords) == 1 and "," in record.keywords[0])  # or its comma would part it
    return f"article{{{key}", [
        *_braced(("title", record.title)),
        *present(("author", " and ".join(map(_author, record.authors)).join("{}") if record.authors else "")),
        *_braced(
            ("journal", record.journal),
            ("year", record.year),
            ("volume", record.volume),
            ("number", record.issue),
            ("pages", record.pages),
            ("issn", record.issn),
            ("language", record.language),
            ("pmid", record.pmid),
            ("abstract", record.abstract),
            ("document_type", "; ".join(record.types)),
            ("mesh", "; ".join(mesh)),
            ("mesh_supplementary", "; ".join(concepts)),
            ("author_keywords", "; ".join(record.keywords) + ends),
        ),
        *((name, re.sub(r"[{}\\]", lambda c: f"%{ord(c[0]):X}", value).join("{}")) for name, value in links),
        *_braced(("keywords", ", ".join(map(as_keyword, [*mesh, *concepts, *record.keywords])))),
    ]


def _kept(original: Original, citation: Citation, output: Output) -> list[Entry]:
    changes = revisions(citation) if output.reviewed else {}
    entries = []
    for column, value in entries_of(original):
        name, text = field_name(column), inside(value)
        if name in _NOTES:
            text = without_ours(text)
        elif changes and name in _LABEL_FIELDS:
            plain = _plain(text)
            text = text if (new := revised(plain, changes[_LABEL_FIELDS[name]])) == plain else escape(new)
        if text == inside(value) and not name.startswith("meshtag_"):
            entries.append((column, value))
        elif text and not name.startswith("meshtag_"):
            entries.append((column, f"{{{text}}}"))
    if changed := changes.get("mesh", {}) | changes.get("supplementary", {}):
        changed |= {as_keyword(old): new for old, new in changed.items()}
        _change_keywords(entries, changed, [], set(listed(original.fields, "mesh")))
        if not any(_LABEL_FIELDS.get(field_name(column)) == "mesh" for column, _ in entries):
            entries += _braced(("mesh", "; ".join(map(spell, citation.headings))))
    return entries


def _plain(latex: str) -> str:
    return unescape(" ".join(latex.split()))


def _change_keywords(
    entries: list[Entry], changes: dict[str, str], added: list[str], headings: Collection[str] = ()
) -> None:
    """Drop our earlier keywords, make the changes to the others, and add these. `headings` stay whole."""
    place = next((n for n, (name, _) in enumerate(entries) if field_name(name) == "keywords"), len(entries))
    name, value = entries[place] if place < len(entries) else ("keywords", "{}")
    if re.search(r'(?:^|["}]\s*#\s*)[A-Za-z]', value):  # it names a @string
        value = re.sub(r" # \{(?:, [^,]*\[meshtag\])+\}$", "", value)
        ours = "".join(f", {escape(as_keyword(text))}" for text in added)
        entries[place] = name, f"{value} # {{{ours}}}" if added else value
    elif changes or added or "meshtag" in value:
        items, separator = keywords_in(inside(value))
        space = "" if separator == "\n" else " "
        if headings and separator == ",":
            items = list(rejoined(items, lambda text: _plain(text) in headings, ","))
        texts = [(item, changes.get(_plain(item))) for item in items]
        texts += [("", text) for text in added]
        items = [item if new is None else new and space + escape(as_keyword(new)) for item, new in texts]
        joined = separator.join(filter(None, items)).strip()
        entries[place : place + 1] = present((name, joined and f"{{{joined}}}"))


def _ours(citation: Citation, headings: Headings, output: Output) -> list[Entry]:
    new = {s.key: new_headings(s.suggested(headings), s.assigned(citation) or ()) for s in LABEL_SPACES}
    return _braced(
        *((f"meshtag_{key}", "; ".join(map(spell, labels))) for key, labels in new.items()),
        ("meshtag_uris", "; ".join(heading.uri for heading in new[DESCRIPTORS.key] if heading.ui)),
        ("meshtag_publication_types", "; ".join(headings.publication_types)),
        ("meshtag_mesh_year", str(headings.mesh_year or "")),
        ("meshtag_reviewed", "yes" if output.reviewed else ""),
    )


def write(results: Results, output: Output) -> None:
    keys: set[str] = set()
    defined: set[str] = set()  # the @string and @preamble blocks that have been written
    for number, (citation, headings) in enumerate(results, 1):
        before: list[str] = []
        if original := original_in("bibtex", citation):
            start, entries = original.text, _kept(original, citation, output)
            defined.update(block for block in original.before if block.startswith("@"))
            before = [
                *original.before,
                *(d for d in original.fields.get("definitions", ()) if d not in defined),
            ]
            defined.update(original.fields.get("definitions", ()))
        else:
            start, entries = _converted(citation, number, output)
            start += f"-{number}" if start in keys else ""  # BibTeX drops an entry whose key it has seen
            keys.add(start)
        _change_keywords(entries, {}, [marked(spell(label)) for label in new_labels(headings, citation)])
        body = "".join(
            f"  {name} = {value},\n" for name, value in entries + _ours(citation, headings, output)
        )
        parts = [*before, f"@{start},\n{body}}}", *(original.after if original else ())]
        output.write("".join(f"{part}\n\n" for part in parts).encode())
