"""Writing RIS. Our headings are marked keywords, and our publication types marked notes."""

from meshtag.citation import Citation
from meshtag.formats.keywords import split_keywords
from meshtag.formats.metadata import author_text, metadata_of
from meshtag.formats.notation import TYPE_NOTE, marked, new_labels, new_types, provenance, spell, without_ours
from meshtag.formats.output import Output
from meshtag.formats.record import Original, Results, original_in
from meshtag.formats.tagged.entries import Entry, entries_of, insert, present, revised_entries
from meshtag.formats.tagged.ris import LISTING_NOTES

_LABEL_TAGS = {"KW": "mesh", "K1": "mesh", "MH": "mesh", "PT": "types", "M3": "types"}


def _listings(mesh: list[str], concepts: list[str]) -> list[str]:
    notes = [LISTING_NOTES["mesh"] + ("; ".join(mesh) or "none")]
    return notes + ([LISTING_NOTES["supplementary"] + "; ".join(concepts)] if concepts else [])


def _converted(citation: Citation, output: Output) -> list[Entry]:
    record = metadata_of(citation, output)
    first_page, _, last_page = record.pages.partition("-")
    mesh, concepts = list(map(spell, record.mesh)), list(map(spell, record.supplementary))
    provider = "PubMed" if record.pmid and (mesh or not record.keywords) else ""
    needs_notes = mesh or concepts or split_keywords(record.keywords, provider)[0]
    return present(
        ("TY", "JOUR"),
        ("TI", record.title),
        ("AU", map(author_text, record.authors)),
        ("T2", record.journal),
        ("PY", record.year),
        ("VL", record.volume),
        ("IS", record.issue),
        ("SP", first_page),
        ("EP", last_page.lstrip("-")),
        ("SN", record.issn),
        ("DO", record.doi),
        ("UR", record.url),
        ("LA", record.language),
        ("AN", record.pmid),
        ("DB", provider),
        ("ID", record.other_id),
        ("AB", record.abstract),
        ("M3", "; ".join(record.types)),
        ("KW", [*mesh, *concepts, *record.keywords]),
        ("N1", record.pmid and f"PMID: {record.pmid}"),
        ("N1", _listings(mesh, concepts) if needs_notes else ()),
    )


def _kept(original: Original, citation: Citation, output: Output) -> list[Entry]:
    """The record's own entries, with TY first as importers need it."""
    entries = [
        (tag, rest)
        for tag, value in entries_of(original)
        if (rest := value if tag in ("TI", "T1", "AB", "N2") else without_ours(value)) or not value
    ]
    if output.reviewed:
        own = [(tag, value) for tag, value in entries if not _is_listing(tag, value)]
        revised = revised_entries(own, citation, _LABEL_TAGS)
        revised = revised_entries(revised, citation, {"KW": "supplementary"})
        if (
            own != entries or revised != own
        ):  # with fewer headings, the rest might not show that they are MeSH
            labels = (
                list(map(spell, labels or ())) for labels in (citation.headings, citation.supplementary)
            )
            insert(revised, "N1", _listings(*labels))
        entries = revised
    kinds = [entry for entry in entries if entry[0] == "TY"] or [("TY", "JOUR")]
    return kinds + [entry for entry in entries if entry[0] != "TY"]


def _is_listing(tag: str, value: str) -> bool:
    return tag == "N1" and value.removeprefix("<p>").startswith(tuple(LISTING_NOTES.values()))


def write(results: Results, output: Output) -> None:
    for citation, headings in results:
        original = original_in("ris", citation)
        entries = _kept(original, citation, output) if original else _converted(citation, output)
        keywords = [marked(spell(label)) for label in new_labels(headings, citation)]
        types = new_types(headings, citation) if output.reviewed else headings.publication_types
        notes = [marked(TYPE_NOTE + name) for name in types]
        if keywords or notes or output.reviewed:
            notes.append(provenance(headings, output.reviewed))
        insert(entries, "KW", keywords)
        insert(entries, "N1", notes)
        lines = [*(f"{tag}  - {value}" for tag, value in entries), "ER  - ", ""]
        if original:  # after an empty line, a vendor's tag is not taken for the record's
            lines = [*original.before, *[""] * bool(original.before), *lines, *original.after]
        output.write("".join(f"{line}\n" for line in lines).replace("\n", "\r\n").encode())
