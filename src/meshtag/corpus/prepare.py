"""Making corpus files: one from any readable files, and three from one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import vstack

from meshtag.arrays import batched
from meshtag.citation import Citation
from meshtag.corpus.filters import Selection, View, with_headings
from meshtag.corpus.labelled import Files, Labelled, label_matrix
from meshtag.corpus.split import part_sizes, stratify
from meshtag.corpus.statistics import Statistics
from meshtag.errors import InputError
from meshtag.files import check_unprotected, writing
from meshtag.formats import write_corpus
from meshtag.mesh import Vocabulary
from meshtag.progress import counted

PARTS = ("train", "valid", "test")


class Cleaned:
    """The indexed citations that pass `selection`, each once. A pass that finds none is an error.

    A record repeats an earlier one if it has the same id and title or, lacking an id, the same text.
    """

    def __init__(
        self, citations: Iterable[Citation], name: str, vocabulary: Vocabulary, selection: Selection
    ) -> None:
        self.name, self.vocabulary, self._selection = name, vocabulary, selection
        self._citations = citations
        # The selection comes first, since it needs to know each record's format.
        self._labelled = Labelled(View(lambda: filter(self._selects, citations)), vocabulary)
        self.records = self._unselected = self._repeated = 0

    def _selects(self, citation: Citation) -> bool:
        passes = not citation.headings or self._selection(citation)  # the former are counted as unindexed
        self._unselected += not passes
        return passes

    def __iter__(self) -> Iterator[Citation]:
        self._unselected = self._repeated = 0
        seen: set[int] = set()
        for citation in self._labelled:
            key = hash((citation.id or citation.abstract, citation.title))
            if key in seen:
                self._repeated += 1
            else:
                seen.add(key)
                yield citation
        self.records = len(seen)
        if not seen:
            raise InputError(self.name, "; ".join(["no indexed record is left", *self.notes()]))

    def notes(self) -> list[str]:
        """What the last pass left out."""
        outdated = self._citations.outdated if isinstance(self._citations, Files) else 0
        notes = [
            outdated and f"left out: {counted(outdated, 'record')} that PubMed later replaced or deleted",
            self._labelled.warning(),
            self._unselected and f"left out: {self._unselected:,} records that the filters refuse",
            self._repeated and f"left out: {self._repeated:,} records that repeat an earlier one",
        ]
        return [note for note in notes if note]


def without_rare_headings(corpus: Cleaned, min_records: int) -> Iterable[Citation]:
    if min_records == 1:
        return corpus
    if uis := Statistics.of(corpus).on_at_least(min_records):
        return with_headings(corpus, uis)
    raise InputError(corpus.name, f"no heading is on {min_records:,} records")


def part_paths(folder: Path) -> list[Path]:
    return [folder / f"{part}.jsonl.gz" for part in PARTS]


def write_split(corpus: Cleaned, folder: Path, shares: Sequence[float], seed: int) -> dict[Path, int]:
    """Write a file for each part that has a share, and give their sizes.

    The files of an earlier split go only when all the new ones are whole, so that two splits never mix.
    """
    for path in part_paths(folder):
        check_unprotected(path)
    chunks = (label_matrix(chunk, corpus.vocabulary).astype(np.int8) for chunk in batched(corpus, 4096))
    labels = vstack(list(chunks), format="csr")
    sizes = part_sizes(labels.shape[0], shares)
    for name, size, share in zip(PARTS, sizes, shares, strict=True):
        if share and not size:
            raise InputError(corpus.name, f"{labels.shape[0]:,} records are too few to give {name} its share")
    parts, paths = stratify(labels, sizes, seed), part_paths(folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".split-", dir=folder) as draft:
            drafts = part_paths(Path(draft))
            written = {
                paths[part]: write_corpus(compress(corpus, parts == part), drafts[part])
                for part in np.flatnonzero(sizes)
            }
            for path in paths:
                path.unlink(missing_ok=True)
            for path in written:
                Path(draft, path.name).replace(path)
    return written
