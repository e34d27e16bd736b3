"""PubMed's syntax, written and read."""

import re
from collections.abc import Sequence
from typing import cast

from meshtag.search import strategy
from meshtag.search.free_text import SHORTEST_STEM
from meshtag.search.strategy import (
    Attribute,
    FreeText,
    Node,
    Operator,
    Proximity,
    Reference,
    SubjectTerm,
    Substance,
    Unsupported,
    joined,
)
from meshtag.search.syntax.parsing import Scanner, UnreadableError, pattern_words
from meshtag.search.syntax.writing import Syntax, spelt
from meshtag.search.text_index import Words


def _free_text(phrases: Sequence[Words]) -> list[str]:
    return [f'"{spelt(words)}"[tiab]' for words in phrases]


SYNTAX = Syntax(
    title="PubMed",
    heading='"{}"[mh]'.format,
    substance='"{}"[nm]'.format,
    free_text=_free_text,
    reference="#{}",
    label="#{}",
)

_TOKENS = re.compile(
    r'(?P<quoted>"[^"]*"\*?)|(?P<tag>\[[^\[\]]*\])|(?P<open>\()|(?P<close>\))'
    r'|(?P<operator>(?:AND|OR|NOT)(?![^\s("#]))|(?P<reference>#[0-9]{1,6}(?!\w))|(?P<colon>:(?=\s*"))'
    r'|(?P<word>[^\s()\[\]"]+)|(?P<other>\S)'
)
_TITLE_ABSTRACT = (strategy.TITLE, strategy.ABSTRACT, strategy.KEYWORDS)
_TEXT_WORDS = (*_TITLE_ABSTRACT, strategy.HEADING_WORDS, strategy.SUBSTANCE_WORDS, strategy.TYPE_WORDS)
_FIELDS = {
    **dict.fromkeys(["tiab", "title/abstract"], _TITLE_ABSTRACT),
    **dict.fromkeys(["ti", "title"], (strategy.TITLE,)),
    **dict.fromkeys(["ab", "abstract"], (strategy.ABSTRACT,)),
    **dict.fromkeys(["ot", "other term"], (strategy.KEYWORDS,)),
    **dict.fromkeys(["tw", "text word", "text words"], _TEXT_WORDS),
}
_HEADING_TAGS = ("mh", "mesh", "mesh terms", "mesh term")
_MAJOR_TAGS = ("majr", "mesh major topic")
_YEARS = re.compile(r"([0-9]{4})(?:/01/01)?\s*:\s*([0-9]{4})(?:/12/(?:31|12))?|([0-9]{4})")


def parse(line: str) -> Node:
    scanner = Scanner(_TOKENS, line)
    node = _expression(scanner)
    scanner.expect("end")
    return node


def _expression(scanner: Scanner) -> Node:
    """PubMed reads operators from left to right, and takes a missing one for AND."""
    with scanner.nested():
        operator, operands = "", [_operand(scanner)]
        while scanner.kind not in ("end", "close"):
            if scanner.text in ("and", "or", "not"):
                raise UnreadableError(f"write the operator {scanner.text!r} in capitals")
            following = scanner.take("operator") or "AND"
            if operator and following != operator:
                scanner.descend()
                operands = [joined(cast(Operator, operator), operands)]
            operator = following
            operands.append(_operand(scanner))
        return joined(cast(Operator, operator or "OR"), operands)


def _operand(scanner: Scanner) -> Node:
    start = scanner.place
    if reference := scanner.take("reference"):
        return Reference(int(reference[1:]))
    if scanner.take("open"):
        node = _expression(scanner)
        scanner.expect("close")
        if scanner.take("tag"):
            return Unsupported("PubMed takes no field tag after a bracket", source=scanner.since(start))
        return node
    if not (text := scanner.take("quoted")):
        if not scanner.take_all("word"):
            raise scanner.unexpected()
        text = scanner.since(start)
    tag = scanner.take("tag")
    if scanner.take("colon") or (scanner.text == ":" and scanner.take("word")):  # a range of dates
        text += ":" + scanner.take("quoted", "word")
        tag = scanner.take("tag")
    source = scanner.since(start)
    try:
        return _term(text.replace('"', "").strip(), " ".join(tag[1:-1].lower().split()), source)
    except UnreadableError as error:
        return Unsupported(str(error), source=source)


def _term(text: str, tag: str, source: str) -> Node:
    field, _, option = (part.strip() for part in tag.partition(":"))
    explode = option.replace(" ", "") != "noexp"
    if not tag:
        raise UnreadableError("it has no field tag, so PubMed would expand it by automatic term mapping")
    if field in _FIELDS and re.fullmatch(r"(~ ?[0-9]{1,4})?", option):
        return _words(text, _FIELDS[field], option, source)
    if option and explode:
        raise UnreadableError(f"the option {option!r} is not known")
    if "*" in text:
        raise UnreadableError(f"truncation in [{field}] is not evaluated")
    if field in _HEADING_TAGS + _MAJOR_TAGS:
        return SubjectTerm(text, explode, field in _MAJOR_TAGS, explode_qualifiers=explode, source=source)
    if field in ("nm", "supplementary concept", "substance name"):
        return Substance(text, source=source)
    if field in ("pa", "pharmacological action"):
        return Attribute("drug class", text, source=source)
    if field in ("sh", "subheading", "mesh subheading"):
        return Attribute("qualifier", text, explode, source=source)
    if field in ("pt", "publication type", "ptyp"):
        return Attribute("publication type", text, explode, source=source)
    if field in ("la", "lang", "language") or (field == "filter" and text.lower() == "english"):
        return Attribute("language", text, source=source)
    if field == "filter" and text.lower() in ("humans", "male", "female"):
        return SubjectTerm(text, source=source)
    if field in ("pmid", "uid") and text.isdecimal():
        return Attribute("pmid", text, source=source)
    if field in ("dp", "pdat", "date - publication", "publication date"):
        if not (years := _YEARS.fullmatch(text)):
            raise UnreadableError("only whole years are compared")
        return Attribute("years", f"{years[1] or years[3]}:{years[2] or years[3]}", source=source)
    raise UnreadableError(f"the field [{field}] is not evaluated")


def _words(text: str, fields: tuple[str, ...], proximity: str, source: str) -> Node:
    if re.search(r"[?$]", text):
        raise UnreadableError("PubMed's only wildcard is *")
    words = pattern_words(text.replace("#", " "))
    if 0 <= " ".join(words).find("*") < SHORTEST_STEM:
        raise UnreadableError(f"PubMed needs {SHORTEST_STEM} characters before *")
    if not proximity:
        return FreeText(words, fields, source=source)
    if "*" in text or len(words) != 2:
        raise UnreadableError("proximity is evaluated for two words without wildcards")
    operands = tuple(FreeText((word,), fields) for word in words)
    return Proximity(operands, int(proximity[1:]), fields, source=source)
