"""Reading back the headings that were written as a person's decisions."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from meshtag.citation import AssignedHeading, Citation, Heading, Headings, Qualifier
from meshtag.formats.cleaning import prose
from meshtag.formats.notation import MARK, REVIEWED, TYPE_NOTE, is_ours, parse_heading, spell
from meshtag.formats.output import bundled_vocabulary
from meshtag.formats.record import Original, listed

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary

_Written = tuple[list[str], list[str]]  # labels in MEDLINE's notation, and publication types


def _in_named_fields(original: Original) -> _Written | None:
    """From a table's columns, or BibTeX's fields."""
    values = {
        name.strip(): str(cell or "") for name, cell in zip(original.columns, original.cells, strict=True)
    }
    if original.format == "bibtex":
        from meshtag.formats.tagged.latex import unescape

        values = {name: unescape(value) for name, value in values.items() if name.startswith("meshtag_")}
    if values.get("meshtag_reviewed") != "yes":
        return None
    fields = {
        "labels": [values.get("meshtag_headings", ""), values.get("meshtag_supplementary", "")],
        "types": [values.get("meshtag_publication_types", "")],
    }
    return listed(fields, "labels", with_concepts=True), listed(fields, "types")


def _in_marked_values(values: Iterable[str]) -> _Written | None:
    texts = [prose(value).removesuffix(MARK).strip() for value in values if is_ours(value)]
    if not any(REVIEWED in text for text in texts):
        return None
    types = [text.removeprefix(TYPE_NOTE) for text in texts if text.startswith(TYPE_NOTE)]
    return [text for text in texts if REVIEWED not in text and not text.startswith(TYPE_NOTE)], types


def _in_tags(original: Original) -> _Written | None:
    pairs = zip(original.columns, map(str, original.cells), strict=True)
    return _in_marked_values(
        TYPE_NOTE + value
        if tag == "PT"
        else value.replace("0 (", "", 1).replace(f") {MARK}", f" {MARK}")
        if tag == "RN"
        else value
        for tag, value in pairs
    )


def _in_xml(original: Original) -> _Written | None:
    from meshtag.formats.xml.elements import parse
    from meshtag.formats.xml.pubmed import OURS, heading_in

    values = []
    for element in parse(original.text).iterfind(f".//*[@Source='{OURS}']"):
        if element.tag == "KeywordList":
            values += [keyword.text or "" for keyword in element]
        elif heading := heading_in(element):
            values.append(f"{spell(heading)} {MARK}")
        else:
            name = element.findtext("NameOfSubstance") or element.text
            values.append(f"{TYPE_NOTE * (element.tag == 'PublicationType')}{name} {MARK}")
    return _in_marked_values(values)


def _in_json(original: Original) -> _Written | None:
    record = json.loads(original.text, strict=False)
    try:
        labels = msgspec.convert([*record["headings"], *record["supplementary"]], list[Heading])
        types = msgspec.convert(record["publication_types"], list[str])
    except (KeyError, TypeError, msgspec.ValidationError):
        return None
    return (list(map(spell, labels)), types) if record.get("meshtag_reviewed") else None


def _written(original: Original) -> _Written | None:
    if "reviewed" in original.fields:  # a catalogue's record, which has taken the decisions as its own
        return [], []
    if original.format in ("jsonl", "csv") and original.text:
        return _in_json(original)
    readers = {
        "csv": _in_named_fields,
        "bibtex": _in_named_fields,
        "ris": _in_tags,
        "medline": _in_tags,
        "pubmed-xml": _in_xml,
    }
    return readers[original.format](original) if original.format in readers else None


def reviewed_headings(citation: Citation, vocabulary: "Vocabulary | None" = None) -> Headings | None:
    """The complete list that `write` was given for a reviewed record; None for any other record.

    A label that the vocabulary lacks has an empty UI.
    """
    if not isinstance(citation.original, Original) or not (written := _written(citation.original)):
        return None
    vocabulary = bundled_vocabulary() if vocabulary is None else vocabulary
    own = [*citation.headings, *(citation.supplementary or ())]
    descriptors: dict[str, Heading] = {}
    concepts: dict[str, Heading] = {}
    for text in [*written[0], *map(spell, own)]:
        label: AssignedHeading = parse_heading(text)
        number = vocabulary.resolve(label.ui or label.name)
        concept = vocabulary.supplementary.resolve(text)
        if concept is not None and (number is None or vocabulary.names[number] != label.name):
            ui, name = vocabulary.supplementary.ui(concept), vocabulary.supplementary.name(concept)
            concepts.setdefault(ui, Heading(ui, name, 1.0))
            continue
        ui, name = (
            (label.ui, label.name) if number is None else (vocabulary.uis[number], vocabulary.names[number])
        )
        qualifiers = tuple(Qualifier(q.name, 1.0, q.major) for q in label.qualifiers or ())
        descriptors.setdefault(ui or name, Heading(ui, name, 1.0, label.starred, qualifiers))
    types = dict.fromkeys([*(citation.publication_types or ()), *written[1]])
    return Headings(descriptors.values(), publication_types=types, supplementary=concepts.values())
