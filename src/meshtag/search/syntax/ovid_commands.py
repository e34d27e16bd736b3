"""Ovid's lines that are commands: `or/1-5`, `limit 6 to humans` and `remove duplicates from 7`."""

import re
from typing import cast

from meshtag.search.strategy import Attribute, Node, Operator, Reference, SubjectTerm, Unsupported, joined
from meshtag.search.syntax.parsing import UnreadableError

_NUMBER = r"[0-9]{1,6}"
_LONGEST_RANGE = 1_000


def parse(line: str) -> Node | None:
    """The command on a line, or None if the line is not one."""
    line = " ".join(line.split())
    if found := re.fullmatch(r"(?i)(and|or) ?/ ?([0-9][0-9, -]*)", line):
        return joined(cast(Operator, found[1].upper()), map(Reference, _numbers(found[2])))
    if found := re.fullmatch(rf"(?i)remove duplicates from ({_NUMBER})", line):
        return Reference(int(found[1]))
    if found := re.fullmatch(rf"(?i)limit ({_NUMBER}) to (.+)", line):
        limits = found[2][1:-1] if found[2].startswith("(") and found[2].endswith(")") else found[2]
        parts = [limits] if re.search(r"(?i)[()]| (or|not) ", limits) else re.split(r"(?i) and ", limits)
        return joined("AND", [Reference(int(found[1])), *map(_limit, parts)])
    if re.match(rf"(?i)from {_NUMBER} keep |{_NUMBER} use \w|\.\.\w", line):
        return Unsupported("this command is not evaluated", source=line)
    return None


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        found = re.fullmatch(rf"({_NUMBER})(?: ?- ?({_NUMBER}))?", part.strip())
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not span or len(numbers) + len(span) > _LONGEST_RANGE:
            raise UnreadableError(f"{part.strip()!r} is not a range of lines")
        numbers += span
    return numbers


def _limit(text: str) -> Node:
    source = f"limit to {text}"
    if text.lower() in ("humans", "human", "animals", "male", "female"):
        return SubjectTerm("Humans" if text.lower() == "human" else text, explode=False, source=source)
    if text.lower() in ("english", "english language"):
        return Attribute("language", "english", source=source)
    if years := re.fullmatch(r'(?i)yr ?= ?"?([0-9]{4})(?: ?- ?([0-9]{4}|current))?"?', text):
        last = (years[2] or years[1]).lower().replace("current", "9999")
        return Attribute("years", f"{years[1]}:{last}", source=source)
    return Unsupported("this limit is not evaluated", source=source)
