"""Writing XML records inside the envelope that the first of them came in, or else a new one."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import TypeAlias
from xml.sax.saxutils import escape

from lxml import etree

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.conversion import oai_identifier
from meshtag.formats.catalogue.subjects import Subject
from meshtag.formats.catalogue.xml_records import Envelope, payload_in
from meshtag.formats.cleaning import printable
from meshtag.formats.output import Output
from meshtag.formats.record import Results, original_in
from meshtag.formats.xml.elements import Element

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_OAI = "http://www.openarchives.org/OAI/2.0/"
Builder: TypeAlias = Callable[[Element, Subject], Iterable[Element]]
_envelope = lru_cache(maxsize=8)(Envelope)


@dataclass(frozen=True)
class XmlFormat:
    name: str
    element: str  # the one that describes an item
    head: str  # of a new file
    stands_alone: bool = False  # whether a single new record is written with no envelope


def oai_head(prefix: str) -> str:
    now = datetime.datetime.now(datetime.UTC)
    return (
        f'{DECLARATION}<OAI-PMH xmlns="{_OAI}">\n<responseDate>{now:%Y-%m-%d}T00:00:00Z</responseDate>\n'
        f'<request verb="ListRecords" metadataPrefix="{prefix}">urn:meshtag</request>\n<ListRecords>\n'
    )


def element(
    parent: Element, name: str, text: str = "", attributes: Mapping[str, str] | None = None
) -> Element:
    """A new last child, in its parent's namespace unless the name has one. Empty attributes are left out."""
    namespace = etree.QName(parent).namespace
    tag = name if name.startswith("{") or not namespace else f"{{{namespace}}}{name}"
    child = etree.SubElement(parent, tag, {key: printable(v) for key, v in (attributes or {}).items() if v})
    child.text = printable(text) or None
    return child


def add_all(
    parent: Element, name: str, texts: Iterable[str], attributes: Mapping[str, str] | None = None
) -> None:
    for text in filter(None, texts):
        element(parent, name, text, attributes)


def place_after(child: Element, previous: Element | None) -> None:
    """Move a new last child to follow another, or else the one before it, and indent it as that one is."""
    previous = child.getprevious() if previous is None else previous
    if previous is not None:
        earlier, parent = previous.getprevious(), previous.getparent()
        indent = earlier.tail if earlier is not None else None if parent is None else parent.text
        child.tail, previous.tail = previous.tail, indent if indent and indent.isspace() else None
        previous.addnext(child)


def remove(child: Element) -> None:
    """The reverse of `place_after`."""
    parent, previous = child.getparent(), child.getprevious()
    if previous is not None:
        previous.tail = child.tail
    if parent is not None:
        parent.remove(child)


def append_subjects(parent: Element, subjects: Iterable[Subject], build: Builder) -> None:
    """Put the nodes that `build` appends for each subject after those that are there."""
    previous = next(parent.iterchildren("{*}subject", "{*}genre", reversed=True), None)
    if previous is not None and isinstance(note := previous.getnext(), etree._Comment):
        previous = note
    for subject in subjects:
        for node in build(parent, subject):
            place_after(node, previous)
            previous = node


def _alone(record: Element) -> str:
    """The text of an element that declares all its namespaces."""
    text = etree.tostring(record, encoding="unicode", with_tail=False)
    return text if None in record.nsmap else re.sub(r"<[^\s/>]+", r'\g<0> xmlns=""', text, count=1)


def _in_place(record: Element) -> str:
    """The text of a record that `Envelope.parse` gave, for the same envelope."""
    parent = record.getparent()
    text = etree.tostring(record if parent is None else parent, encoding="unicode")
    return text[text.index(">") + 1 : text.rindex("<")]


def _for_envelope(payload: Element, citation: Citation, envelope: Envelope) -> str:
    if not envelope.names or not envelope.names[-1].endswith("ListRecords"):
        return _alone(payload)
    identifier = escape(oai_identifier(citation.id or ""))
    header = f"<identifier>{identifier}</identifier><datestamp>{datetime.date.today()}</datestamp>"
    return (
        f'<record xmlns="{_OAI}"><header>{header}</header><metadata>\n{_alone(payload)}\n</metadata></record>'
    )


def _head(citations: list[Citation], format: XmlFormat) -> str:
    """The first record's own, unless that has room for only one record."""
    original = original_in(format.name, citations[0]) if citations else None
    if original:
        names = _envelope(original.before[0]).names
        if len(citations) == 1 or (names and not names[-1].endswith("GetRecord")):
            return original.before[0]
    return DECLARATION if format.stands_alone and len(citations) == 1 else format.head


def write_records(
    results: Results,
    output: Output,
    format: XmlFormat,
    converted: Callable[[Citation], Element],
    edit: Callable[[Element, Citation, Headings], None],
) -> None:
    """`converted` describes a record from another format, and `edit` gives any record its subjects."""
    results = iter(results)
    first = list(islice(results, 2))
    envelope = _envelope(_head([citation for citation, _ in first], format))
    output.write(
        re.sub(r"""\A(\s*<\?xml[^>]*encoding=["'])[\w.-]+""", r"\1UTF-8", envelope.head).lstrip().encode()
    )
    tail = ""
    for number, (citation, headings) in enumerate(chain(first, results)):
        gap, deleted = "\n" * bool(number), ""
        if not (original := original_in(format.name, citation)):
            edit(payload := converted(citation), citation, headings)
            text = _for_envelope(payload, citation, envelope)
        else:
            own = _envelope(original.before[0])
            record = own.parse(original.text)
            found = payload_in(record, format.element)
            assert found is not None
            edit(found, citation, headings)
            if (own.names, own.namespaces) == (envelope.names, envelope.namespaces):
                text, gap = _in_place(record), original.before[1]
                deleted, tail = original.after or ("", tail)
            else:
                text = _for_envelope(found, citation, envelope)
                has_more = found is not record or any(
                    map(str.strip, (original.before[1], *original.after[:1]))
                )
                output.leave_out(["the headers and deleted records of a second kind of envelope"] * has_more)
        output.write(f"{gap}{text}{deleted}".encode())
    output.write((tail or f"\n{envelope.tail}".replace("\n\n", "\n")).encode())
