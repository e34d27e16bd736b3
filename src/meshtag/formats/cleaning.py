"""Values as vendors write them, brought to one form, so that the same text always reads the same."""

import html
import re
import unicodedata
from decimal import Decimal

_ABSENT = frozenset(
    {"", "nan", "none", "null", "na", "n/a", "#n/a", "<na>", "-", "[not available].", "[not available]"}
    | {"[no abstract available]", "no abstract available", "no abstract available.", "no abstract"}
    | {"abstract available from the publisher.", "abstract available from the publisher"}
)
_UNPRINTABLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_INLINE = "i|b|u|a|em|strong|sub|sup|inf|span|italic|bold|sc|scp|small|font|underline|tt"
_BLOCK = "p|br|div|h[1-6]|li|ul|ol|sec|title|abstracttext|list-item|label"
_PREFIX = r"(?:(?:jats|mml|ovid|ce|ns\d+):)"
_TAG = re.compile(
    rf"""<(/?)({_PREFIX}?(?:({_BLOCK})|{_INLINE})|{_PREFIX}[\w-]+)"""
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*(/?)>""",
    re.IGNORECASE,
)
_POWER = re.compile(rf"(?<=\d)<{_PREFIX}?sup>(?=\s?[-+\u2212\u2013]?\d)", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_YEAR = re.compile(r"(?<!\d)((?:1[5-9]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_PMID = re.compile(
    r"(?:pmid:? ?|pubmed:? ?|medline:|https?://\S*(?:pubmed\.ncbi\.nlm\.nih\.gov|/pubmed)/)?"
    r"(?:([1-9]\d{0,8})(?:\.0)?/?|([1-9]\d{0,2}(?:[., ]\d{3}){1,2})|([1-9]\.\d{5,8}e\+?0?[5-8]))",
    re.IGNORECASE,
)
_LABELLED_PMID = re.compile(r"^[ \t]*(?:PMID|PUBMED):? ?(\d+)", re.MULTILINE)
_DOI = re.compile(r"\b10\.\d{4,9}/\S+")


def is_absent(text: str) -> bool:
    """Whether this is what a program writes where it has no value."""
    return len(text) < 40 and text.strip().lower() in _ABSENT


def printable(text: str) -> str:
    """The text without the control characters that XML, spreadsheets or terminals cannot take."""
    return text if text.isprintable() else _UNPRINTABLE.sub("", text.translate(_SEPARATORS))


_SEPARATORS = dict.fromkeys(b"\x0b\x0c\x1c\x1d\x1e\x1f\x85", " ")


def one_line(text: str) -> str:
    """The text with single spaces for all white space: it can then start no line of any format."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_UNPRINTABLE.sub("", text).split())


def without_markup(text: str) -> str:
    """The text without the HTML that publishers leave in it. `p<0.05` and `<unknown>` are not markup."""
    if "&" in text:  # first, as some vendors escape the publisher's tags
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text:
        closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1] or tag[4]} | {"br"}
        text = _POWER.sub(r"\g<0>^", text)
        text = _TAG.sub(lambda tag: (" " if tag[3] else "") if tag[2].lower() in closed else tag[0], text)
    return text


def raised(before: str, superscript: str) -> str:
    """A superscript as plain text. After a digit it gets a caret, or ten to the sixth would read 106."""
    is_power = before[-1:].isdigit() and re.match(r"\s?[-+\u2212\u2013]?\d", superscript)
    return f"^{superscript.lstrip()}" if is_power else superscript


def is_english(language: str) -> bool:
    return re.split(r"[-_]", language.strip().lower())[0] in ("en", "eng", "english")


def group_author(name: str) -> str:
    """An organisation's name as `Fields` holds it: with a final comma, as in RIS and EndNote."""
    name = name.replace(";", ",").strip().rstrip(",")
    return name and f"{name},"


def tidy(text: str) -> str:
    """A value on one line, with composed accents; empty if it only stands for a missing one."""
    text = unicodedata.normalize("NFC", one_line(text))
    return "" if is_absent(text) else text


def prose(text: str) -> str:
    """A title or abstract as the model should see it."""
    return tidy(without_markup(text))


def year_in(text: str) -> int | None:
    found = _YEAR.search(text)
    return int(found[1]) if found else None


def as_pmid(text: str) -> str:
    """The PMID that this spells, even after a spreadsheet has formatted it as a number; else empty."""
    found = _PMID.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not found:
        return ""
    return found[1] or (re.sub(r"\D", "", found[2]) if found[2] else str(int(Decimal(found[3]))))


def labelled_pmids(text: str) -> list[str]:
    """The PMIDs that a note gives as `PMID: 123` or `PUBMED 123`."""
    return _LABELLED_PMID.findall(text)


def doi_in(text: str) -> str:
    found = _DOI.search(text)
    return found[0] if found else ""
