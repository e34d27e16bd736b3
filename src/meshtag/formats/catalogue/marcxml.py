"""MARC 21 as XML: one record, a collection, or a reply of OAI-PMH or SRU."""

from lxml import etree
from msgspec.structs import replace

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.marc_editing import MarcEditor
from meshtag.formats.catalogue.marc_record import DELIMITER, MarcField, citation_in, is_control, stored_as
from meshtag.formats.catalogue.xml_records import read_records
from meshtag.formats.catalogue.xml_writing import (
    DECLARATION,
    XmlFormat,
    element,
    place_after,
    remove,
    write_records,
)
from meshtag.formats.output import Output
from meshtag.formats.record import Found, Original, Results
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element

_NAMESPACE = "http://www.loc.gov/MARC21/slim"
_FORMAT = XmlFormat("marcxml", "record", f'{DECLARATION}<collection xmlns="{_NAMESPACE}">\n')


def _elements(record: Element) -> list[Element]:
    return list(record.iterchildren("{*}controlfield", "{*}datafield"))


def _field(found: Element) -> MarcField:
    tag = f"{found.get('tag', ''):0>3.3}"
    if str(found.tag).endswith("controlfield"):
        return MarcField(tag, found.text or "")
    subfields = (
        f"{DELIMITER}{s.get('code', ''):1.1}{s.text or ''}" for s in found.iterchildren("{*}subfield")
    )
    return MarcField(tag, f"{found.get('ind1', ''):1.1}{found.get('ind2', ''):1.1}{''.join(subfields)}")


def read(source: InputFile) -> Found:
    def citation(record: Element, original: Original) -> Citation:
        fields = list(map(_field, _elements(record)))
        stored = stored_as("marcxml", record.findtext("{*}leader", ""), fields, original.text)
        return citation_in(fields, replace(stored, before=original.before), source)

    return read_records(source, "marcxml", "record", citation)


def _added(record: Element, field: MarcField) -> Element:
    if is_control(field.tag) or DELIMITER not in field.data:
        return element(record, "controlfield", field.data, {"tag": field.tag})
    indicators, *subfields = field.data.split(DELIMITER)
    first, second = indicators[:1] or " ", indicators[1:2] or " "
    added = element(record, "datafield", "", {"tag": field.tag, "ind1": first, "ind2": second})
    for subfield in filter(None, subfields):
        element(added, "subfield", subfield[1:], {"code": subfield[0]})
    return added


def write(results: Results, output: Output) -> None:
    editor = MarcEditor(output)

    def converted(_: Citation) -> Element:
        return etree.Element(f"{{{_NAMESPACE}}}record", nsmap={None: _NAMESPACE})

    def edit(record: Element, citation: Citation, headings: Headings) -> None:
        stored = _elements(record)
        leader, fields = editor.record(citation, headings, stored)
        if not stored:
            element(record, "leader", f"{leader[:9]:9}a{leader[10:20]:10}4500")
        for gone in set(stored) - {field.stored for field in fields}:
            remove(gone)
        previous = record.find("{*}leader")
        for field in fields:
            current = _added(record, field) if field.stored is None else field.stored
            if field.stored is None and stored:
                place_after(current, previous)
            previous = current
        if not stored:
            etree.indent(record)

    write_records(results, output, _FORMAT, converted, edit)
