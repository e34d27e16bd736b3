"""A searcher's strategy as it is saved or pasted: its lines, their numbers and its syntax."""

import csv
import re
from collections.abc import Iterator

from msgspec import Struct

from meshtag.errors import InputError
from meshtag.formats.cleaning import one_line
from meshtag.search.strategy import Node, Reference, Unsupported, leaves
from meshtag.search.syntax import PARSERS
from meshtag.search.syntax.parsing import UnreadableError

LONGEST_STRATEGY = 200_000  # characters
MOST_LINES = 2_000
_HISTORY, _HEADER_SEARCH = ("search number", "query"), 20  # its columns, and the lines that may be its header

_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "„": '"', "’": "'", "‘": "'", "–": "-", "\ufeff": None})
_LABEL = re.compile(r"(?i)#?([0-9]{1,4})(?:[.:)]\s*|\s+(?!(?:and|or|not)[\s(]))(?:search:\s*)?(?=\S)")
_HITS = re.compile(r"\s\([0-9][0-9,]*\)$|(?:\t|  )[0-9][0-9,]*$")
_SORTING = re.compile(r" Sort by: [\w ]{1,30}$")
_TITLE = re.compile(r"(?i)[-=_*#~ ]*$|.*:$|(database|date( run)?|search (strategy|name)|ovid medline)\b")
_SIGNS = {
    "pubmed": re.compile(
        r"(?i)\[(mh|mesh|majr|tiab|ti|title|ab|tw|text|pt|publication|nm|supplementary|sh|all)\b|#[0-9]"
    ),
    "ovid": re.compile(
        r"(?im)(\.[a-z]{2}(,\s?[a-z]{2}){0,20}\.?|[\w\"]/([a-z]{2}(, ?[a-z]{2}){0,20})?)(?=[\s)]|$)"
        r"|\badj[0-9]*\b|^(or|and)/|^limit [0-9]"
    ),
}
_REFERENCE = re.compile(r'"[^"]*"|#([0-9]{1,6})\b')
_OTHER_SYNTAX = re.compile(r'\[mh |:ti,ab|MeSH descriptor:|\(M[HM] "|\b(TI|AB) ["(]|/exp\b|:ab,ti')


class StrategyLine(Struct, frozen=True):
    number: int
    text: str
    node: Node


class Strategy(Struct, frozen=True):
    """The lines are in the order of their numbers, and the last is the result."""

    syntax: str
    lines: tuple[StrategyLine, ...]
    skipped: tuple[str, ...] = ()  # titles and other text that is no part of any line


def read_strategy(text: str, name: str, syntax: str | None = None) -> Strategy:
    """Raises only if the lines cannot be told apart. A line that cannot be parsed becomes `Unsupported`."""
    if len(text) > LONGEST_STRATEGY:
        raise InputError(name, f"a strategy may have at most {LONGEST_STRATEGY:,} characters")
    texts, skipped = _numbered_texts(text.translate(_TYPOGRAPHY), name)
    if not texts:
        raise InputError(name, "holds no search")
    if len(texts) > MOST_LINES:
        raise InputError(name, f"a strategy may have at most {MOST_LINES:,} lines")
    syntax = syntax or _syntax_of("\n".join(texts.values()), name)
    if syntax == "pubmed":
        texts = {number: _with_pubmed_references(line) for number, line in texts.items()}
    lines = (StrategyLine(n, texts[n], _parsed(n, texts, syntax)) for n in sorted(texts))
    return Strategy(syntax, tuple(lines), tuple(skipped))


def _syntax_of(text: str, name: str) -> str:
    if other := _OTHER_SYNTAX.search(re.sub(r'"[^"\n]*"', '"x"', text)):
        raise InputError(
            name, f"{other[0].strip()!r} is not PubMed's or Ovid's syntax, which alone are checked"
        )
    return max(_SIGNS, key=lambda syntax: len(_SIGNS[syntax].findall(text)))


def _with_pubmed_references(line: str) -> str:
    """A line that only joins others is often printed as `1 and (2 or 3)`."""
    parts = re.findall(r"[^\s()]+", line.upper())
    if len(parts) > 2 and all(re.fullmatch(r"#?[0-9]{1,3}|AND|OR|NOT", part) for part in parts):
        return re.sub(r"#?([0-9]+)", r"#\1", line.upper())
    return line


def _is_prose(line: str) -> bool:
    return not any(signs.search(line) for signs in _SIGNS.values()) and not re.search(r"\b(AND|OR)\b", line)


