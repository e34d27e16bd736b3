"""MODS: one record, a collection, or the descriptive section of METS, with or without OAI-PMH around it."""

from collections.abc import Iterator

from lxml import etree

from meshtag.citation import Citation, Headings
from meshtag.formats.catalogue.changes import Places, SubjectEditor
from meshtag.formats.catalogue.conversion import details_of, identifiers_in
from meshtag.formats.catalogue.language import english_parts, english_title
from meshtag.formats.catalogue.subjects import (
    Kind,
    Origin,
    Subject,
    citation_with,
    names_mesh,
    origin_by,
    qualifier_in,
    subject_in,
    ui_in,
)
from meshtag.formats.catalogue.xml_records import find, labelled, other_names, read_records, values
from meshtag.formats.catalogue.xml_writing import (
    DECLARATION,
    XmlFormat,
    add_all,
    append_subjects,
    element,
    remove,
    write_records,
)
from meshtag.formats.cleaning import group_author, tidy
from meshtag.formats.metadata import GroupName, Metadata
from meshtag.formats.output import Output
from meshtag.formats.record import Fields, Found, Original, Results
from meshtag.formats.source import InputFile
from meshtag.formats.xml.elements import Element, text_of

_NAMESPACE = "http://www.loc.gov/mods/v3"
_FORMAT = XmlFormat("mods", "mods", f'{DECLARATION}<modsCollection xmlns="{_NAMESPACE}">\n')
_LABELS: dict[Origin, str] = {
    "suggested": "MeSH, suggested by meshtag",
    "reviewed": "MeSH, reviewed by a person in meshtag",
}
_KINDS: dict[str, Kind] = {"geographic": "place", "genre": "type"}
_READ = ("titleInfo", "abstract", "name", "subject", "identifier", "language", "recordInfo", "location")


def _subjects(record: Element) -> Iterator[tuple[Subject, Element]]:
    for node in record.iterchildren("{*}subject", "{*}genre"):
        term, *rest = list(node.iterchildren("*")) or [node]
        uris = [found.get("valueURI", "") for found in (term, node)]
        if not (
            ui_in(filter(names_mesh, uris))
            or names_mesh(node.get("authority", ""), term.get("authority", ""))
        ):
            continue
        origin = origin_by(node.get("displayLabel"), _LABELS)
        named = subject_in(text_of(term), ui_in(uris))
        more = (qualifier_in(tidy(text_of(part))) for part in rest if etree.QName(part).localname == "topic")
        kind = _KINDS.get(etree.QName(term).localname, "topic")
        major = node.get("usage") == "primary" or named.major or None if kind != "type" else None
        yield Subject(named.name, named.ui, (*named.qualifiers, *more), major, kind, origin), node


def _title(record: Element) -> list[str]:
    def whole(info: Element) -> str:
        main = " ".join([*map(str.strip, values(info, "nonSort")), *values(info, "title")])
        return ": ".join([main, *values(info, "subTitle"), *values(info, "partName")])

    infos = sorted(find(record, "titleInfo"), key=lambda info: info.get("type") is not None)
    proper = [info for info in infos if info.get("type") in (None, "translated")] or infos
    languages = [
        labelled([info])[0][1] or "".join(stated for _, stated in labelled(find(info, "title")))
        for info in proper
    ]
    return english_title(zip(map(whole, proper), languages, strict=True))


def _author(name: Element) -> str:
    roles = {role.strip(" .").lower() for role in values(name, "role/roleTerm")}
    if roles and roles.isdisjoint(("author", "aut", "creator", "cre", "dissertant", "dis")):
        return ""
    parts = {part.get("type"): text_of(part) for part in reversed(find(name, "namePart"))}
    whole = parts.get(None) or ", ".join(filter(None, (parts.get("family"), parts.get("given"))))
    return group_author(whole) if name.get("type") == "corporate" else whole


def _host(host: Element) -> Fields:
    return {
        "journal": values(host, "titleInfo/title"),
        "issn": values(host, "identifier[@type='issn']"),
        "volume": values(host, "part/detail[@type='volume']/number"),
        "issue": values(host, "part/detail[@type='issue']/number"),
        "pages": values(host, "part/extent/start") or values(host, "part/extent/list"),
        "last_page": values(host, "part/extent/end"),
    }


