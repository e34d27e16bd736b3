"""Completing the descriptors that only a table of changes or of tree numbers names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from meshtag.mesh.changes import renamed
from meshtag.mesh.names import fold
from meshtag.mesh.release import Release
from meshtag.mesh.vocabulary import TOPICAL, Descriptor

_FEWEST_NAMESAKES = 5


def place(release: Release, tree: Release) -> None:
    """Give the release a table's tree numbers, and the descriptors that only the table has."""
    older = (tree.year or 0) < (release.year or 0)
    by_ui = {record.ui: record for record in release.records}
    for found in tree.records:
        if known := by_ui.get(found.ui):
            known = known if older or known.name == found.name else renamed(known, found.name)
            by_ui[found.ui] = replace(known, tree_numbers=found.tree_numbers)
        elif not older or found.descriptor_class != TOPICAL:  # tables of changes list only topical ones
            by_ui[found.ui] = found
            release.added[found.ui] = ()
    release.records = list(by_ui.values())
    release.year = release.year if older else tree.year or release.year


def promote(release: Release) -> None:
    """A concept that has become a descriptor leaves the table, and hands over its terms and actions."""
    new = {fold(r.name): place for place, r in enumerate(release.records) if r.ui in release.added}
    if not (new and release.concepts):
        return
    taken = {fold(term) for record in release.records for term in (record.name, *record.entry_terms)}
    kept = []
    for concept in release.concepts:
        terms = (concept.name, *concept.terms)
        if not (names := [name for name in map(str.casefold, terms) if name in new]):
            kept.append(concept)
            continue
        record = release.records[new[names[0]]]
        more = tuple(term for term in terms if fold(term) not in taken)
        release.records[new[names[0]]] = replace(record, entry_terms=record.entry_terms + more)
        release.added[record.ui] = concept.mapped_to
        if extras := release.extras.pop(concept.ui, None):
            release.set_extras(record.ui, actions=extras.actions)
    release.concepts = kept


def derive_qualifiers(release: Release) -> None:
    """Give each added descriptor the set of qualifiers that is commonest among its relatives.

    These are its parents and siblings. If it has no place, they are the descriptors that stood for it before,
    or else the topical ones whose names end in the same word.
    """
    if not release.added:
        return
    known = {record.ui: record for record in release.records if record.ui not in release.added}
    families: dict[str, list[Descriptor]] = defaultdict(list)  # by position: the parent and its children
    namesakes: dict[str, list[Descriptor]] = defaultdict(list)
    for record in known.values():
        for position in record.tree_numbers:
            families[position].append(record)
            families[position.rpartition(".")[0]].append(record)
        if record.descriptor_class == TOPICAL:
            namesakes[_last_word(record.name)].append(record)

    def family(position: str) -> list[Descriptor]:
        above = position.rpartition(".")[0]
        return (families.get(above) or family(above)) if above else []

    def relatives(record: Descriptor) -> list[Descriptor]:
        alike = namesakes[_last_word(record.name)]
        return (
            [relative for position in record.tree_numbers for relative in family(position)]
            or [known[ui] for ui in release.added[record.ui] if ui in known]
            or (alike if len(alike) >= _FEWEST_NAMESAKES else [])
        )

    release.records = [
        record if record.ui in known else replace(record, allowable_qualifiers=_commonest(relatives(record)))
        for record in release.records
    ]


def _last_word(name: str) -> str:
    """Without a plural's s. In an inverted name it stands before the comma."""
    words: list[str] = re.findall(r"[a-z]{3,}", name.partition(",")[0].lower())
    return words[-1].rstrip("s") if words else name


def _commonest(records: Iterable[Descriptor]) -> tuple[str, ...]:
    counts = Counter(record.allowable_qualifiers for record in records)
    return max(counts, key=counts.__getitem__, default=())
