"""What the readers of PubMed's and Ovid's syntax share: tokens, and the words of a term."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from meshtag.search.text_index import WILDCARDS, Words, folded

_DEEPEST = 50  # levels of brackets, and changes of operator
_MOST_WILDCARDS = 3  # in one word
_PATTERN = re.compile(r"(?:[^\W_]|[*?#])+")


class UnreadableError(Exception):
    """A line, or a term of it, is not written in a way that can be evaluated."""


class Scanner:
    """A line's tokens. The kind of each is the name of its group in the pattern."""

    def __init__(self, pattern: re.Pattern[str], line: str) -> None:
        self._line, self._tokens, self.place, self._depth = line, list(pattern.finditer(line)), 0, 0

    @property
    def kind(self) -> str:
        return (self._tokens[self.place].lastgroup or "") if self.place < len(self._tokens) else "end"

    @property
    def text(self) -> str:
        return self._tokens[self.place][0] if self.place < len(self._tokens) else ""

    def take(self, *kinds: str) -> str:
        """The next token, if it is of one of these kinds; else nothing."""
        if self.kind not in kinds:
            return ""
        self.place += 1
        return self._tokens[self.place - 1][0]

    def take_all(self, *kinds: str) -> bool:
        """Take tokens while they are of these kinds, and say whether there were any."""
        start = self.place
        while self.kind in kinds:
            self.place += 1
        return self.place > start

    def since(self, place: int) -> str:
        """The text that has been taken from that place on."""
        return self._line[self._tokens[place].start() : self._tokens[self.place - 1].end()]

    def expect(self, kind: str) -> None:
        if self.kind != kind:
            raise self.unexpected("a bracket is not closed" if kind == "close" else "")
        self.place += kind != "end"

    def unexpected(self, at_end: str = "") -> UnreadableError:
        if self.kind == "end":
            return UnreadableError(at_end or "a term is missing at the end")
        if self.text == '"':
            return UnreadableError("a quote is not closed")
        start = self._tokens[self.place].start()
        return UnreadableError(f"unexpected {self._line[start : start + 30]!r}")

    def descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise UnreadableError(f"it is nested more than {_DEEPEST} deep")

    @contextmanager
    def nested(self) -> Iterator[None]:
        depth = self._depth
        self.descend()
        yield
        self._depth = depth


def pattern_words(text: str) -> Words:
    """The words of a term, with their wildcards."""
    words = tuple(_PATTERN.findall(folded(text)))
    if not words:
        raise UnreadableError("it has no words")
    for word in words:
        if WILDCARDS.match(word) or len(WILDCARDS.findall(word)) > _MOST_WILDCARDS:
            raise UnreadableError(
                f"a word may not begin with a wildcard, or have more than {_MOST_WILDCARDS}"
            )
    return words
