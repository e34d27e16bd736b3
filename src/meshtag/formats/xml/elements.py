"""XML, one record at a time.

Each record is cut out of the text and parsed alone. So a damaged record costs only itself, memory stays
flat, and the parser never sees a DOCTYPE: nothing is fetched and no declared entity expands.
"""

import re
from collections.abc import Container, Iterator
from html.entities import html5
from itertools import islice
from typing import TypeAlias

from lxml import etree

from meshtag.formats import limits
from meshtag.formats.cleaning import printable, raised
from meshtag.formats.source import CHUNK, InputFile

Element: TypeAlias = etree._Element

_ROOT = re.compile(r"<!--.*?-->|<!DOCTYPE[^>\[]*\[.*?\]\s*>|<([A-Za-z][\w:.-]*)[^<>]*?(/?)>", re.DOTALL)
_PREFIX = re.compile(r"""\s(xmlns:[\w.-]+)=(?:"[^"]*"|'[^']*')""")
_NAMED = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_CONTROL = re.compile(r"&#(?:x0*([0-8BCEFbcef]|1[0-9A-Fa-f])|0*([0-8]|1[124-9]|2\d|3[01]));")
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)  # lxml locks it while a thread uses it
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}
_BLOCKS = frozenset({"p", "title", "label", "sec", "list-item", "td", "th", "term", "def", "break", "br"})
_HIDDEN = frozenset({"annotation", "annotation-xml", "object-id"})


def parse(text: str) -> Element:
    return etree.fromstring(text.encode(), _PARSER)


def _cut(source: InputFile, names: str) -> Iterator[tuple[int, str]]:
    """The line and text of each element with one of these `|`-separated names."""
    marks = re.compile(rf"<(?:!--|!\[CDATA\[|(/?)({names})(?:\s[^<>]*|/)?>)")
    prefixes: dict[str, str] = {}  # namespaces that are declared outside the records
    text, line, done, position, opening = "", 1, 0, 0, None  # `line` is that of `text[done]`
    chunks = source.chunks()
    # Taking as much again as is waiting keeps the work on a huge record linear.
    while more := list(islice(chunks, 1 + (len(text) - done) // CHUNK)):
        text, position, done = "".join([text[done:], *more]), position - done, 0
        while mark := marks.search(text, position):
            if mark[0] in _CLOSERS:
                end = text.find(_CLOSERS[mark[0]], mark.end())
                position = mark.start() if end < 0 else end
                if end < 0:
                    break
                continue
            position = mark.end()
            if mark[1] and opening:
                source.check_size(position - done, line)
                missing = "".join(found for name, found in prefixes.items() if f"{name}=" not in opening[0])
                split = done + 1 + len(opening[2])
                yield line, text[done:split] + missing + text[split:position]
            elif opening:
                source.skip(f"<{opening[2]}> is not closed", line)
            elif mark[1]:
                source.skip(f"</{mark[2]}> closes nothing", line + text.count("\n", done, position))
            else:
                prefixes |= {found[1]: found[0] for found in _PREFIX.finditer(text, done, mark.start())}
            opening = None if mark[1] or mark[0].endswith("/>") else mark
            reached = mark.start() if opening else position
            line, done = line + text.count("\n", done, reached), reached
        else:
            position = max(position, text.rfind("<"))
        source.check_size(len(text) - done, line)
    if opening:
        raise source.truncated(line)
    root = next((found for found in _ROOT.finditer(source.head()) if found[1]), None)
    if root and not root[2] and not re.fullmatch(names, root[1]) and f"</{root[1]}" not in text[done:]:
        last = line + text.count("\n", done)
        raise source.error(f"the file ends before </{root[1]}>; is it truncated?", last)


def _as_numbers(entity: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def records(source: InputFile, names: str, *, typed: bool = False) -> Iterator[tuple[int, str, Element]]:
    """The line, text and tree of each well-formed element with one of these `|`-separated names.

    Text that people `typed` or pasted may hold control characters, which XML forbids.
    """
    for line, text in _cut(source, names):
        if typed:
            text = printable(
                _CONTROL.sub(lambda code: chr(int(code[1], 16) if code[1] else int(code[2])), text)
            )
        if "&" in text:  # publishers' DTDs define HTML's character names
            text = _NAMED.sub(_as_numbers, text)
        try:
            element = parse(text)
        except etree.XMLSyntaxError as error:
            cause = re.sub(r",? line \d+(?:, column \d+)?", "", error.msg).strip()
            if "Excessive depth" in cause:
                cause = limits.TOO_DEEP
            elif re.match("Entity '.*' not defined", cause):
                cause += " (entities declared in a DOCTYPE are not expanded)"
            source.skip(f"bad XML: {' '.join(cause.split())}", line + (error.lineno or 1) - 1)
        else:
            yield line, text, element


def text_of(element: Element | None) -> str:
    """All the words in an element. Inline tags and MathML join their neighbours; paragraphs do not."""
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        name = child.tag.rpartition("}")[2] if isinstance(child.tag, str) else "annotation"
        is_note = (name, element.tag) == ("fn", "article-title") or (
            name == "xref" and child.get("ref-type") == "fn"
        )
        if name not in _HIDDEN and not is_note and not (name == "tex-math" and len(element) > 1):
            inner = text_of(child)
            if name == "title" and inner.strip()[-1:].isalnum():  # a section's label, as MEDLINE has it
                inner = f"{inner.strip()}:"
            elif _is_raised(name, child, element):
                inner = raised("".join(parts[-2:]), inner)
            elif name == "xref" and not parts[-1].endswith(("(", "[")):  # or its number would join a word
                inner = f" {inner}"
            parts.append(f" {inner} " if name in _BLOCKS or name == "mtext" else inner)
        parts.append(child.tail or "")
    return "".join(parts)


def _is_raised(name: str, child: Element, parent: Element) -> bool:
    """Whether it is a superscript in JATS or PubMed, in EndNote, or in MathML."""
    is_exponent = str(parent.tag).endswith("msup") and child.getprevious() is not None
    return name == "sup" or "superscript" in child.get("face", "") or is_exponent


def other_children(parent: Element | None, known: Container[str]) -> list[str]:
    """The names of the children that are neither empty nor known."""
    children = () if parent is None else parent.iterchildren("*")
    return [str(c.tag) for c in children if c.tag not in known and (len(c) or (c.text or "").strip())]


def texts(element: Element, *paths: str) -> list[str]:
    """The texts at the first of these paths that has any."""
    for path in paths:
        if found := [text for text in map(text_of, element.iterfind(path)) if text.strip()]:
            return found
    return []
