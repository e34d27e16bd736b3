"""Reading RIS, in its vendors' dialects."""

import re
from collections.abc import Iterator

from meshtag.citation import Citation
from meshtag.formats.cleaning import labelled_pmids, prose
from meshtag.formats.keywords import apart_from
from meshtag.formats.record import Fields, Found, Original, by_role, citation_of, listed, with_surroundings
from meshtag.formats.source import InputFile
from meshtag.formats.tagged.entries import entries_of, original_of, split_entries
from meshtag.formats.tagged.ris_records import records

# RIS has one tag for headings and keywords, so a converted record says in notes which are which.
LISTING_NOTES = {"mesh": "MeSH headings: ", "supplementary": "MeSH supplementary concepts: "}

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
    "language": "LA",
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


def fields(original: Original) -> Fields:
    entries = entries_of(original)
    found = by_role(entries, _ROLES, implied="TY PMID PM")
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
    found["others"] += [f"the type {kind}" for tag, kind in entries if tag == "TY" and kind.strip() != "JOUR"]
    notes = [value for tag, value in entries if tag == "N1" and "MeSH " in value]
    return _with_listings(found, [prose(part) for note in notes for part in re.split(r"</?p>", note)])


def _with_listings(found: Fields, notes: list[str]) -> Fields:
    for role, label in LISTING_NOTES.items():
        if listings := [note.removeprefix(label) for note in notes if note.startswith(label)]:
            found[role] = listed({role: listings}, role)  # "none" is no item
            keywords = [
                word
                for kind in ("author_keywords", "keywords")
                for word in listed(found, kind, with_concepts=True)
            ]
            found["keywords"], found["author_keywords"] = [], apart_from(keywords, found[role])
    return found


def _parts(source: InputFile) -> Iterator[tuple[int, Citation] | str]:
    for record in records(source):
        if isinstance(record, str):
            yield record
        else:
            original = original_of("ris", split_entries("\n".join(record.lines).rstrip("\n"), _STORED))
            yield record.start, citation_of(fields(original), original)


def read(source: InputFile) -> Found:
    return with_surroundings(_parts(source), source)
