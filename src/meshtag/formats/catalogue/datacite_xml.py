"""DataCite's XML: one `resource`, or many inside OAI-PMH or any other wrapper."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.datacite import (
    NAMESPACE,
    NO_DOI,
    citation_in,
    described,
    mesh_subject,
    subject_item,
)
from meshtag.formats.catalogue.subjects import Subject
from meshtag.formats.catalogue.xml_records import find, other_names, read_records, values
from meshtag.formats.catalogue.xml_writing import (
    XmlFormat,
    append_subjects,
    element,
    oai_head,
    place_after,
    remove,
    write_records,
)
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Original, Results
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element, text_of

_LISTS = (
    "titles",
    "alternateIdentifiers",
    "descriptions",
    "subjects",
)  # whose items are a text and attributes


def _item(node: Element, key: str) -> dict[str, str]:
    return {etree.QName(name).localname: value for name, value in node.items()} | {key: text_of(node)}


def _citation(resource: Element, original: Original) -> Citation:
    record: dict[str, Any] = dict.fromkeys(other_names(resource, ()), True)
    record |= {
        name: [_item(node, name[:-1]) for node in find(resource, f"{name}/{name[:-1]}")] for name in _LISTS
    }
    record |= {name: values(resource, name) for name in ("publicationYear", "language")}
    record["doi"] = values(resource, "identifier")
    record["creators"] = [_item(node, "name") for node in find(resource, "creators/creator/creatorName")]
    return citation_in(record, original)


def read(source: InputFile) -> Found:
    return read_records(source, "datacite-xml", "resource", _citation)


def _add(parent: Element, name: str, item: dict[str, str], key: str) -> Element:
    attributes = {other.replace("Uri", "URI"): value for other, value in item.items() if other != key}
    return element(parent, name, item[key], attributes)


def _resource(record: dict[str, Any]) -> Element:
    root = etree.Element(f"{{{NAMESPACE}}}resource", nsmap={None: NAMESPACE})
    element(root, "identifier", record.get("doi", NO_DOI), {"identifierType": "DOI"})
    creators = element(root, "creators")
    for item in record["creators"]:
        _add(element(creators, "creator"), "creatorName", item, "name")
    element(root, "publisher", record["publisher"]["name"])
    element(root, "publicationYear", record["publicationYear"])
    element(root, "resourceType", "", record["types"])
    if "language" in record:
        element(root, "language", record["language"])
    for name in filter(record.__contains__, _LISTS):
        parent = element(root, name)
        for item in record[name]:
            _add(parent, name[:-1], item, name[:-1])
    etree.indent(root)
    return root


def _nodes(subjects: Element, subject: Subject) -> Iterator[Element]:
    item = subject_item(subject)
    if str(subjects.tag).startswith(NAMESPACE.replace("4", "3"), 1):  # valueURI came with version 4
        item.pop("valueUri", None)
    yield _add(subjects, "subject", item, "subject")


def write(results: Results, output: Output) -> None:
    editor = SubjectEditor(output, Places())

    def edit(resource: Element, citation: Citation, headings: Headings) -> None:
        found = ((mesh_subject(_item(node, "subject")), node) for node in find(resource, "subjects/subject"))
        gone, added = editor.changes(((s, node) for s, node in found if s), citation, headings)
        for node in gone:
            remove(node)
        if added:
            if (subjects := resource.find("{*}subjects")) is None:
                place_after(subjects := element(resource, "subjects"), resource.find("{*}publicationYear"))
            append_subjects(subjects, added, _nodes)

    format = XmlFormat("datacite-xml", "resource", oai_head("datacite"), stands_alone=True)
    write_records(results, output, format, lambda citation: _resource(described(citation, output)), edit)
