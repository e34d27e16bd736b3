"""The three files of an experiment, and the training records that a recipe chooses from them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from meshtag.citation import Citation
from meshtag.corpus.filters import Selection, sampled, selected, with_headings
from meshtag.corpus.labelled import Files, Labelled
from meshtag.corpus.statistics import Statistics
from meshtag.errors import InputError, UsageError
from meshtag.experiments.recipe import DataSpec
from meshtag.mesh import Vocabulary
from meshtag.progress import Progress

_DEFAULT_FOLDER = Path("corpus")
_LAST_YEAR = 9999
_HELD_IN_MEMORY = 50_000  # records; a larger sample is read from the whole file on every pass


def find_file(folder: Path | None, part: str) -> Path:
    """The corpus file `part` (train, valid or test) of a folder, named as `corpus split` names it."""
    place = folder or _DEFAULT_FOLDER
    for path in (place / f"{part}.jsonl.gz", place / f"{part}.jsonl"):
        if path.is_file():
            return path
    if folder:
        raise InputError(folder, f"holds neither {part}.jsonl nor {part}.jsonl.gz")
    raise UsageError(f"no {part} file: name a folder with --data, or the file with --{part}")


class DataFile:
    """A file's indexed citations, and a digest of its content."""

    def __init__(self, path: Path, vocabulary: Vocabulary) -> None:
        self.path, self.file = path, Files([path])
        self.citations = Labelled(self.file, vocabulary)
        self._warned = False
        with path.open("rb") as stream:
            self.digest = hashlib.file_digest(stream, "sha256").hexdigest()

    def warn(self, progress: Progress) -> None:
        """Tell, once, what the last pass left out."""
        if not self._warned and (warning := self.citations.warning()):
            self._warned = True
            progress.note(f"warning: {self.path}: {warning}")


@dataclass(frozen=True)
class Subset:
    """The training records that `data` describes."""

    source: DataFile
    data: DataSpec

    @cached_property
    def citations(self) -> Iterable[Citation]:
        data = self.data
        years = None if data.since is None else range(data.since, _LAST_YEAR)
        chosen = selected(self.source.citations, Selection(years, require_abstract=data.require_abstract))
        if data.records is None:
            return chosen
        sample = sampled(chosen, data.records, data.seed)
        return list(sample) if data.records <= _HELD_IN_MEMORY else sample

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics.of(self.citations)

    def training(self, *, without_head: bool) -> Iterable[Citation]:
        uis = self.statistics.on_at_least(self.data.min_records)
        if without_head:
            uis -= self.statistics.head
        if not uis:
            raise InputError(
                self.source.path, "no record with a heading is left by the recipe's data settings"
            )
        return with_headings(self.citations, uis)
