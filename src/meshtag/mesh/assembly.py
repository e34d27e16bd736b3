"""Putting a year of MeSH together from a file, or from the files of a folder."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from meshtag.errors import InputError
from meshtag.mesh import tables
from meshtag.mesh.additions import derive_qualifiers, place, promote
from meshtag.mesh.changes import apply, pair, renamed
from meshtag.mesh.concepts import Concepts
from meshtag.mesh.names import fold
from meshtag.mesh.nlm_files import read_concepts, read_tree, read_xml
from meshtag.mesh.opening import Kind, kind_of, year_in
from meshtag.mesh.release import Release
from meshtag.mesh.vocabulary import FILE_NAME, MALE_OR_FEMALE, Descriptor, Extras, Vocabulary
from meshtag.progress import Progress, counted

_NAMES = {
    "descriptors": r"desc.*\.(xml|jsonl|gz)",
    "tree": r"mtrees.*\.(bin|txt|gz)",
    "qualifiers": r"qual.*\.(xml|jsonl|gz)",
    "extras": r"extras.*\.(jsonl|gz)",
    "changes": r"changes.*\.(tsv|csv|gz)",
    "places": r"trees.*\.(tsv|csv|gz)",
    "concepts": r"supp.*\.(xml|tsv|csv|gz)",
    "terms": r"terms.*\.(tsv|csv|gz)",
    "synonyms": r".*synonyms.*\.(tsv|csv|gz)",
    "actions": r"pharmacological.*\.(tsv|csv|gz)",
    "journals": r"journals.*\.(tsv|csv|gz)",
}


def read_release(path: Path, base: Callable[[], Vocabulary]) -> Release:
    """What a file or folder holds. `base` gives the vocabulary that a lone table of changes applies to."""
    if path.is_dir():
        return _stored(Vocabulary.load(path / FILE_NAME)) if (path / FILE_NAME).exists() else _folder(path)
    if kind_of(path) is not Kind.CHANGES:
        return _file(path)
    release = _stored(base())
    if not _update(release, path):
        raise InputError(path, f"its changes do not apply to MeSH {release.year}")
    return release


def complete(release: Release, path: Path, base: Callable[[], Vocabulary], progress: Progress) -> Vocabulary:
    """The release as a vocabulary. What a file of places or of concepts does not say is taken from `base`."""
    if not release.records:
        release.records, release.year = list(base()), base().year
        known = base().numbers
        if lost := sorted({ui for concept in release.concepts for ui in concept.mapped_to} - known.keys()):
            progress.note(
                f"warning: {path}: its concepts map to {counted(len(lost), 'descriptor')} that the model "
                f"lacks (such as {lost[0]}); name a folder that also has that year's descriptor file"
            )
    if release.of_qualifiers:
        raise InputError(path, "holds only qualifiers; name the descriptor file, or a folder with both")
    if release.year is None:
        progress.note(f"warning: {path}: the MeSH year is unknown; put it in the name, as in desc2026.xml")
    if release.places_only and release.has_uis:
        tree, listed = release, {record.ui for record in release.records}
        kept = [r for r in base() if r.ui in listed or r.descriptor_class == MALE_OR_FEMALE]
        release = Release(kept, tree.year)
        place(release, tree)
    elif release.places_only:
        release = Release(_identified(release, path, list(base()), progress), release.year)
    promote(release)
    derive_qualifiers(release)
    concepts = Concepts.of(release.concepts)
    return Vocabulary.of(
        release.records, release.year, release.extras, supplementary=concepts, journals=release.journals
    )


def _identified(
    release: Release, path: Path, known: list[Descriptor], progress: Progress
) -> list[Descriptor]:
    """The known descriptors that a tree file lists, with the names and places that it gives them."""
    pairs = pair(known, release.records)
    if not pairs:
        raise InputError(path, "a tree file has no UIs, and none of its names is known; use descYEAR.xml")
    if lost := [record.name for number, record in enumerate(release.records) if number not in pairs]:
        progress.note(
            f"warning: {path}: a tree file has no UIs, so {len(lost):,} headings unknown to the model "
            f"are left out (such as {lost[0]}); NLM's descriptor file has them"
        )
    updated = {
        at: replace(renamed(known[at], found.name), tree_numbers=found.tree_numbers)
        for number, at in pairs.items()
        for found in [release.records[number]]
    }
    updated |= {at: old for at, old in enumerate(known) if old.descriptor_class == MALE_OR_FEMALE}
    return [updated[at] for at in sorted(updated)]


def _stored(vocabulary: Vocabulary) -> Release:
    return Release(list(vocabulary), vocabulary.year)


def _file(path: Path) -> Release:
    match kind_of(path):
        case Kind.DESCRIPTORS:
            release = read_xml(path, "Descriptor")
        case Kind.QUALIFIERS:
            release = read_xml(path, "Qualifier")
        case Kind.TREE:
            release = read_tree(path)
        case Kind.TREE_TABLE:
            release = tables.read_places(path)
        case Kind.CONCEPTS:
            release = read_concepts(path)
        case Kind.CONCEPT_TABLE:
            release = tables.read_concept_table(path)
        case Kind.STORED:
            release = _stored(Vocabulary.load(path))
        case _:
            release = Release(list(tables.read_lines(path, Descriptor).values()), year_in(path.name))
            if release.year is None and (changes := _named(path.parent, "changes")):
                release.year = tables.read_changes(changes[0])[0]
    folder = path.absolute().parent.name
    if release.year is None and re.fullmatch(r"(?i)(mesh[-_ ]?)?\d{4}", folder):
        release.year = year_in(folder)
    return release


def _named(folder: Path, role: str) -> list[Path]:
    """The folder's files of one role, oldest first."""
    found = (path for path in folder.iterdir() if re.fullmatch(_NAMES[role], path.name, re.IGNORECASE))
    return sorted(found, key=lambda path: (year_in(path.name) or 0, path.name))


