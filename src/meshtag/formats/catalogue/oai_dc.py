"""Dublin Core as OAI-PMH serves it.

Its schema gives a subject no place for a scheme or a URI, so a comment after each of ours holds them.
"""

from collections.abc import Iterator

from lxml import etree

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.conversion import addresses_of, details_of
from meshtag.formats.catalogue.dublin_core import dublin_core_fields
from meshtag.formats.catalogue.subjects import Origin, Subject, citation_with, names_mesh, subject_in, ui_in
from meshtag.formats.catalogue.xml_records import XML_LANGUAGE, read_records
from meshtag.formats.catalogue.xml_writing import (
    XmlFormat,
    add_all,
    append_subjects,
    element,
    oai_head,
    remove,
    write_records,
)
from meshtag.formats.metadata import author_text
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Original, Results
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element, text_of

_OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"
_DC = "http://purl.org/dc/elements/1.1/"
_ELEMENTS = "dc|qualifieddc"
_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_NOTES: dict[Origin, str] = {
    "suggested": "MeSH, suggested by meshtag:",
    "reviewed": "MeSH, reviewed by a person in meshtag:",
    "own": "MeSH:",
}


def _subjects(record: Element) -> dict[Element, tuple[Subject, list[Element]]]:
    """Each MeSH subject, with its element and any comment."""
    found = {}
    for node in record.iterchildren("{*}subject"):
        note, text = node.getnext(), text_of(node)
        said = (note.text or "").strip() if isinstance(note, etree._Comment) else ""
        origin = next((origin for origin, start in _NOTES.items() if said.startswith(start)), None)
        if origin and note is not None:
            found[node] = subject_in(text, said, origin), [node, note]
        elif names_mesh(node.get(_TYPE, "")) or (text.startswith("http") and ui_in([text])):
            found[node] = subject_in(text), [node]
    return found


def _name(node: Element) -> str:
    name = etree.QName(node)
    is_dublin_core = not name.namespace or name.namespace.startswith("http://purl.org/dc/")
    return f"{'dc' if is_dublin_core else node.prefix}.{name.localname}"


def _citation(record: Element, original: Original) -> Citation:
    subjects = _subjects(record)
    nodes = (node for node in record.iterchildren("*") if node not in subjects)
    fields = dublin_core_fields((_name(node), text_of(node), node.get(XML_LANGUAGE, "")) for node in nodes)
    return citation_with([subject for subject, _ in subjects.values()], fields, original)


def read(source: InputFile) -> Found:
    return read_records(source, "oai-dc", _ELEMENTS, _citation)


def _nodes(record: Element, subject: Subject) -> Iterator[Element]:
    yield element(record, f"{{{_DC}}}subject", subject.label)
    record.append(etree.Comment(f" {_NOTES[subject.origin]} {subject.uri.replace('-', '')} "))
    yield record[-1]


def write(results: Results, output: Output) -> None:
    editor = SubjectEditor(output, Places())

    def converted(citation: Citation) -> Element:
        record = details_of(citation, output, no_place_for=("volume", "issue", "pages", "issn"))
        root = etree.Element(f"{{{_OAI_DC}}}dc", nsmap={"oai_dc": _OAI_DC, "dc": _DC})
        texts = {
            "title": [record.title],
            "creator": list(map(author_text, record.authors)),
            "subject": record.keywords,
            "description": [record.abstract],
            "date": [record.year],
            "type": record.types,
            "identifier": addresses_of(record),
            "source": [record.journal],
            "language": [record.language],
        }
        for name, listed in texts.items():
            add_all(root, f"{{{_DC}}}{name}", listed)
        etree.indent(root)
        return root

    def edit(record: Element, citation: Citation, headings: Headings) -> None:
        gone, added = editor.changes(_subjects(record).values(), citation, headings)
        for nodes in gone:
            for node in reversed(nodes):
                remove(node)
        append_subjects(record, added, _nodes)

    write_records(results, output, XmlFormat("oai-dc", _ELEMENTS, oai_head("oai_dc")), converted, edit)
