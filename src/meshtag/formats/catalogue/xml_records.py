"""Reading XML records together with their envelope, such as a reply of OAI-PMH or SRU, or a collection.

A record is cut out with its outermost wrapper, so that all of the file can be written again around it.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from lxml import etree
from msgspec.structs import replace

from meshtag.citation import Citation
from meshtag.formats import limits
from meshtag.formats.catalogue.conversion import id_in
from meshtag.formats.catalogue.language import Labelled
from meshtag.formats.record import Found, Original
from meshtag.formats.source import CHUNK, InputFile
from meshtag.formats.xml.elements import Element, parse, text_of

XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_ATTRIBUTES = r"""(?:\s(?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+'|/(?!>))*+)?"""
_TAG = re.compile(
    rf"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<(/?)([^\s<>/!?]++){_ATTRIBUTES}(/?)>", re.DOTALL
)
_NAMESPACE = re.compile(r"""\s(xmlns(?::[\w.-]+)?)\s*=\s*(?:"[^"]*"|'[^']*')""")
_CLOSERS = {"<!--": "-->", "<![CDATA[": "]]>"}


@dataclass(frozen=True)
class Envelope:
    """All of a file that stands before its first record."""

    head: str

    @cached_property
    def _open_tags(self) -> list[re.Match[str]]:
        tags: list[re.Match[str]] = []
        for tag in _TAG.finditer(self.head):
            if tag[1]:
                del tags[-1:]
            elif tag[2] and not tag[3]:
                tags.append(tag)
        return tags

    @cached_property
    def names(self) -> list[str]:
        """The elements that are open around the records."""
        return [tag[2] for tag in self._open_tags]

    @cached_property
    def tail(self) -> str:
        return "".join(f"</{name}>" for name in reversed(self.names)) + "\n"

    @cached_property
    def namespaces(self) -> str:
        declared = {found[1]: found[0] for tag in self._open_tags for found in _NAMESPACE.finditer(tag[0])}
        return "".join(declared.values())

    def parse(self, text: str) -> Element:
        """A record, as the only child of an element that declares the namespaces in force."""
        return parse(f"<envelope{self.namespaces}>{text}</envelope>")[0]


def _cut(source: InputFile, name: str) -> Iterator[tuple[int, str, str]]:
    """Each record's line, the text before it, and its own text. The last has only what ends the file."""
    marks = re.compile(rf"<(?:!--|!\[CDATA\[|(/?)((?:[\w.-]++:)?(?:record|mets|{name})){_ATTRIBUTES}(/?)>)")
    text, line, done, position, start = "", 1, 0, 0, 0  # `line` is that of `text[done]`
    opened, depth = "", 0
    chunks = source.chunks()
    # Taking as much again as is waiting keeps the work on a huge record linear.
    while more := list(islice(chunks, 1 + (len(text) - done) // CHUNK)):
        text, position, start, done = "".join([text[done:], *more]), position - done, start - done, 0
        while mark := marks.search(text, position):
            if mark[0] in _CLOSERS:
                end = text.find(_CLOSERS[mark[0]], mark.end())
                position = mark.start() if end < 0 else end
                if end < 0:
                    break
                continue
            position = mark.end()
            if mark[3] or (depth and mark[2] != opened) or (mark[1] and not depth):
                continue
            if not depth:
                opened, start = mark[2], mark.start()
            # Only a wrapper holds an element of its own name, and then inside its metadata.
            is_unclosed = depth and not mark[1] and not _opens_metadata(text, start, mark.start())
            depth += 0 if is_unclosed else -1 if mark[1] else 1
            if is_unclosed or not depth:
                end = mark.start() if is_unclosed else position
                yield line + text.count("\n", done, start), text[done:start], text[start:end]
                line, done, start = line + text.count("\n", done, end), end, end
        else:
            position = max(position, text.rfind("<"))
        source.check_size(len(text) - done, line)
    if depth:
        raise source.truncated(line + text.count("\n", done, start))
    yield line + text.count("\n", done), text[done:], ""


def _opens_metadata(text: str, start: int, end: int) -> bool:
    last = text.rfind("<", start, end)
    return bool(re.match(r"<(?:[\w.-]+:)?(?:metadata|recordData|xmlData)[\s>]|<!--", text[last : last + 60]))


def payload_in(record: Element, name: str) -> Element | None:
    """The element that describes the item: the record itself, or the first with one of these names."""
    if name != "record":
        return next(record.iter(*(f"{{*}}{one}" for one in name.split("|"))), None)
    return next((e for e in record.iter("{*}record") if e.find("{*}datafield") is not None), None)


def _parsed(source: InputFile, envelope: Envelope, text: str, line: int) -> Element | None:
    try:
        return envelope.parse(text)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+(?:, column \d+)?", "", error.msg).replace(
            " and envelope", " is not closed"
        )
        cause = limits.TOO_DEEP if "Excessive depth" in cause else " ".join(cause.split())
        source.skip(f"bad XML: {cause}", line + (error.lineno or 1) - 1)
        return None


def read_records(
    source: InputFile, format: str, name: str, citation_in: Callable[[Element, Original], Citation]
) -> Found:
    """The citations in the elements of this name.

    An original's `before` holds the envelope's head and then what stood since the last record, such as
    deleted ones. The last one's `after` holds any more of those, and then the end of the file.
    """
    envelope: Envelope | None = None
    held: tuple[int, Citation] | None = None
    between: list[str] = []
    for line, gap, text in _cut(source, name):
        if not text:
            _check_end(source, envelope or Envelope(""), gap, line)
            if held:
                yield (
                    held[0],
                    replace(held[1], original=replace(held[1].original, after=("".join(between), gap))),
                )
            return
        if envelope is None:
            envelope, gap = Envelope(gap), ""
        between.append(gap)
        if (record := _parsed(source, envelope, text, line)) is None:
            continue
        header, payload = record.find("{*}header"), payload_in(record, name)
        if payload is None or (header is not None and header.get("status") == "deleted"):
            if header is None or header.get("status") != "deleted":
                source.skip("the record has no metadata in this file's format", line)
            between.append(text)
            continue
        citation = citation_in(payload, Original(format, text, before=(envelope.head, "".join(between))))
        if (header is not None and format in ("oai-dc", "dim", "mods")) or not citation.id:
            citation = replace(
                citation, id=id_in(record.findtext("{*}header/{*}identifier", "").strip()) or citation.id
            )
        between.clear()
        if held:
            yield held
        held = line, citation


def _check_end(source: InputFile, envelope: Envelope, rest: str, line: int) -> None:
    if unclosed := Envelope(envelope.head + rest).names:
        raise source.error(f"the file ends before </{unclosed[0]}>; is it truncated?", line)


def values(element: Element, path: str) -> list[str]:
    """The texts at a path whose names have no namespaces."""
    return [text for text in map(text_of, find(element, path)) if text.strip()]


def find(element: Element, path: str) -> list[Element]:
    return element.findall("{*}" + path.replace("/", "/{*}"))


def labelled(elements: Iterable[Element]) -> list[Labelled]:
    return [(text_of(element), element.get(XML_LANGUAGE) or element.get("lang", "")) for element in elements]


def other_names(element: Element, known: Iterable[str]) -> list[str]:
    """The names of the children that a reader does not take."""
    names = dict.fromkeys(etree.QName(child).localname for child in element.iterchildren("*"))
    return [name for name in names if name not in known]