def _folder(folder: Path) -> Release:
    main = _named(folder, "descriptors") or _named(folder, "tree") or _named(folder, "places")
    main = main or _named(folder, "concepts")
    if not main:
        raise InputError(folder, "holds no model, descriptor file (descYEAR.xml or .gz) or tree file")
    release = _file(main[-1])
    if release.places_only or not release.records:
        return release
    described = release.year or 0
    for path in _named(folder, "qualifiers"):
        if year_in(path.name) in (None, release.year):
            _keep_qualifiers(release, {qualifier.name for qualifier in _file(path).records})
    for path in _named(folder, "extras"):
        for ui, extra in tables.read_lines(path, Extras).items():
            own = release.extras.get(ui, extra)
            release.extras[ui] = replace(
                extra, scope_note=own.scope_note or extra.scope_note, actions=own.actions or extra.actions
            )
    for path in _named(folder, "concepts")[-1:]:
        if (year_in(path.name) or described) >= described:
            concepts = _file(path)
            release.concepts = concepts.concepts
            release.extras |= concepts.extras
    _add_training_tables(release, folder)
    for path in _named(folder, "changes"):
        _update(release, path)
    for path in _named(folder, "places")[-1:]:
        if (year_in(path.name) or described) >= described:
            place(release, tables.read_places(path))
    return release


def _add_training_tables(release: Release, folder: Path) -> None:
    for path in _named(folder, "terms"):
        terms = tables.read_lists(path, "term|termname")
        for record in release.records:
            more = release.extras[record.ui].more_terms if record.ui in release.extras else ()
            had = {record.name, *record.entry_terms, *more}
            if new := tuple(term for term in terms.get(record.ui, ()) if term not in had):
                release.set_extras(record.ui, more_terms=more + new)
    for path in _named(folder, "synonyms"):
        for ui, synonyms in tables.read_lists(path, "synonym").items():
            release.set_extras(ui, synonyms=synonyms)
    for path in _named(folder, "actions"):
        for ui, actions in tables.read_lists(path, "action|pharmactionui").items():
            release.set_extras(ui, actions=tuple(map(str.upper, actions)))
    for path in _named(folder, "journals"):
        release.journals = tables.read_journals(path)


def _keep_qualifiers(release: Release, names: set[str]) -> None:
    sets = {record.allowable_qualifiers for record in release.records}
    kept = {allowed: tuple(name for name in allowed if name in names) for allowed in sets}
    release.records = [replace(r, allowable_qualifiers=kept[r.allowable_qualifiers]) for r in release.records]


def _update(release: Release, table: Path) -> bool:
    """Apply a table of changes, unless it is about other years."""
    first, last, changes = tables.read_changes(table)
    if not first <= (release.year or first) <= last:
        return False
    had = {record.ui for record in release.records}
    owners = {fold(term): record.ui for record in release.records for term in record.entry_terms}
    owners |= {fold(term): ui for ui, extra in release.extras.items() for term in extra.more_terms}
    release.records, release.year = apply(release.records, changes), last
    for record in release.records:
        if record.ui not in had:
            release.added[record.ui] = (owners[name],) if (name := fold(record.name)) in owners else ()
    names = {fold(change.new_name) for change in changes}
    deleted = {change.ui for change in changes if change.kind == "deleted"}

    def others(terms: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(term for term in terms if fold(term) not in names)

    release.extras = {
        ui: replace(extra, more_terms=others(extra.more_terms), synonyms=others(extra.synonyms))
        for ui, extra in release.extras.items()
        if ui not in deleted
    }
    return True
