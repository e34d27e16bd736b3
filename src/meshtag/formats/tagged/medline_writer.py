"""Writing MEDLINE text. Our labels are marked, and stand under the tags of NLM's."""

import textwrap

from meshtag.citation import AssignedHeading, Citation, Headings
from meshtag.formats.metadata import GroupName, metadata_of
from meshtag.formats.notation import (
    TYPE_NOTE,
    is_ours,
    marked,
    new_headings,
    new_types,
    parse_headings,
    provenance,
    spell,
)
from meshtag.formats.output import Output
from meshtag.formats.record import Original, Results, original_in
from meshtag.formats.revision import revisions
from meshtag.formats.tagged.entries import Entry, entries_of, insert, present, revised_entries
from meshtag.formats.tagged.medline import INDENT, substance_in
from meshtag.labels import LABEL_SPACES

# Each label space's tag and notation. 0 stands for "no registry number".
_PLACES = {"headings": ("MH", "{}"), "supplementary": ("RN", "0 ({})")}
_ARTICLE = "Journal Article"


def _wrapped(value: str) -> str:
    lines = textwrap.wrap(value, 82, break_long_words=False, break_on_hyphens=False)
    return f"\n{INDENT}".join(lines)


def _converted(citation: Citation, output: Output) -> list[Entry]:
    record = metadata_of(citation, output, no_place_for=["url"])
    before = present(("IS", record.issn), ("VI", record.volume), ("IP", record.issue), ("DP", record.year))
    after = present(
        ("PG", record.pages),
        ("AB", _wrapped(record.abstract)),
        *(
            (tag, name)
            for name in record.authors
            for tag in (["CN"] if isinstance(name, GroupName) else ["FAU", "AU"])
        ),
        ("LA", record.language),
        ("PT", record.types or ([] if output.reviewed else [_ARTICLE])),
        ("TA", record.journal),
        ("JT", record.journal),
        ("RN", (f"0 ({spell(concept)})" for concept in record.supplementary)),
        ("MH", map(spell, record.mesh)),
        ("OID", record.other_id),
        ("OT", record.keywords),
        ("AID", record.doi and f"{record.doi} [doi]"),
    )
    return [("PMID", record.pmid), *before, ("TI", _wrapped(record.title)), *after]


def _kept(original: Original, citation: Citation, output: Output) -> list[Entry]:
    entries = [
        (tag, v)
        for tag, v in entries_of(original)
        if not (tag in ("MH", "RN", "PT", "OT", "GN") and is_ours(v))
    ]
    if output.reviewed:
        # A substance that is a descriptor goes with its heading.
        rejected = {
            *revisions(citation)["supplementary"],
            *_names(parse_headings(original.fields.get("mesh", ()))),
        }
        rejected -= _names(citation.headings)
        entries = [
            (tag, v) for tag, v in entries if not (tag in ("RN", "NM") and substance_in(v) in rejected)
        ]
        entries = revised_entries(entries, citation, {"MH": "mesh", "PT": "types"})
    return entries


def _names(headings: tuple[AssignedHeading, ...]) -> set[str]:
    return {heading.name for heading in headings}


def _add_ours(entries: list[Entry], citation: Citation, headings: Headings, output: Output) -> None:
    count = len(entries)
    own_types = {value.strip() for tag, value in entries if tag == "PT"}
    types = [name for name in new_types(headings, citation) if name not in own_types]
    # Zotero takes a record for a report or a thesis if any PT has such a word, unless another names a type.
    noted = [n for n in types if "Dissertation" in n or ("Report" in n and _ARTICLE not in own_types)]
    insert(entries, "PT", [marked(name) for name in types if name not in noted], last="SO")
    for space in LABEL_SPACES:
        tag, notation = _PLACES[space.key]
        own = parse_headings(value for found, value in entries if found == tag) if space.qualified else ()
        new = new_headings(space.suggested(headings), [*own, *(space.assigned(citation) or ())])
        insert(entries, tag, [marked(notation.format(spell(label))) for label in new], last="SO")
    insert(entries, "GN", [marked(TYPE_NOTE + name) for name in noted], last="SO")
    if len(entries) > count or output.reviewed:
        insert(entries, "GN", [provenance(headings, output.reviewed)], last="SO")


def write(results: Results, output: Output) -> None:
    for citation, headings in results:
        original = original_in("medline", citation)
        entries = _kept(original, citation, output) if original else _converted(citation, output)
        _add_ours(entries, citation, headings, output)
        lines = [*(f"{tag:<4}- {value}" for tag, value in entries), ""]
        if original:
            lines = [*original.before, *[""] * bool(original.before), *lines, *original.after]
        output.write("".join(f"{line}\n" for line in lines).encode())
