"""RIS, in its vendors' dialects."""

import re
from collections.abc import Iterator

from meshtag.citation import Citation
from meshtag.formats.cleaning import labelled_pmids
from meshtag.formats.metadata import metadata_of
from meshtag.formats.notation import MARK, is_ours, marked, new_labels, provenance, spell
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

_STRICT = re.compile(r"([A-Z][A-Z0-9]{1,3})  - ?")
_LOOSE = re.compile(r"[ \t]*([A-Z][A-Z0-9]{1,3})[ \t]+-(?:[ \t]|$)")  # only for records whose TY is so
_EDGE = re.compile(r"[ \t]*(?:(TY)[ \t]{1,2}-[ \t]*(?=\w*[ \t]*$)|(TY)  - ?|(ER)(?:[ \t]+-[ \t]*$|  -))")
_STORED = re.compile(r"\n([A-Z][A-Z0-9]{1,3})  - ")
_OVID_LINK = re.compile(r"ovid\S*[?&]D=(?:(em)|med|mes|prem|pmnm)\S*&AN=(\d+)")
_ROLES = {
    "doi": "DO DI DOI L3",
    "accession": "AN ID U2",
    "title": "TI T1 CT BT TT ST",
    "abstract": "AB N2",
    "journal": "JF JO T2 JA J2 J1",
    "year": "PY Y1 DA",
    "authors": "AU A1",
    "volume": "VL",
    "issue": "IS",
    "pages": "SP",
    "last_page": "EP",
    "issn": "SN",
    "url": "UR",
    "keywords": "KW K1",
    "mesh": "MH",
    "types": "PT M3",
}
# Where each vendor keeps the PMID. Elsewhere these tags hold other numbers.
_PMID_TAGS = {
    "pubmed central|embase.*nlm|nlm.*embase": "",
    "embase": "C5",
    "scopus": "C2",
    "ovid medline": "AN ID",
    r"nlm|pubmed|medline|\b(?:cmedm|mdc|mnh)\b": "AN",  # the codes are EBSCO's
}


def _records(source: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and lines. Whatever stands between records is dropped."""
    lines: list[str] = []
    start = size = last_tag = 0
    tag_line, typed, any_closed, any_open = _STRICT, False, False, False
    for number, line in lines_of(source):
        found = _EDGE.match(line) or tag_line.match(line)
        tag = found[found.lastindex or 1] if found else ""
        if tag in ("TY", "ER"):
            if typed and tag == "TY":  # no ER: the record ends at the first empty line after its last tag
                gaps = (n for n in range(last_tag, len(lines)) if not lines[n].strip())
                lines, any_open = lines[: next(gaps, len(lines))], True
            if typed or any(text.startswith(("TI  -", "T1  -", "AB  -")) for text in lines):
                yield start, lines
            lines, size, typed = [], 0, tag == "TY"
            any_closed |= tag == "ER"
            tag_line = _LOOSE if typed and not line.startswith("TY  -") else _STRICT
        if found and tag != "ER":
            start, last_tag = start if lines else number, len(lines)
            lines.append(f"{tag}  - {line[found.end() :]}")
        elif lines:
            lines.append(line)
        if lines:
            size += len(line) + 1
            source.check_size(size, start)
    if typed and any_open and not any_closed:  # this vendor writes no ER at all
        yield start, lines
    elif typed or (lines and source.ends_mid_line):
        raise source.truncated(start)


def fields(original: Original) -> Fields:
    entries = entries_of(original)
    found = by_role(entries, _ROLES)
    provider = " ".join(value for tag, value in entries if tag in ("DB", "DP"))
    if "embase.com" in " ".join(found["url"]):
        provider = "Embase"
    found["pmid"] = []
    # Ovid may name the database only in its link, and a reference manager puts its own number in ID.
    if link := _OVID_LINK.search(" ".join(value for tag, value in entries if tag in ("L2", "UR"))):
        provider, found["pmid"] = ("Embase", []) if link[1] else ("Ovid MEDLINE", [link[2]])
    tags = next((tags for sign, tags in _PMID_TAGS.items() if re.search(sign, provider.lower())), "")
    numbers = by_role(entries, {"pmid": f"PMID PM {tags}"})["pmid"]
    found["pmid"] += [number.rpartition(";")[2] for number in numbers]  # ProQuest's own comes first
    found["pmid"] += labelled_pmids("\n".join(v for tag, v in entries if tag in ("AN", "C2", "C3", "N1")))
    found["provider"] = [provider]
    found["mesh"] = [" ".join(value.split()) for value in found["mesh"]]
    found["types"] = [value for value in found["types"] if not value.strip().startswith(("10.", "http"))]
    return found


def read(source: InputFile) -> Found:
    for line, lines in _records(source):
        original = original_of("ris", split_entries("\n".join(lines).rstrip("\n"), _STORED))
        yield line, citation_of(fields(original), original)


def _without_ours(entries: list[Entry]) -> list[Entry]:
    """Drop what an earlier run added, even if a reference manager has since joined it to other values."""
    kept = []
    for tag, value in entries:
        if tag in ("KW", "N1") and MARK in value:
            lines = (";".join(p for p in line.split(";") if not is_ours(p)) for line in value.split("\n"))
            value = "\n".join(filter(str.strip, lines))
            if not value:
                continue
        kept.append((tag, value))
    return kept


def _converted(citation: Citation, output: Output) -> list[Entry]:
    record = metadata_of(citation, output)
    first_page, _, last_page = record.pages.partition("-")
    return present(
        ("TY", "JOUR"),
        ("TI", record.title),
        ("AU", record.authors),
        ("T2", record.journal),
        ("PY", record.year),
        ("VL", record.volume),
        ("IS", record.issue),
        ("SP", first_page),
        ("EP", last_page.lstrip("-")),
        ("SN", record.issn),
        ("DO", record.doi),
        ("UR", record.url),
        ("AN", record.pmid),
        ("DB", record.pmid and "PubMed" if record.mesh or not record.keywords else ""),
        ("ID", record.other_id),
        ("AB", record.abstract),
        ("M3", "; ".join(record.types)),
        ("KW", [*map(spell, record.mesh), *record.keywords]),
        ("N1", record.pmid and f"PMID: {record.pmid}"),
    )


def write(results: Results, output: Output) -> None:
    for citation, headings in results:
        original = original_in("ris", citation)
        entries = _without_ours(entries_of(original)) if original else _converted(citation, output)
        if entries[0][0] != "TY":
            entries.insert(0, ("TY", "JOUR"))
        keywords = [marked(spell(heading)) for heading in new_labels(headings, citation)]
        notes = [marked(f"Publication type: {name}") for name in headings.publication_types]
        insert(entries, "KW", keywords)
        insert(entries, "N1", [*notes, provenance(headings)] if keywords or notes else [])
        text = "".join(f"{tag}  - {value}\n" for tag, value in entries) + "ER  - \n\n"
        output.write(text.replace("\n", "\r\n").encode())
