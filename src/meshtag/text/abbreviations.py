"""Abbreviations that a text defines, as in "chronic kidney disease (CKD)"."""

import re
from collections.abc import Iterator

import numpy as np

from meshtag import kernels
from meshtag.arrays import Array

_DEFINED = re.compile(r"\(([a-z]{0,3}[A-Z][A-Za-z0-9]{1,8})[),;]")
_CLAUSE_END = re.compile(r"[.;:,] |[()\[\]\0]")
_REACH = 120


def definition_places(text: str, codes: Array) -> list[Array]:
    """`definitions` as two arrays. `codes` holds the text's code points."""
    if kernels.available():
        return kernels.text.definitions(codes)
    return list(np.array(list(definitions(text)), np.int64).reshape(-1, 2).T)


def definitions(text: str) -> Iterator[tuple[int, int]]:
    """Where each long form starts, and where its short form does. No long form crosses a NUL."""
    bracket = -1
    while (bracket := text.find("(", bracket + 1)) >= 0:  # several times as fast as `finditer`
        if not (found := _DEFINED.match(text, bracket)):
            continue
        short = found[1].removesuffix("s").lower()
        before = text[max(0, found.start() - _REACH) : found.start()]
        at = _long_form(short, before.encode("ascii", "replace").decode().lower())
        if at is not None and len(short) > 1:
            yield found.start() - len(before) + at, found.start(1)


def _long_form(short: str, before: str) -> int | None:
    """The shortest end of `before` that holds the letters in order, the first at the start of a word.

    This is the rule of Schwartz and Hearst (2003).
    """
    at = len(before)
    for letter in short[:0:-1]:
        at = before.rfind(letter, 0, at)
        if at < 0:
            return None
    while (at := before.rfind(short[0], 0, at)) > 0 and before[at - 1].isalnum():
        pass
    long = before[at:].rstrip()
    plausible = (
        at >= 0 and len(long) > len(short) + 2 and long.count(" ") < min(len(short) + 5, 2 * len(short))
    )
    return at if plausible and not _CLAUSE_END.search(long) else None
