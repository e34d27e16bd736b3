"""What differs between two years of MeSH, and bringing one year up to another."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from meshtag.mesh.vocabulary import MALE_OR_FEMALE, Descriptor, fold

KINDS = ("new", "renamed", "deleted", "moved")


class Change(Struct, frozen=True):
    """One of `KINDS`. A moved descriptor has `left` some tree numbers or `joined` others, or both."""

    kind: str
    ui: str
    old_name: str = ""
    new_name: str = ""
    left: tuple[str, ...] = ()
    joined: tuple[str, ...] = ()

    def line(self) -> str:
        """Kind, UI, name and particulars, between tabs."""
        particulars = [f"-{position}" for position in self.left] + [
            f"+{position}" for position in self.joined
        ]
        if self.kind == "renamed":
            particulars = [f"was {self.old_name}"]
        return "\t".join([self.kind, self.ui, self.new_name or self.old_name, " ".join(particulars)])


def _have_uis(old: Sequence[Descriptor], new: Sequence[Descriptor]) -> bool:
    return all(record.ui for record in (*old, *new))


def pair(old: Sequence[Descriptor], new: Sequence[Descriptor]) -> dict[int, int]:
    """The place in `old` of each record of `new` that is there.

    Records are the same if their UIs are. Where a side has no UIs, those not yet paired are tried by name,
    then by tree number, then by entry term.
    """
    keys: list[Callable[[Descriptor], Iterable[str]]] = [lambda record: [record.ui]]
    if not _have_uis(old, new):
        keys = [
            lambda record: [fold(record.name)],
            lambda record: record.tree_numbers,
            lambda record: map(fold, (record.name, *record.entry_terms)),
        ]
    pairs: dict[int, int] = {}
    free = dict(enumerate(old))
    for key in keys:
        places = {value: place for place, record in free.items() for value in key(record)}
        for number, record in enumerate(new):
            for value in () if number in pairs else key(record):
                if free.pop(places.get(value, -1), None):
                    pairs[number] = places[value]
                    break
    return pairs


def compare(old: Sequence[Descriptor], new: Sequence[Descriptor]) -> list[Change]:
    """The changes from `old` to `new`, in the order of `KINDS` and then by name."""
    if not _have_uis(old, new):  # a tree file cannot list Male and Female
        old, new = ([r for r in side if r.descriptor_class != MALE_OR_FEMALE] for side in (old, new))
    pairs = pair(old, new)
    kept = set(pairs.values())
    changes = [Change("deleted", was.ui, was.name) for place, was in enumerate(old) if place not in kept]
    for number, now in enumerate(new):
        if number not in pairs:
            changes.append(Change("new", now.ui, "", now.name, joined=now.tree_numbers))
            continue
        was = old[pairs[number]]
        if was.name != now.name:
            changes.append(Change("renamed", now.ui or was.ui, was.name, now.name))
        before, after = set(was.tree_numbers), set(now.tree_numbers)
        if before and after and before != after:  # a record with no position says nothing of its place
            left, joined = tuple(sorted(before - after)), tuple(sorted(after - before))
            changes.append(Change("moved", now.ui or was.ui, was.name, now.name, left, joined))
    return sorted(
        changes, key=lambda change: (KINDS.index(change.kind), fold(change.new_name or change.old_name))
    )


def renamed(record: Descriptor, name: str) -> Descriptor:
    """The record under another name, with the former one as its first entry term."""
    terms = dict.fromkeys((record.name, *record.entry_terms))
    return replace(record, name=name, entry_terms=tuple(t for t in terms if fold(t) != fold(name)))


def apply(records: Iterable[Descriptor], changes: Iterable[Change]) -> list[Descriptor]:
    """Rename, delete and add. A term that becomes a descriptor's name stops being another's entry term."""
    by_ui = {record.ui: record for record in records}
    names = set()
    for change in changes:
        if change.kind == "deleted":
            by_ui.pop(change.ui, None)
            continue
        names.add(fold(change.new_name))
        if change.ui in by_ui:
            by_ui[change.ui] = renamed(by_ui[change.ui], change.new_name)
        elif change.kind == "new":
            by_ui[change.ui] = Descriptor(change.ui, change.new_name)
    return [
        replace(record, entry_terms=tuple(term for term in record.entry_terms if fold(term) not in names))
        for record in by_ui.values()
    ]