def _parsed(number: int, texts: dict[int, str], syntax: str) -> Node:
    try:
        node = PARSERS[syntax](texts[number])
        for leaf in leaves(node):
            if isinstance(leaf, Reference) and not (leaf.line < number and leaf.line in texts):
                raise UnreadableError(f"there is no line {leaf.line} before it")
    except UnreadableError as error:
        return Unsupported(str(error), source=texts[number])
    return node


def _rows(text: str, name: str) -> Iterator[tuple[int, str]]:
    """The lines of a file, or the searches in PubMed's download of a history."""
    lines = text.splitlines()
    for top, line in enumerate(lines[:_HEADER_SEARCH]):
        if all(
            re.search(rf"(?i)(^|[,;\t])[ \"]*{column}[ \"]*($|[,;\t])", line[:500]) for column in _HISTORY
        ):
            return _history(lines, top, name)
    return enumerate((line.strip() for line in lines), 1)


def _history(lines: list[str], top: int, name: str) -> Iterator[tuple[int, str]]:
    """A search's filters become a term of it, so that none is passed over."""
    delimiter = max(",;\t", key=lines[top].count)
    reader = csv.reader((line + "\n" for line in lines[top:]), delimiter=delimiter, skipinitialspace=True)
    try:
        header = [cell.strip().lower() for cell in next(reader)]
        for cells in reader:
            row = dict(zip(header, map(one_line, cells), strict=False))
            number, query, filters = (row.get(column, "") for column in (*_HISTORY, "filters"))
            if not (number or query):
                continue
            if not (query and (whole := re.fullmatch(r"#?([0-9]{1,4})(\.0+)?", number))):
                raise InputError(name, "a row needs a whole search number and a query", top + reader.line_num)
            limits = (f' AND "{each.strip()}"[filter]' for each in filters.split(",") if each.strip())
            yield top + reader.line_num, f"#{whole[1]}. {query}{''.join(limits)}"
    except csv.Error as error:
        raise InputError(name, str(error), top + reader.line_num) from error


def _continues(before: str, line: str) -> bool:
    is_open = before.count("(") > before.count(")") or re.search(r"(?i)\b(and|or|not)$", before[-5:])
    return bool(is_open or re.match(r"(?i)(and|or|not)\b(?! ?/)|[)\[]", line))


def _numbered_texts(text: str, name: str) -> tuple[dict[int, str], list[str]]:
    rows = [(place, line) for place, line in _rows(text, name) if line]
    if len(rows) > 5 * MOST_LINES:
        raise InputError(name, f"a strategy may have at most {MOST_LINES:,} lines")
    labels = [_LABEL.match(line) for _, line in rows]
    is_numbered = any(label and label[1] == "1" for label in labels) or (len(rows) > 1 and all(labels))
    texts: dict[int, str] = {}
    skipped, last = [], 0
    for (place, line), label in zip(rows, labels, strict=True):
        if is_numbered and label:
            if (last := int(label[1])) in texts:
                raise InputError(name, f"two lines have the number {last}", place)
            texts[last] = line[label.end() :]
        elif texts and _continues(texts[last], line):
            texts[last] += " " + line
        elif _is_prose(line) and (is_numbered or _TITLE.match(line)):
            skipped.append(one_line(line))
        elif is_numbered:
            raise InputError(name, f"{one_line(line)[:40]!r} has no number, though other lines have", place)
        else:
            texts[last := last + 1] = line
    return {number: one_line(_without_hits(line)) for number, line in texts.items()}, skipped


def _without_hits(line: str) -> str:
    """Ovid prints the number of results after each line, and PubMed their order."""
    line = _SORTING.sub("", line)
    found = _HITS.search(line, max(len(line) - 20, 0))
    return line if not found or _continues(line[: found.start()].rstrip(), "") else line[: found.start()]


def without_references(strategy: Strategy, name: str) -> list[str]:
    """Each line of a PubMed strategy as a query of its own."""
    queries: dict[int, str] = {}

    def expanded(found: re.Match[str]) -> str:
        return f"({queries[int(found[1])]})" if found[1] and int(found[1]) in queries else found[0]

    for line in strategy.lines:
        lengths = (len(queries.get(int(number), "")) for number in _REFERENCE.findall(line.text) if number)
        if sum(lengths) > LONGEST_STRATEGY:
            raise InputError(name, f"#{line.number} is too long to send once its references are written out")
        queries[line.number] = _REFERENCE.sub(expanded, line.text)
    return list(queries.values())