def _citation(record: Element, original: Original) -> Citation:
    subjects = {node: subject for subject, node in _subjects(record)}
    hosts = find(record, "relatedItem[@type='host']")
    fields = identifiers_in(values(record, "identifier") + values(record, "location/url")) | {
        "id": values(record, "recordInfo/recordIdentifier"),
        "title": _title(record),
        "abstract": english_parts(labelled(find(record, "abstract"))),
        "authors": list(map(_author, find(record, "name"))),
        "year": values(record, "originInfo/dateIssued") or values(record, "originInfo/dateCreated"),
        "language": values(record, "language/languageTerm"),
        "author_keywords": [
            "--".join(tidy(text_of(part)) for part in node.iterchildren("*"))
            for node in find(record, "subject")
            if node not in subjects
        ],
        "others": other_names(record, _READ),
    }
    fields["pmid"] += values(record, "identifier[@type='pmid']")
    return citation_with(list(subjects.values()), fields | (_host(hosts[0]) if hosts else {}), original)


def read(source: InputFile) -> Found:
    return read_records(source, "mods", "mods", _citation)


def _add_host(root: Element, record: Metadata) -> None:
    host = element(root, "relatedItem", "", {"type": "host"})
    if record.journal:
        element(element(host, "titleInfo"), "title", record.journal)
    add_all(host, "identifier", [record.issn], {"type": "issn"})
    if record.volume or record.issue or record.pages:
        part = element(host, "part")
        for kind, number in (("volume", record.volume), ("issue", record.issue)):
            if number:
                element(element(part, "detail", "", {"type": kind}), "number", number)
        if record.pages:
            element(element(part, "extent", "", {"unit": "pages"}), "list", record.pages)


def _described(record: Metadata) -> Element:
    root = etree.Element(f"{{{_NAMESPACE}}}mods", nsmap={None: _NAMESPACE})
    element(element(root, "titleInfo"), "title", record.title)
    for author in record.authors:
        name = element(
            root, "name", "", {"type": "corporate" if isinstance(author, GroupName) else "personal"}
        )
        element(name, "namePart", author)
        element(element(name, "role"), "roleTerm", "author", {"type": "text"})
    add_all(root, "abstract", [record.abstract])
    add_all(root, "identifier", [record.doi], {"type": "doi"})
    add_all(root, "identifier", [record.pmid], {"type": "pmid"})
    if any((record.journal, record.issn, record.volume, record.issue, record.pages)):
        _add_host(root, record)
    nested = [
        ("originInfo", "dateIssued", record.year),
        ("language", "languageTerm", record.language),
        ("location", "url", record.url),
        ("recordInfo", "recordIdentifier", record.other_id),
        *(("subject", "topic", keyword) for keyword in record.keywords),
    ]
    for outer, inner, text in nested:
        if text:
            element(element(root, outer), inner, text)
    etree.indent(root)
    return root


def _nodes(record: Element, subject: Subject) -> Iterator[Element]:
    attributes = {"authority": "mesh", "displayLabel": _LABELS.get(subject.origin, "")}
    if subject.kind == "type":
        yield element(record, "genre", subject.name, attributes | {"valueURI": subject.uri})
        return
    node = element(record, "subject", "", attributes | {"usage": "primary" * bool(subject.major)})
    term = "geographic" if subject.kind == "place" else "topic"
    element(node, term, subject.name, {"authority": "mesh", "valueURI": subject.uri})
    add_all(node, "topic", subject.qualifiers)
    yield node


def write(results: Results, output: Output) -> None:
    editor = SubjectEditor(output, Places(subdivisions=True))

    def edit(record: Element, citation: Citation, headings: Headings) -> None:
        gone, added = editor.changes(_subjects(record), citation, headings)
        for node in gone:
            remove(node)
        append_subjects(record, added, _nodes)

    write_records(results, output, _FORMAT, lambda citation: _described(details_of(citation, output)), edit)
