"""Finding a document's title among the names of a university, a journal, a degree and an author."""

import re
from collections.abc import Iterator, Sequence

from meshtag.formats.catalogue.language import reads_as_foreign
from meshtag.formats.documents.abstract import is_heading
from meshtag.formats.documents.lines import Joiner, Line

_LONGEST = 400  # characters
_INSTITUTION = re.compile(
    r"(?:(?!(?:in|at|among|on|for|to|from|with|a|an)\b)[\w.'’&,()-]+ ){0,6}?"
    r"(?:universi\w+|college|institut[eo]?|school|faculty|department|dept|ministry|academy|polytechnic|"
    r"organi[sz]ation|graduate (?:program|studies)\w*)\b"
    r"(?:,? (?:of|for|de|di|at|zu) (?!.*\b(?:among|in|with|on)\b).{0,70}|(?:,? [\w.-]+){0,2})\W*\Z",
    re.IGNORECASE,
)
_OPENINGS = (  # of a title page's and a journal's set phrases
    r"(?:an? |the |this )?(?:(?:ph\.? ?d\.?|doctoral|master['’]?s?|m\.?sc\.?|research|senior|honou?rs) )*"
    r"(?:thesis|dissertation|(?:project|report|proposal|paper)(?= submitted| presented|\Z))\b",
    r"submitted\b|presented (?:by|to|in)\b|in (?:partial )?fulfil|for the (?:award|degree)",
    r"(?:prepared |written )?by\b|(?:co-?)?(?:supervis|advis)(?:ors?\W*\Z|ors?:|ed by|er)",
    r"(?:doctor|master|bachelor)s? of\b|reg(?:istration|\.)? ?n[ou]",
    r"(?:original|research|review|short|brief|regular|technical|final|case)(?: research)? "
    r"(?:article|paper|report|communication|investigation)s?(?:\W*\Z| open access| no\b)",
    r"(?:article|research|review)\W*\Z|open access|(?:\w+ ){0,3}journal of\b|vol(?:ume|\.) ?\d|issn\b|arxiv:",
    r"contents lists|available online|journal homepage|(?:author|accepted) manuscript|\w+ public access",
    r"published (?:in|online)|downloaded from",
    r"(?:\d\d? )?(?:(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w*,? )?(?:\d\d?, )?[12]\d{3}\W*\Z",
)
_REFERENCE = r"https?://|www\.|\bdoi\b|\w@\w|©|\((?:19|20)\d\d\) \d|(?:19|20)\d\d[;,] ?\d+ ?[:(]"
_FORMULA = re.compile(rf"\W{{0,2}}(?:{'|'.join(_OPENINGS)})|.{{0,400}}?(?:{_REFERENCE})", re.IGNORECASE)
_GOES_ON = re.compile(r"(?:\b(?:of|in|at|and|the|a|an|for|among|with|on|to|from|by|attending)|[:-])\Z", re.I)
_NAME = re.compile(r"(?:(?:dr|prof|mr|ms|mrs)\.? )?(?:[A-Z][\w'’.-]*,? ){1,3}[A-Z][\w'’.-]*[\d*,†]*")
_AFTER_TITLE = re.compile(r"declaration|dedication|acknowledge?ments?|table of contents", re.IGNORECASE)
_BY = re.compile(r"(?:\w+ )?by:?", re.IGNORECASE)
_DEGREE = re.compile(r".{0,60}[ ,(](?:B\.?Sc|M\.?Sc|MB\.? ?Ch\.?B|MBBS|M\.?D|Ph\.?D|MPH)\b", re.IGNORECASE)


def is_front_matter(text: str) -> bool:
    """Whether it names an institution, or is a set phrase of a title page or a journal."""
    return bool(_INSTITUTION.match(text) or _FORMULA.match(text) or (is_heading(text) and len(text) < 40))


def _continues(block: Sequence[Line], line: Line) -> bool:
    last = block[-1]
    goes_on = _GOES_ON.search(last.text[-12:])
    is_large = min(line.size, last.size) > 13.5  # such type may change its font for a name
    is_alike = line.looks_like(last) or (
        is_large and abs(line.size - last.size) < (0.2 if goes_on else 0.04) * last.size
    )
    if line.page != last.page or not is_alike or line.style != last.style or last.text.endswith("."):
        return False
    if goes_on:
        return not _BY.fullmatch(last.text) or len(block) > 1
    if line.is_apart or is_front_matter(block[0].text[:_LONGEST]):
        return not line.is_apart and (line.text[0].islower() or len(block) > 1 or len(last.text) > 60)
    is_name = len(last.text) < 0.6 * len(block[0].text) and _NAME.fullmatch(line.text)
    is_other = _FORMULA.match(line.text) or _DEGREE.match(line.text) or is_heading(line.text) or is_name
    keeps_case = line.text.isupper() >= last.text.isupper() or len(line.text) < 12
    return keeps_case and not is_other


def _blocks(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of lines that are set alike and close together."""
    block: list[Line] = []
    for line in lines:
        if block and not _continues(block, line):
            yield block
            block = []
        block.append(line)
    yield from filter(None, [block])


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def _is_names(text: str) -> bool:
    return all(map(_NAME.fullmatch, re.split(r",? (?:and|&) |, ", text)))


def find_title(lines: Sequence[Line], join: Joiner, stated: str = "") -> str:
    """The title among the lines before the abstract.

    `stated` is that of the file's properties. It is often a file's name or a template's, so it counts only if
    the text has it too.
    """
    if styled := [
        line for line in lines if line.style == "title" and not is_front_matter(line.text[:_LONGEST])
    ]:
        lines = [line for line in styled if len(line.text.split()) > 3] or lines
    size = max((line.size for line in lines if len(line.text) > 3), default=0) or 1
    best, best_score = "", 0.0
    candidates, text = 0, ""
    for block in _blocks(lines):
        is_author, follows_best = bool(_BY.fullmatch(text)), bool(best) and text == best
        text = re.sub(r"\Atitle ?: ?", "", join(block), flags=re.IGNORECASE)
        if best and _AFTER_TITLE.fullmatch(text):
            break
        words = len(re.findall(r"[^\W\d]{2,}", text))
        if is_author or len(text) > _LONGEST or is_front_matter(text) or (_DEGREE.match(text) and words < 8):
            continue
        score = (
            (block[0].size / size or 1) ** 2
            * min(words, 5)
            / 5
            * 0.9**candidates
            * 0.8 ** (block[0].page - lines[0].page)
        )
        score *= 0.4 if follows_best and _is_names(text) else 0.6 if _NAME.fullmatch(text) else 1
        score *= 1.1 if block[0].is_bold else 1
        score *= 0.8 if words > 8 and reads_as_foreign(text) and not text.isascii() else 1
        score *= 3 if words > 2 and _letters(text) == _letters(stated) else 1
        candidates += words > 3
        if score > best_score:
            best, best_score = text, score
    return best.rstrip("*∗†‡ ")
