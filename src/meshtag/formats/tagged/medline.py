"""MEDLINE text, which PubMed calls "PubMed format" and saves as .nbib or .txt; and Ovid's kind of it."""

import re
import textwrap
from collections.abc import Iterator

from meshtag.citation import Citation
from meshtag.formats.metadata import metadata_of
from meshtag.formats.notation import is_ours, marked, new_headings, parse_headings, provenance, spell
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, Found, Original, Results, by_role, citation_of, original_in
from meshtag.formats.source import InputFile
from meshtag.formats.tagged.entries import (
    Entry,
    entries_of,
    insert,
    lines_of,
    original_of,
    present,
    split_entries,
)
from meshtag.labels import LABEL_SPACES

_TAG = re.compile(r"(?=[A-Z0-9 ]{4}-)([A-Z][A-Z0-9]{1,3}) *-(?: |$)| {0,3}(PMID) ?- ?|(TI|AB|MH) - ")
_STORED = re.compile(r"\n([A-Z][A-Z0-9]{1,3}) *- ")
_COUNTER = re.compile(r"<\d+\.? ?>\s*")  # Ovid numbers its records
_INDENT = " " * 6
_ROLES = {
    "pmid": "PMID UI",
    "doi": "DO",
    "accession": "OID PMID UI AN",
    "title": "TI BTI TT",
    "abstract": "AB OAB",
    "journal": "TA JT",
    "year": "DP YR",
    "authors": "FAU AU CN",
    "volume": "VI",
    "issue": "IP",
    "pages": "PG",
    "issn": "IS",
    "keywords": "OT",
    "mesh": "MH",
    "types": "PT",
}
# Each label space's tag and notation. 0 stands for "no registry number".
_PLACES = {"headings": ("MH", "{}"), "supplementary": ("RN", "0 ({})")}
# In Ovid's other databases UI is not a PMID, and MH holds another thesaurus.
_OTHER_ROLES = _ROLES | {"pmid": "PMID PM", "keywords": "MH", "mesh": ""}


def _records(source: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and lines.

    A record ends where its PMID or title comes again, or its first tag after an empty line. So a stray
    empty line does not split it.
    """
    lines: list[str] = []
    notes: list[str] = []  # untagged text after an empty line: the record's own only if the record goes on
    seen: dict[str, int] = {}
    start = size = gap = gap_line = 0
    after_gap = False
    for number, line in lines_of(source):
        size += len(line) + 1
        source.check_size(size, start or number)
        if found := _TAG.match(line):
            tag = found[found.lastindex or 1]
            if after_gap:
                gap, gap_line = len(lines), number
            reopens = after_gap and "TI" in seen and lines[0].startswith(f"{tag:<4}-")
            if reopens or (tag in seen and (tag != "TI" or gap > seen[tag])):
                end, next_start = (gap, gap_line) if tag == "TI" else (len(lines), number)
                yield start, lines[:end]
                lines, notes, start, size, gap = lines[end:], [], next_start, 0, 0
                seen = {kept[:4].rstrip(): n for n, kept in enumerate(lines) if kept[:4] in ("PMID", "UI  ")}
            lines += notes
            if tag in ("PMID", "UI", "TI"):
                seen[tag] = len(lines)
            lines.append(f"{tag:<4}- {line[found.end() :]}")
            start, notes, after_gap = start or number, [], False
        elif not line.strip() or _COUNTER.fullmatch(line):
            after_gap = True
        elif lines:
            indented = line if line.startswith(_INDENT) else _INDENT + line.lstrip()
            (notes if notes or (after_gap and line[0] not in " \t") else lines).append(indented)
    if lines:
        yield start, lines


def fields(original: Original) -> Fields:
    entries = [(tag, " ".join(value.split())) for tag, value in entries_of(original)]
    is_medline = all("medline" in value.lower() for tag, value in entries if tag == "DB")
    found = by_role(entries, _ROLES if is_medline else _OTHER_ROLES)
    found["pmid"] = [value.partition(" [")[0] for value in found["pmid"]]  # Ovid adds a link
    found["doi"] += [value for tag, value in entries if tag in ("LID", "AID") and value.endswith("[doi]")]
    found["issn"] = [value.split()[0] for value in found["issn"]]
    found["abstract"] = found["abstract"][: None if "AB" in original.columns else 1]
    return found


def read(source: InputFile) -> Found:
    ends_with_source = False
    for line, lines in _records(source):
        original = original_of("medline", split_entries("\n".join(lines), _STORED))
        citation = citation_of(fields(original), original, from_nlm=True)
        # The format has no end mark, but PubMed closes every article with an SO line.
        closed = not {"SO", "BTI"}.isdisjoint(original.columns)
        has_text = not {"TI", "BTI", "TT", "AB"}.isdisjoint(original.columns)
        from_pubmed = ends_with_source or "LR" in original.columns
        if source.ends_mid_line and not closed and (from_pubmed or not has_text):
            raise source.truncated(line)
        ends_with_source = closed
        if has_text:
            yield line, citation
        else:
            source.skip("the record has neither a title (TI) nor an abstract (AB)", line)


def _wrapped(value: str) -> str:
    lines = textwrap.wrap(value, 82, break_long_words=False, break_on_hyphens=False)
    return f"\n{_INDENT}".join(lines)


def _converted(citation: Citation, output: Output) -> list[Entry]:
    record = metadata_of(citation, output)
    before = present(("IS", record.issn), ("VI", record.volume), ("IP", record.issue), ("DP", record.year))
    after = present(
        ("PG", record.pages),
        ("AB", _wrapped(record.abstract)),
        *((tag, author) for author in record.authors for tag in ("FAU", "AU")),
        ("PT", record.types),
        ("TA", record.journal),
        ("JT", record.journal),
        ("MH", map(spell, record.mesh)),
        ("OID", record.other_id),
        ("OT", record.keywords),
        ("AID", record.doi and f"{record.doi} [doi]"),
    )
    return [("PMID", record.pmid), *before, ("TI", _wrapped(record.title)), *after]


def write(results: Results, output: Output) -> None:
    for citation, headings in results:
        original = original_in("medline", citation)
        entries = entries_of(original) if original else _converted(citation, output)
        entries = [
            (tag, value) for tag, value in entries if not (tag in ("MH", "RN", "PT", "GN") and is_ours(value))
        ]
        types = [marked(n) for n in headings.publication_types if n not in (citation.publication_types or ())]
        insert(entries, "PT", types, last="SO")
        added = []
        for space in LABEL_SPACES:
            tag, notation = _PLACES[space.key]
            own = parse_headings(value for found, value in entries if found == tag)
            new = [marked(notation.format(spell(h))) for h in new_headings(space.suggested(headings), own)]
            insert(entries, tag, new, last="SO")
            added += new
        insert(entries, "GN", [provenance(headings)] if added or types else [], last="SO")
        output.write(("".join(f"{tag:<4}- {value}\n" for tag, value in entries) + "\n").encode())
