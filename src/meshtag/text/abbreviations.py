"""Abbreviations that a text defines, as in "chronic kidney disease (CKD)"."""

import re

_DEFINED = re.compile(r"[(\[]([a-z]{0,3}[A-Z][A-Za-z0-9]{1,8})[)\],;]")
_CLAUSE_END = re.compile(r"[.;:,] |[()\[\]]")


def abbreviations(text: str) -> dict[str, str]:
    """Each defined short form, in the singular, with its long form."""
    found: dict[str, str] = {}
    for definition in _DEFINED.finditer(text):
        short = definition[1].removesuffix("s")
        if len(short) > 1 and short not in found:
            before = text[max(0, definition.start() - 120) : definition.start()]
            if long := _long_form(short.lower(), _CLAUSE_END.split(before)[-1]):
                found[short] = long
    return found


def _long_form(short: str, clause: str) -> str | None:
    """The shortest end of `clause` that holds the letters in order, the first at the start of a word.

    This is the rule of Schwartz and Hearst (2003).
    """
    lowered = clause.lower()
    at = len(lowered)
    for letter in reversed(short[1:]):
        at = lowered.rfind(letter, 0, at)
        if at < 0:
            return None
    while (at := lowered.rfind(short[0], 0, at)) > 0 and lowered[at - 1].isalnum():
        pass
    long = lowered[at:].strip() if at >= 0 else ""
    plausible = len(long) > len(short) + 2 and long.count(" ") < min(len(short) + 5, 2 * len(short))
    return long if plausible else None
