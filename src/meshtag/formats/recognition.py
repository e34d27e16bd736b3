"""Telling a file's format from its first text. The name only decides between plain text and a refusal."""

import re

from meshtag.formats.registry import suffix_of
from meshtag.formats.source import CHUNK, Source

RECORD_LISTS = ("articles", "documents", "records", "results", "items", "data")  # keys in a JSON document

_UNREAD_BYTES = {
    b"%PDF": "is a PDF file; give its title and abstract as text",
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Office file; save it as .xlsx or CSV",
    b"{\\rtf": "is rich text (RTF); save it as plain text",
}
_XML = {
    "pubmed-xml": r"<(?:Pubmed(?:Book)?Article|MedlineCitation)(?:Set)?[\s/>]",
    "endnote-xml": r"<records>\s*(?:<record[\s>]|</records>)",
    "jats": r"<pmc-articleset[\s>]|<article[\s>](?s:.*)<(?:front|processing-meta)[\s>]",
}
_TAGGED = {
    "ris": r"^[ \t]*TY {1,2}-[ \t]*\w",
    "medline": r"^[ \t]*PMID ?-|^UI  - |^VN  - Ovid",
    "wos": r"^FN .*\nVR |^PT [A-Z] *\n[A-Z][A-Z0-9] ",
    "bibtex": r"^[ \t]*@(?:[A-Za-z]+[ \t]*[{(]\s*+[^\n,={}]*+\s*[,=])",
    "jsonl": r'^\{ ?".*\}[ \t]*$',  # below a damaged first line
    "oclc": r"^(?:[^\t\n]*\t)*\[(?:title|abstract):",
}
_UNREAD_TEXT = {
    r"^%0 \w": "EndNote's tagged text",
    r"^RT [A-Z].*\n[A-Z][A-Z0-9] ": "RefWorks' tagged text",
    r"^PMID: \d+(?s:.*)^PMID: \d+|\A1: .*\n(?s:.*)^2: ": "PubMed's Abstract or Summary text",
    r"^<\d+\.? ?>\s*\n[A-Z][A-Za-z ]+\n  ": "Ovid's text with long labels",
    r"^Record #\d+ of \d+\s*\nID: ": "the Cochrane Library's plain text",
    r"\AScopus\s+EXPORT DATE:": "Scopus's plain text",
    r"^ProQuest document ID: ": "ProQuest's plain text",
}
_TEXT_AND_SUBJECTS = r'(?:[^\t\n]*\n){0,5}[^\t\n]*\t[" ]*(?:(?:<?https?://\S++|D\d{6,9}+) *)+(?:["\t\n]|\Z)'
_TEXT_SUFFIXES = {"", ".txt", ".text", ".md"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}


def recognise(source: Source) -> str:
    """The name of the source's format."""
    if source.start.startswith(b"PK\x03\x04"):
        return "xlsx"
    for signature, cause in _UNREAD_BYTES.items():
        if source.start.startswith(signature):
            raise source.error(cause)
    head = source.head().lstrip().replace("\xa0", " ")
    if not head and len(source.start) < CHUNK:
        raise source.error("is empty")
    if 50 * len(re.findall("[\x00-\x08\x0e-\x1a]", head[:4096])) > max(len(head[:4096]), 100):
        raise source.error("is not text; if it is UTF-16 with no byte order mark, give --encoding utf-16-le")
    if head.startswith("```"):
        raise source.error("begins with a Markdown code fence (```); remove the fence", 1)
    return _structured(source, head) or _loose(source, head)


def _structured(source: Source, head: str) -> str | None:
    """The formats that announce themselves."""
    if re.match(r"(?://.*\s*)?(?:\{\s*[\"}]|\[\s*[{\]])", head):
        return "jsonl" if _has_an_object_a_line(head) else "json"
    if re.match(r"<[?!A-Za-z]", head):
        if re.search(r"<!DOCTYPE html|<html[\s>]", head[:1000], re.IGNORECASE):
            raise source.error("is a web page, not an export; did a download fail?")
        for name, pattern in _XML.items():
            if re.search(pattern, head):
                return name
        if head.startswith(("<?xml", "<!")) or suffix_of(source.name) not in _TEXT_SUFFIXES | _TABLE_SUFFIXES:
            raise source.error("is XML, but holds no PubMed, EndNote or JATS records")
    starts = {
        name: found.start()
        for name, sign in _TAGGED.items()
        if (found := re.search(sign, head, re.MULTILINE))
    }
    if not starts:
        return None
    from meshtag.formats.delimited import has_header

    # A table's cell may quote a record of another format, but only below the header.
    name = min(starts, key=starts.__getitem__)
    return "csv" if starts[name] and has_header(head[: starts[name]], source.options) else name


def _has_an_object_a_line(head: str) -> bool:
    first, _, rest = (part.strip() for part in head.partition("\n"))
    if not first.startswith("{") or first == "{":
        return False
    if rest.startswith("{") and first.endswith("}"):
        return True
    has_list = re.search(rf'"(?:{"|".join(RECORD_LISTS)})"\s*:\s*\[', first)
    return not has_list and (rest.startswith("{") or (not rest and first.endswith("}")))


def _loose(source: Source, head: str) -> str:
    """Tables and plain text."""
    from meshtag.formats.delimited import has_header, has_rows

    suffix = suffix_of(source.name)
    if re.match(_TEXT_AND_SUBJECTS, head, re.IGNORECASE):
        return "csv" if has_header(head, source.options) else "annif-tsv"
    if source.options.columns or suffix in _TABLE_SUFFIXES or has_header(head, source.options):
        return "csv"
    for sign, label in _UNREAD_TEXT.items():
        if re.search(sign, head, re.MULTILINE):
            raise source.error(f"is {label}, which meshtag does not read; export RIS or PubMed format")
    if re.fullmatch(r"(?:\d{1,9}+[\s,;]++)+\d*", head) and len(head.split()) > 1:
        raise source.error("holds only numbers; if they are PMIDs, fetch their records with index --pmid")
    if re.match(r"[A-Z][A-Z0-9]  - |OWN - |PMC - ", head):
        return "ris" if re.search(r"^ER  -", head, re.MULTILINE) else "medline"
    if has_rows(head):
        return "csv"
    if suffix not in _TEXT_SUFFIXES and not suffix[1:].isdigit():
        raise source.error("its format is not recognised; name it with --input-format (text for plain text)")
    return "text"
