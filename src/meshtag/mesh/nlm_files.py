"""NLM's own files: descriptors, qualifiers and supplementary concepts in XML, and the tree file."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from meshtag.errors import InputError
from meshtag.mesh.concepts import CONCEPT_UI, Concept
from meshtag.mesh.opening import opened, text_of, year_in
from meshtag.mesh.release import Release
from meshtag.mesh.tree import CATEGORIES, POSITION, class_at
from meshtag.mesh.vocabulary import Descriptor, Extras

_TERMS = "ConceptList/Concept/TermList/Term/String"
_ACTIONS = "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI"


def _elements(path: Path, tag: str) -> Iterator[etree._Element]:
    """A file's records, one at a time and without its DTD."""
    with opened(path) as stream:
        try:
            for _, element in etree.iterparse(stream, tag=tag, resolve_entities=False, remove_comments=True):
                yield element
                element.clear()
        except etree.XMLSyntaxError as error:
            cause = f"truncated or damaged XML: {error.msg.rpartition(', line')[0] or error.msg}"
            raise InputError(path, cause, error.lineno or None) from error


def read_concepts(path: Path) -> Release:
    """Read suppYEAR.xml. The release has concepts, and no descriptors."""
    concepts: dict[str, Concept] = {}
    extras = {}
    for element in _elements(path, "SupplementalRecord"):
        uis, names = _texts(element, "SupplementalRecordUI"), _texts(element, "SupplementalRecordName/String")
        if not (uis and names and CONCEPT_UI.fullmatch(uis[0])):
            raise InputError(path, "a record lacks its name, or a UI such as C000612089", element.sourceline)
        if uis[0] in concepts:
            raise InputError(path, f"{uis[0]} has two records", element.sourceline)
        mapped = _texts(element, "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
        concepts[uis[0]] = Concept(
            uis[0],
            names[0],
            tuple(term for term in _texts(element, _TERMS) if term != names[0]),
            tuple(dict.fromkeys(ui.lstrip("*") for ui in mapped)),
            _class(element, "SCRClass", path),
        )
        if actions := _texts(element, _ACTIONS):
            extras[uis[0]] = Extras(uis[0], actions=actions)
    if not concepts:
        raise InputError(path, "holds no supplementary concept records")
    return Release([], year_in(path.name), extras, concepts=list(concepts.values()))


def read_xml(path: Path, record: str) -> Release:
    """Read a file whose `record` is Descriptor or Qualifier."""
    records: dict[str, Descriptor] = {}
    extras, introduced = {}, [0]
    for element in _elements(path, f"{record}Record"):
        found = _record(element, record, path)
        if records.setdefault(found.ui, found) is not found:
            raise InputError(path, f"{found.ui} has two records", element.sourceline)
        notes = _texts(element, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote")
        if (actions := _texts(element, _ACTIONS)) or notes:
            extras[found.ui] = Extras(found.ui, scope_note=notes[-1] if notes else None, actions=actions)
        years = _texts(element, "DateIntroduced/Year") or _texts(element, "DateEstablished/Year")
        introduced += map(int, filter(str.isdecimal, years))
    if not records:
        raise InputError(path, f"holds no {record.lower()} records")
    dtd = re.search(r"(\d{4})(\d{4})?\.dtd", element.getroottree().docinfo.system_url or "")
    year = year_in(path.name) or (int(dtd[1]) if dtd else None)
    if year is None and _is_whole(records.values()):  # every year of MeSH has introduced descriptors
        year = max(introduced) or None
    return Release(list(records.values()), year, extras)


def _text(element: etree._Element) -> str:
    """All of it, also past a tag or an entity of the unread DTD, such as `&eacute;`."""
    return html.unescape("".join(map(str, element.itertext()))) if len(element) else element.text or ""


def _texts(element: etree._Element, path: str) -> tuple[str, ...]:
    texts = (" ".join(_text(found).split()) for found in element.iterfind(path))
    return tuple(dict.fromkeys(unicodedata.normalize("NFC", text) for text in texts if text))


def _class(element: etree._Element, attribute: str, path: Path) -> int:
    kind = element.get(attribute, "1").strip()
    if not re.fullmatch("[0-9]{1,2}", kind):
        raise InputError(path, f"{attribute} {kind!r} is not a number of a class", element.sourceline)
    return int(kind)


def _record(element: etree._Element, record: str, path: Path) -> Descriptor:
    uis, names = _texts(element, f"{record}UI"), _texts(element, f"{record}Name/String")
    if not (uis and names):
        raise InputError(path, f"a record lacks its {record}UI or {record}Name", element.sourceline)
    terms = _texts(element, _TERMS)
    qualifiers = "AllowableQualifiersList/AllowableQualifier/QualifierReferredTo/QualifierName/String"
    return Descriptor(
        uis[0],
        names[0],
        _texts(element, "TreeNumberList/TreeNumber"),
        tuple(term for term in terms if term != names[0]),
        tuple(sorted(_texts(element, qualifiers))),
        _class(element, "DescriptorClass", path),
    )


def _is_whole(records: Iterable[Descriptor]) -> bool:
    """Whether every category is there, and every position's parent."""
    positions = {position for record in records for position in record.tree_numbers}
    parents = {position.rpartition(".")[0] for position in positions if "." in position}
    return parents <= positions and {position[0] for position in positions} >= CATEGORIES.keys()


def read_tree(path: Path) -> Release:
    """Read lines of `name;tree number`."""
    text = text_of(path)
    names: dict[str, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        name, _, position = (part.strip() for part in line.rpartition(";"))
        if name and POSITION.fullmatch(position):
            names[position] = name
        elif name or position:
            raise InputError(path, f"truncated or damaged: {line[:60]!r} is not NAME;TREE NUMBER", number)
    # NLM's file runs from A01 to Z01 and has no end mark. A short, neatly ended list is taken as an excerpt.
    if "A01" in names and max(names) < "Z" and (len(names) > 1000 or not text.endswith("\n")):
        raise InputError(path, f"truncated: the tree stops at {max(names)}, before category Z")
    positions: dict[str, list[str]] = {}
    for position, name in names.items():
        positions.setdefault(name, []).append(position)
    records = [
        Descriptor("", name, tuple(own), descriptor_class=class_at(own)) for name, own in positions.items()
    ]
    return Release(records, year_in(path.name), places_only=True)
