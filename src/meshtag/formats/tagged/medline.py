"""Reading MEDLINE text, which PubMed calls "PubMed format" and saves as .nbib or .txt; and Ovid's."""

import re
from collections.abc import Iterator
from itertools import pairwise

from meshtag.citation import Citation
from meshtag.formats.cleaning import group_author, is_absent, is_english
from meshtag.formats.notation import (
    is_ours,
    parse_heading,
)
from meshtag.formats.record import Fields, Found, Original, by_role, citation_of, with_surroundings
from meshtag.formats.source import InputFile
from meshtag.formats.tagged.entries import (
    DASH,
    Entry,
    entries_of,
    lines_of,
    original_of,
    split_entries,
)

_TAG = re.compile(
    rf"(?=[A-Z0-9 ]{{4}}{DASH})([A-Z][A-Z0-9]{{1,3}}) *{DASH}(?: |$)"
    rf"| {{0,3}}(PMID) ?{DASH} ?|(TI|AB|MH) {DASH} "
)
_REGISTERED = re.compile(r"(?:EC \S+|[0-9A-Z-]+) \((.+)\)")  # a registry number, and the substance's name
_STORED = re.compile(r"\n([A-Z][A-Z0-9]{1,3}) *- ")
_COUNTER = re.compile(r"<\d+\.? ?>\s*")  # Ovid numbers its records
INDENT = " " * 6
_ROLES = {
    "pmid": "PMID UI",
    "doi": "DO",
    "accession": "OID PMID UI AN",
    "title": "TI BTI TT",
    "abstract": "AB",
    "journal": "TA JT",
    "year": "DP YR",
    "authors": "FAU AU",
    "volume": "VI",
    "issue": "IP",
    "pages": "PG",
    "issn": "IS",
    "language": "LA",
    "keywords": "OT",
    "supplementary": "RN NM",
    "mesh": "MH",
    "types": "PT",
}
# In Ovid's other databases UI is not a PMID, and MH holds another thesaurus.
_OTHER_ROLES = _ROLES | {"pmid": "PMID PM", "keywords": "MH", "mesh": "", "supplementary": ""}


def _records(source: InputFile) -> Iterator[tuple[int, list[str]] | str]:
    """Each record's first line number and lines, and each line that stands between records.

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
                yield from map(str.strip, notes)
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
            indented = line if line.startswith(INDENT) else INDENT + line.lstrip()
            (notes if notes or (after_gap and line[0] not in " \t") else lines).append(indented)
        else:
            yield line
    if lines:
        yield start, lines
        yield from map(str.strip, notes)


def fields(original: Original) -> Fields:
    entries = [(tag, " ".join(value.split())) for tag, value in entries_of(original)]
    is_medline = all("medline" in value.lower() for tag, value in entries if tag == "DB")
    found = by_role(entries, _ROLES if is_medline else _OTHER_ROLES, implied="AU CN JT SO OABL")
    found["pmid"] = [value.partition(" [")[0] for value in found["pmid"]]  # Ovid adds a link
    found["doi"] += [value for tag, value in entries if tag in ("LID", "AID") and value.endswith("[doi]")]
    found["issn"] = [value.split()[0] for value in found["issn"]]
    people = "FAU" if "FAU" in original.columns else "AU"
    found["authors"] = [group_author(v) if tag == "CN" else v for tag, v in entries if tag in (people, "CN")]
    found["abstract"] = found["abstract"] or _other_abstract(entries)
    # RN also lists the substances that are descriptors, and those are among the headings.
    descriptors = {parse_heading(text).name for text in found["mesh"]}
    substances = (substance_in(value) for value in found["supplementary"] if not is_ours(value))
    found["supplementary"] = [name for name in substances if name not in descriptors]
    return found


def substance_in(value: str) -> str:
    """The name in an RN entry."""
    value = " ".join(value.split())
    return found[1] if (found := _REGISTERED.fullmatch(value)) else value


def _other_abstract(entries: list[Entry]) -> list[str]:
    """The first OAB that is in English, else the first. OABL follows each that names its language."""
    others = [
        (tag_after == "OABL" and not is_english(language), text)
        for (tag, text), (tag_after, language) in pairwise([*entries, ("", "")])
        if tag == "OAB" and not is_absent(text)
    ]
    return [min(others, key=lambda other: other[0])[1]] if others else []


def _parts(source: InputFile) -> Iterator[tuple[int, Citation] | str]:
    ends_with_source = False
    for record in _records(source):
        if isinstance(record, str):
            yield record
            continue
        line, lines = record
        original = original_of("medline", split_entries("\n".join(lines), _STORED))
        citation = citation_of(fields(original), original, from_nlm=True)
        # The format has no end mark, but PubMed closes every article with an SO line.
        closed = not {"SO", "BTI"}.isdisjoint(original.columns)
        has_text = not {"TI", "BTI", "TT", "AB", "OAB"}.isdisjoint(original.columns)
        from_pubmed = ends_with_source or "LR" in original.columns
        if source.ends_mid_line and not closed and (from_pubmed or not has_text):
            raise source.truncated(line)
        ends_with_source = closed
        if has_text:
            yield line, citation
        else:
            source.skip("the record has neither a title (TI) nor an abstract (AB)", line)


def read(source: InputFile) -> Found:
    return with_surroundings(_parts(source), source)
