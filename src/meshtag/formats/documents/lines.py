"""A document's lines, whatever it was read from, and the paragraphs that they make."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from meshtag.formats.cleaning import tidy

_LIGATURES = {
    "\ufb00": "ff",
    "\ufb01": "fi",
    "\ufb02": "fl",
    "\ufb03": "ffi",
    "\ufb04": "ffl",
    "\ufb05": "st",
}
_PLAIN = str.maketrans({**_LIGATURES, "\ufb06": "st", "\u2010": "-", "\u2011": "-", "\u200b": None})
_PAGE_NUMBER = re.compile(
    r"\W{0,3}(?:page\W{1,3})?(?:\d{1,4}|[ivxl]{1,7})(?: ?(?:of|/) ?\d{1,4})?\W{0,3}", re.I
)
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(?<![^\W_])([^\W_]+)([-\xad])\n([^\W_]+)")
_PREFIXES = (
    "non",
    "self",
    "well",
    "cross",
    "long",
    "short",
    "high",
    "low",
    "follow",
    "double",
    "all",
    "full",
)
_SENTENCE_END = re.compile(r"[.?!][\"'”’)\]]{0,2}[\d,–-]{0,8}\Z")


@dataclass(frozen=True, slots=True)
class Line:
    """A line, or a whole paragraph. What its source does not tell is 0 or False."""

    text: str
    page: int = 0  # counted from 1
    size: float = 0  # of the type, in points
    is_bold: bool = False
    is_apart: bool = False  # whether space stands between it and the line before
    is_marginal: bool = False  # whether it is where a running head or a page number would be
    style: str = ""  # "title" or "heading", where the author marked it so

    def looks_like(self, other: "Line") -> bool:
        return abs(self.size - other.size) <= 0.04 * self.size and self.is_bold == other.is_bold

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.search(self.text[-14:]))


def plain(text: str) -> str:
    """The text on one line, with letters for ligatures."""
    return tidy(text.translate(_PLAIN))


def without_running_heads(lines: Sequence[Line]) -> list[Line]:
    """Without page numbers, and what recurs in the margins. The first page may have the title there."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"[\d\s]+|\b[ivxl]+\b", "", line.text), round(line.size)

    counts = Counter(found for found, _ in {(key(line), line.page) for line in lines if line.is_marginal})
    largest = max((line.size for line in lines[:200] if line.page == 1), default=0)

    def is_running(line: Line) -> bool:
        is_title = line.page == 1 and line.size == largest
        return bool(_PAGE_NUMBER.fullmatch(line.text)) or (counts[key(line)] > 1 and not is_title)

    return [line for line in lines if not (line.is_marginal and is_running(line))]


class Joiner:
    """Joins lines. The document's other words show whether a hyphen at a line's end belongs to the word."""

    def __init__(self, lines: Iterable[Line]) -> None:
        text = "\n".join(line.text for line in lines).lower()
        self._words = set(_WORD.findall(_BROKEN.sub(" ", text)))
        self._words |= {
            pair for word in self._words if "-" in word for pair in re.findall(r"(?=\b(\w+-\w+))", word)
        }
        broken = [(found[1], found[3]) for found in _BROKEN.finditer(text) if found[1].isalpha()]
        votes = sum((a + b in self._words) - (f"{a}-{b}" in self._words) for a, b in broken)
        self._is_hyphenated = votes >= 0  # some programs break a line only at a hyphen that is there

    def _mended(self, found: re.Match[str]) -> str:
        start, hyphen, end = found.groups()
        first, second = start.lower(), end.lower()
        if hyphen != "-" or first + second in self._words:
            return start + end
        is_one_word = (start + end).isalpha() and ((start[1:] + end).islower() or (start + end).isupper())
        are_words = first in _PREFIXES or all(
            len(part) > 3 and part in self._words for part in (first, second)
        )
        if not is_one_word or are_words or f"{first}-{second}" in self._words or not self._is_hyphenated:
            return f"{start}-{end}"
        return start + end

    def __call__(self, lines: Iterable[Line]) -> str:
        text = _BROKEN.sub(self._mended, "\n".join(line.text for line in lines))
        return re.sub(r"(?<=\S[-–/])\n", "", text).replace("\xad", "").replace("\n", " ")


def paragraphs(lines: Sequence[Line], join: Joiner, is_heading: Callable[[str], bool]) -> Iterator[Line]:
    """The lines joined up. A sentence that goes on is followed across space, columns and pages."""
    widths = [len(line.text) for line in lines]

    def starts(place: int) -> bool:
        last, line = lines[place - 1], lines[place]
        if line.style or last.style or abs(line.size - last.size) > 0.08 * line.size:
            return True
        is_short = widths[place - 1] < 0.7 * max(widths[max(0, place - 3) : place + 1])
        goes_on = line.text[0].islower() and not last.ends_sentence
        if is_heading(last.text) and is_alone(place - 1):
            return True
        if goes_on:
            return False
        if is_short or line.is_apart:
            return True
        may_start = last.ends_sentence or widths[place] < 40 or ":" in line.text[:15]
        return may_start and (is_heading(line.text) or (line.page, line.is_bold) != (last.page, last.is_bold))

    def is_alone(place: int) -> bool:
        return widths[place] < 40 and not lines[place].text[0].islower()

    number = 0
    numbered = ((number := number + (place > 0 and starts(place)), line) for place, line in enumerate(lines))
    for _, group in groupby(numbered, lambda pair: pair[0]):
        members = [line for _, line in group]
        yield replace(members[0], text=join(members), is_bold=all(line.is_bold for line in members))
