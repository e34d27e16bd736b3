"""The files that every system is trained, scored and timed on."""

import csv
import gzip
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.peers.records import Record, read_records, write_records

TRAINING = ("train", "train-more")
VALIDATION = ("valid", "valid-random")
SCORED = ("test", "valid-random")
HELD_OUT = (*VALIDATION, "test")
MESH_FILES = ("descriptors.jsonl.gz", "extras.jsonl.gz", "terms.tsv.gz", "ontology_synonyms.tsv.gz")


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def _words(term: str) -> frozenset[str]:
    return frozenset(term.lower().replace(",", " ").split())


def descriptors_with_terms(mesh: Path) -> Iterator[Record]:
    """Each descriptor with the terms of every file.

    Terms that only reorder another's words are left out: a peer would match nothing more, and be slower.
    """
    descriptors = list(read_records(mesh / "descriptors.jsonl.gz"))
    terms = {d["ui"]: {_words(d["name"]): d["name"]} for d in descriptors}
    for ui, term in itertools.chain(
        ((d["ui"], term) for d in descriptors for term in d["entry_terms"]),
        ((d["ui"], term) for d in read_records(mesh / "extras.jsonl.gz") for term in d["more_terms"]),
        ((row["DescriptorUI"], row["TermName"]) for row in _rows(mesh / "terms.tsv.gz")),
        ((row["ui"], row["synonym"]) for row in _rows(mesh / "ontology_synonyms.tsv.gz")),
    ):
        if ui in terms:
            terms[ui].setdefault(_words(term), term)
    for d in descriptors:
        name, *others = terms[d["ui"]].values()
        yield {"ui": d["ui"], "name": name, "tree_numbers": d["tree_numbers"], "entry_terms": others}


@dataclass(frozen=True)
class Data:
    """A folder with `corpus/` and `mesh/`, and the files derived from it, each made once in the cache."""

    shared: Path
    cache: Path

    def _derived(self, name: str, records: Callable[[], Iterable[Record]]) -> Path:
        path = self.cache / "data" / f"{name}.jsonl"
        if not path.exists():
            write_records(path, records())
        return path

    def split(self, name: str) -> Path:
        return self.shared / "corpus" / f"{name}.jsonl.gz"

    def missing(self) -> list[str]:
        """The files that the comparison needs and the folder lacks."""
        splits = map(self.split, (*TRAINING, *HELD_OUT, "unlabelled"))
        needed = [*splits, *(self.shared / "mesh" / name for name in MESH_FILES)]
        return [path.relative_to(self.shared).as_posix() for path in needed if not path.is_file()]

    def joined(self, names: tuple[str, ...]) -> Path:
        """Several splits, one after the other."""
        files = map(self.split, names)
        return self._derived("+".join(names), lambda: itertools.chain(*map(read_records, files)))

    def descriptors(self) -> Path:
        return self._derived("descriptors", lambda: descriptors_with_terms(self.shared / "mesh"))

    def held_out(self, *, text_only: bool) -> Path:
        """The validation and test records without their headings, and perhaps without journal and year."""
        keys = ["id", "title", "abstract", *([] if text_only else ["journal", "year"])]
        records = ({key: record.get(key) for key in keys} for record in read_records(self.joined(HELD_OUT)))
        return self._derived("held-out-text" if text_only else "held-out", lambda: records)

    def unlabelled(self, count: int, start: int = 0) -> Path:
        """So many unlabelled records from number `start` on, starting over when they run out."""
        records = itertools.cycle(read_records(self.split("unlabelled")))
        name = f"unlabelled-{start}-{count}"
        return self._derived(name, lambda: itertools.islice(records, start, start + count))
