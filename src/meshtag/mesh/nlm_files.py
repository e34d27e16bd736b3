"""NLM's own files: descriptors and qualifiers in XML, and the tree file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from meshtag.errors import InputError
from meshtag.mesh.opening import opened, text_of, year_in
from meshtag.mesh.tree import CATEGORIES, POSITION
from meshtag.mesh.vocabulary import PUBLICATION_TYPE, Descriptor, Extras

_CLASS_OF_CATEGORY = {"V": PUBLICATION_TYPE, "Z": 4}


@dataclass
class Release:
    """What some MeSH files say. Records from a tree file have an empty `ui`."""

    records: list[Descriptor]
    year: int | None
    extras: dict[str, Extras] = field(default_factory=dict)

    @property
    def has_uis(self) -> bool:
        return bool(self.records[0].ui)

    @property
    def of_qualifiers(self) -> bool:
        return self.records[0].ui.startswith("Q")


def read_xml(path: Path, record: str) -> Release:
    """Read a file whose `record` is Descriptor or Qualifier, one record at a time and without its DTD."""
    records: dict[str, Descriptor] = {}
    extras, introduced = {}, [0]
    with opened(path) as stream:
        elements = etree.iterparse(
            stream, tag=f"{record}Record", resolve_entities=False, remove_comments=True
        )
        try:
            for _, element in elements:
                found = _record(element, record, path)
                if records.setdefault(found.ui, found) is not found:
                    raise InputError(path, f"{found.ui} has two records", element.sourceline)
                for note in _texts(element, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote"):
                    extras[found.ui] = Extras(found.ui, scope_note=note)
                years = _texts(element, "DateIntroduced/Year") or _texts(element, "DateEstablished/Year")
                introduced += map(int, filter(str.isdecimal, years))
                element.clear()
        except etree.XMLSyntaxError as error:
            cause = f"truncated or damaged XML: {error.msg.rpartition(', line')[0] or error.msg}"
            raise InputError(path, cause, error.lineno or None) from error
    if not records:
        raise InputError(path, f"holds no {record.lower()} records")
    dtd = re.search(r"(\d{4})(\d{4})?\.dtd", element.getroottree().docinfo.system_url or "")
    year = year_in(path.name) or (int(dtd[1]) if dtd else None)
    if year is None and _is_whole(records.values()):  # every year of MeSH has introduced descriptors
        year = max(introduced) or None
    return Release(list(records.values()), year, extras)


def _texts(element: etree._Element, path: str) -> tuple[str, ...]:
    texts = (" ".join((found.text or "").split()) for found in element.iterfind(path))
    return tuple(dict.fromkeys(filter(None, texts)))


def _record(element: etree._Element, record: str, path: Path) -> Descriptor:
    uis, names = _texts(element, f"{record}UI"), _texts(element, f"{record}Name/String")
    kind = element.get("DescriptorClass", "1").strip()
    if not (uis and names):
        raise InputError(path, f"a record lacks its {record}UI or {record}Name", element.sourceline)
    if not kind.isdecimal():
        raise InputError(path, f"DescriptorClass {kind!r} is not a number", element.sourceline)
    terms = _texts(element, "ConceptList/Concept/TermList/Term/String")
    qualifiers = "AllowableQualifiersList/AllowableQualifier/QualifierReferredTo/QualifierName/String"
    return Descriptor(
        uis[0],
        names[0],
        _texts(element, "TreeNumberList/TreeNumber"),
        tuple(term for term in terms if term != names[0]),
        tuple(sorted(_texts(element, qualifiers))),
        int(kind),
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
        Descriptor("", name, tuple(own), descriptor_class=_CLASS_OF_CATEGORY.get(own[0][0], 1))
        for name, own in positions.items()
    ]
    return Release(records, year_in(path.name))
