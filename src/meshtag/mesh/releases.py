"""Putting a year of MeSH together from a file, or from the files of a folder."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from meshtag.errors import InputError
from meshtag.mesh.changes import apply, pair, renamed
from meshtag.mesh.nlm_files import Release, read_tree, read_xml
from meshtag.mesh.opening import Kind, kind_of, year_in
from meshtag.mesh.tables import read_changes, read_lines
from meshtag.mesh.vocabulary import FILE_NAME, MALE_OR_FEMALE, Descriptor, Extras, Vocabulary, fold
from meshtag.progress import Progress

_NAMES = {
    "descriptors": r"desc.*\.(xml|jsonl|gz)",
    "tree": r"mtrees.*\.(bin|txt|gz)",
    "qualifiers": r"qual.*\.(xml|jsonl|gz)",
    "extras": r"extras.*\.(jsonl|gz)",
    "changes": r"changes.*\.(tsv|csv|gz)",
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
    """The release as a vocabulary. What a tree file does not say is taken from `base`."""
    if release.of_qualifiers:
        raise InputError(path, "holds only qualifiers; name the descriptor file, or a folder with both")
    if release.year is None:
        progress.note(f"warning: {path}: the MeSH year is unknown; put it in the name, as in desc2026.xml")
    if release.has_uis:
        return Vocabulary.of(release.records, release.year, release.extras)
    known = list(base())
    pairs = pair(known, release.records)
    if not pairs:
        raise InputError(path, "a tree file has no UIs, and none of its names is known; use descYEAR.xml")
    if lost := [record.name for number, record in enumerate(release.records) if number not in pairs]:
        progress.note(
            f"warning: {path}: a tree file has no UIs, so {len(lost):,} headings unknown to the model "
            f"are left out (such as {lost[0]}); NLM's descriptor file has them"
        )
    updated = {
        place: replace(renamed(known[place], found.name), tree_numbers=found.tree_numbers)
        for number, place in pairs.items()
        for found in [release.records[number]]
    }
    updated |= {place: old for place, old in enumerate(known) if old.descriptor_class == MALE_OR_FEMALE}
    return Vocabulary.of((updated[place] for place in sorted(updated)), release.year)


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
        case Kind.STORED:
            release = _stored(Vocabulary.load(path))
        case _:
            release = Release(list(read_lines(path, Descriptor).values()), year_in(path.name))
            if release.year is None and (tables := _named(path.parent, "changes")):
                release.year = read_changes(tables[0])[0]
    folder = path.absolute().parent.name
    if release.year is None and re.fullmatch(r"(?i)(mesh[-_ ]?)?\d{4}", folder):
        release.year = year_in(folder)
    return release


def _named(folder: Path, role: str) -> list[Path]:
    """The folder's files of one role, oldest first."""
    found = (path for path in folder.iterdir() if re.fullmatch(_NAMES[role], path.name, re.IGNORECASE))
    return sorted(found, key=lambda path: (year_in(path.name) or 0, path.name))


def _folder(folder: Path) -> Release:
    main = _named(folder, "descriptors") or _named(folder, "tree")
    if not main:
        raise InputError(folder, "holds no model, descriptor file (descYEAR.xml or .gz) or tree file")
    release = _file(main[-1])
    if not release.has_uis:
        return release
    for path in _named(folder, "qualifiers"):
        if year_in(path.name) in (None, release.year):
            _keep_qualifiers(release, {qualifier.name for qualifier in _file(path).records})
    for path in _named(folder, "extras"):
        for ui, extra in read_lines(path, Extras).items():
            note = release.extras.get(ui, extra).scope_note
            release.extras[ui] = replace(extra, scope_note=note)
    for path in _named(folder, "changes"):
        _update(release, path)
    return release


def _keep_qualifiers(release: Release, names: set[str]) -> None:
    sets = {record.allowable_qualifiers for record in release.records}
    kept = {allowed: tuple(name for name in allowed if name in names) for allowed in sets}
    release.records = [replace(r, allowable_qualifiers=kept[r.allowable_qualifiers]) for r in release.records]


def _update(release: Release, table: Path) -> bool:
    """Apply a table of changes, unless it is about other years."""
    first, last, changes = read_changes(table)
    if not first <= (release.year or first) <= last:
        return False
    release.records, release.year = apply(release.records, changes), last
    names = {fold(change.new_name) for change in changes}
    release.extras = {
        record.ui: replace(extra, more_terms=tuple(t for t in extra.more_terms if fold(t) not in names))
        for record in release.records
        if (extra := release.extras.get(record.ui))
    }
    return True
