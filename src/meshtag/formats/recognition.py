"""Telling a file's format from its first text. The name only decides between plain text and a refusal."""

import re

from meshtag.formats.registry import INPUTS, function_at, suffix_of
from meshtag.formats.source import CHUNK, InputFile

RECORD_LISTS = ("articles", "documents", "records", "results", "items", "data")  # keys in a JSON document

_UNREAD_BYTES = {
    b"\xd0\xcf\x11\xe0": "is an old or an encrypted (password-protected) Office file; "
    "save it with no password, as .xlsx, .docx or CSV",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff", b"GIF8"), "is a picture, not text"),
    b"{\\rtf": "is rich text (RTF); save it as plain text",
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


def recognise(source: InputFile) -> str:
    """The name of the source's format."""
    if signed := _by_signature(source, "bytes", source.start.decode("latin-1")):
        return signed[1]
    for signature, cause in _UNREAD_BYTES.items():
        if source.start.startswith(signature):
            raise source.error(cause)
    head = source.head().lstrip().replace("\xa0", " ")
    if not head and len(source.start) < CHUNK:
        raise source.error("is empty")
    if 50 * len(re.findall("[\x00-\x08\x0e-\x1a]", head[:4096])) > max(len(head[:4096]), 100):
        is_wide = 3 * source.start[1:4096:2].count(0) > len(source.start[:4096])
        hint = "; if it is UTF-16 with no byte order mark, give --encoding utf-16-le" if is_wide else ""
        raise source.error(f"is not text{hint}")
    if head.startswith("```"):
        raise source.error("begins with a Markdown code fence (```); remove the fence", 1)
    return _structured(source, head) or _loose(source, head)


def _by_signature(source: InputFile, syntax: str, text: str) -> tuple[int, str] | None:
    """The position and the format of the earliest signature of this syntax in the text."""
    found: list[tuple[int, bool, int, str]] = []
    for name, entry in INPUTS.items():
        if (signature := entry.signature) and signature.syntax == syntax:
            pattern = re.compile(signature.pattern, re.MULTILINE)
            match = pattern.match(text) if syntax == "bytes" else pattern.search(text)
            if match and (not signature.confirm or function_at(signature.confirm)(source)):
                found.append((match.start(), not signature.confirm, len(found), name))
    return (min(found)[0], min(found)[-1]) if found else None


def _structured(source: InputFile, head: str) -> str | None:
    """The formats that announce themselves."""
    if re.match(r"(?://.*\s*)?(?:\{\s*[\"}]|\[\s*[{\]])", head):
        if signed := _by_signature(source, "json", head):
            return signed[1]
        return "jsonl" if _has_an_object_a_line(head) else "json"
    if re.match(r"<[?!A-Za-z]", head):
        if re.search(r"<!DOCTYPE html|<html[\s>]", head[:1000], re.IGNORECASE):
            raise source.error("is a web page, not an export; did a download fail?")
        if signed := _by_signature(source, "xml", head):
            return signed[1]
        if head.startswith(("<?xml", "<!")) or suffix_of(source.name) not in _TEXT_SUFFIXES | _TABLE_SUFFIXES:
            raise source.error("is XML, but holds no PubMed, EndNote or JATS records, nor a catalogue's")
    if not (signed := _by_signature(source, "lines", head)):
        return None
    from meshtag.formats.tables.delimited import has_header

    # A table's cell may quote a record of another format, but only below the header.
    start, name = signed
    return "csv" if start and has_header(head[:start], source.options) else name


def _has_an_object_a_line(head: str) -> bool:
    first, _, rest = (part.strip() for part in head.partition("\n"))
    if not first.startswith("{") or first == "{":
        return False
    if rest.startswith("{") and first.endswith("}"):
        return True
    has_list = re.search(rf'"(?:{"|".join(RECORD_LISTS)})"\s*:\s*\[', first)
    return not has_list and (rest.startswith("{") or (not rest and first.endswith("}")))


def _loose(source: InputFile, head: str) -> str:
    """Tables and plain text."""
    from meshtag.formats.tables.delimited import has_header, has_rows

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
