"""Ovid MEDLINE's syntax, written and read."""

import re
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from meshtag.search import strategy
from meshtag.search.strategy import (
    Attribute,
    FreeText,
    Node,
    Operation,
    Operator,
    Proximity,
    Reference,
    SubjectTerm,
    Unsupported,
    joined,
)
from meshtag.search.syntax import ovid_commands
from meshtag.search.syntax.parsing import Scanner, UnreadableError, pattern_words
from meshtag.search.syntax.writing import Syntax, spelt
from meshtag.search.text_index import Words

_RESERVED = re.compile(r"\b(and|or|not|adj|exp|use|limit|from|remove|near|next|freq)\b|[^a-z ,*-]", re.I)


def _quoted(text: str) -> str:
    return f'"{text}"' if _RESERVED.search(text) else text


def _free_text(phrases: Sequence[Words]) -> list[str]:
    return [f"({' or '.join(_quoted(spelt(words)) for words in phrases)}).ti,ab."]


SYNTAX = Syntax(
    title="Ovid MEDLINE",
    heading=lambda name: f"exp {_quoted(name)}/",
    substance='"{}".nm.'.format,
    free_text=_free_text,
    reference="{}",
    label="{}.",
    lower_case=True,
)

_END = r"(?=[\s)]|$)"
_CODES = r"[a-z]{2}(?:\s?,\s?[a-z]{2})*"
_TOKENS = re.compile(
    rf'(?P<quoted>\*?"[^"]*")|(?P<open>\()|(?P<close>\))|(?P<fields>\.{_CODES}\.?{_END})'
    rf'|(?P<slash>/(?:{_CODES})?{_END})|(?P<operator>(?:and|or|not)(?![^\s("]))'
    rf'|(?P<adjacent>adj[0-9]{{0,2}}(?![^\s("]))'
    rf'|(?P<word>(?:[^\s()"./]|\.(?!{_CODES}\.?{_END})|/(?!(?:{_CODES})?{_END}))+)|(?P<other>\S)',
    re.I,
)
_COMMENT = re.compile(r'("[^"]*")|\[[^\[\]]*\]')
_TEXT_WORDS = (strategy.TITLE, strategy.ABSTRACT)
_FIELDS: dict[str, tuple[str, ...]] = {
    "ti": (strategy.TITLE,),
    "ab": (strategy.ABSTRACT,),
    "tw": _TEXT_WORDS,
    "hw": (strategy.HEADING_WORDS,),
    **dict.fromkeys(["kf", "kw"], (strategy.KEYWORDS,)),
    **dict.fromkeys(["nm", "rx", "px", "ox"], (strategy.SUBSTANCE_WORDS,)),
    "mp": (*_TEXT_WORDS, strategy.KEYWORDS, strategy.HEADING_WORDS, strategy.SUBSTANCE_WORDS),
}


def parse(line: str) -> Node:
    line = _COMMENT.sub(lambda found: found[1] or " ", line).strip()
    if (command := ovid_commands.parse(line)) is not None:
        return command
    scanner = Scanner(_TOKENS, line)
    node = _expression(scanner)
    scanner.expect("end")
    return _in_fields(node, "")


def _expression(scanner: Scanner) -> Node:
    with scanner.nested():
        operator, operands = "", [_adjacency(scanner)]
        while following := scanner.take("operator").upper():
            if operator and following != operator:
                if "OR" in (operator, following):
                    raise UnreadableError("it mixes 'or' with 'and' or 'not'; add brackets to show the order")
                scanner.descend()
                operands = [joined(cast(Operator, operator), operands)]
            operator = following
            operands.append(_adjacency(scanner))
        return joined(cast(Operator, operator or "OR"), operands)


def _adjacency(scanner: Scanner) -> Node:
    with scanner.nested():
        start, node = scanner.place, _operand(scanner)
        while adjacent := scanner.take("adjacent"):
            scanner.descend()
            gap = max(int(adjacent[3:]) - 1, 0) if adjacent[3:] else None
            node = Proximity((node, _operand(scanner)), gap, (), source=scanner.since(start))
        return node


def _operand(scanner: Scanner) -> Node:
    """Free text keeps its characters as its one word, and has no fields, until `_in_fields` reads it."""
    start = scanner.place
    if scanner.take("open"):
        node = _expression(scanner)
        scanner.expect("close")
    else:
        if not scanner.take_all("word", "quoted"):
            raise scanner.unexpected()
        text = scanner.since(start)
        if slash := scanner.take("slash"):
            return _subject(text, slash, scanner.since(start))
        node = FreeText((text,), (), source=text)
    codes = scanner.take("fields")
    return _in_fields(node, codes) if codes else node


def _subject(text: str, slash: str, source: str) -> SubjectTerm:
    name = re.sub(r"(?i)^exp\b\s*", "", text)
    qualifiers = tuple(re.findall(r"[a-z]{2}", slash.lower()))
    bare = name.lstrip("* ").replace('"', "").strip()
    return SubjectTerm(bare, name != text, name.startswith("*"), qualifiers, False, source=source)


def _in_fields(node: Node, suffix: str) -> Node:
    """Give a suffix such as `.ti,ab.` to the free text that has none. Ovid's default is `.mp.`."""
    if isinstance(node, Operation):
        return Operation(node.operator, tuple(_in_fields(operand, suffix) for operand in node.operands))
    if not isinstance(node, FreeText | Proximity) or node.fields:
        return node
    if not suffix and re.fullmatch(r"#?[0-9]{1,6}", node.source):
        return Reference(int(node.source.lstrip("#")))
    codes, source = re.findall(r"[a-z]{2}", suffix.lower()) or ["mp"], node.source + suffix
    fields = tuple(dict.fromkeys(field for code in codes for field in _FIELDS.get(code, ())))
    try:
        others = [_other_field(node, code, source) for code in dict.fromkeys(codes) if code not in _FIELDS]
        return joined("OR", [*([replace(_as_words(node, fields), source=source)] if fields else []), *others])
    except UnreadableError as error:
        return Unsupported(str(error), source=source)


def _as_words(node: FreeText | Proximity, fields: tuple[str, ...]) -> FreeText | Proximity:
    if isinstance(node, Proximity):
        return replace(
            node, operands=tuple(_near(operand, fields) for operand in node.operands), fields=fields
        )
    text = re.sub(r"[$*]([1-9])", lambda limited: "?" * int(limited[1]), node.words[0])
    return FreeText(pattern_words(re.sub(r"\$|:(?=\s|$)", "*", text)), fields)


def _near(node: Node, fields: tuple[str, ...]) -> Node:
    if isinstance(node, Operation) and node.operator == "OR":
        return Operation("OR", tuple(_near(operand, fields) for operand in node.operands))
    if isinstance(node, FreeText | Proximity) and not node.fields:
        return _as_words(node, fields)
    raise UnreadableError("adj is evaluated between words or ORs of words, with the fields after all of them")


def _other_field(node: FreeText | Proximity, code: str, source: str) -> Node:
    text = node.source.replace('"', "")
    if isinstance(node, FreeText) and not re.search(r"[*$?#]", text):
        if code == "sh":
            return SubjectTerm(text, explode=False, source=source)
        if code == "pt":
            return Attribute("publication type", text, explode=False, source=source)
        if code in ("fs", "xs"):
            return Attribute("qualifier", text, explode=code == "xs", source=source)
        if code == "lg":
            return Attribute("language", text, source=source)
        if code == "ui" and text.isdecimal():
            return Attribute("pmid", text, source=source)
    return Unsupported(f"it is not evaluated in the field .{code}.", source=source)
