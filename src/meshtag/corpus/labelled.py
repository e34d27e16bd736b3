"""Indexed citations, with their headings checked against a vocabulary."""

import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_rows
from meshtag.citation import AssignedHeading, Citation
from meshtag.corpus.updates import is_pubmed_xml, pubmed_folder, standing
from meshtag.files import writing
from meshtag.formats import read
from meshtag.formats.source import ReadOptions
from meshtag.mesh import Vocabulary
from meshtag.progress import counted


class Files:
    """The citations of some files, read afresh on each pass.

    Of PubMed XML, only each PMID's newest record is given. After a pass, `outdated` counts the others.
    """

    def __init__(self, paths: Sequence[Path], **reading: Any) -> None:
        self.paths, self.reading = paths, reading
        self.outdated = 0

    def __iter__(self) -> Iterator[Citation]:
        self.outdated = sum(int((~stands).sum()) for *_, stands in self._files if stands is not None)
        for path, name, stands in self._files:
            if stands is None:
                yield from read(path, name=name, **self.reading)
            elif stands.any():
                yield from compress(read(path, name=name, **self.reading), stands)

    @cached_property
    def _files(self) -> list[tuple[Path, str, Array | None]]:
        """Each file, its name in messages and, if it is PubMed XML, which of its records stand."""
        options = ReadOptions(self.reading.get("format"), self.reading.get("encoding"))
        files = []
        for path in self.paths:
            if path.is_dir() and (inside := pubmed_folder(path, options)):
                files += [(each, str(each)) for each in inside]
            else:  # a pipe can be read only once
                files.append((self._copied(path) if path.is_fifo() else path, str(path)))
        is_xml = [path.is_file() and is_pubmed_xml(path, options) for path, _ in files]
        masks = iter(standing(list(compress(files, is_xml)), options.encoding))
        return [(*file, next(masks) if xml else None) for file, xml in zip(files, is_xml, strict=True)]

    def _copied(self, pipe: Path) -> Path:
        folder = tempfile.mkdtemp(prefix="meshtag-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        copy = Path(folder, "copy")
        with writing(copy), pipe.open("rb") as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        return copy

    def __str__(self) -> str:
        return ", ".join(map(str, self.paths))


class Labelled:
    """The citations that have text and a known heading; every heading then has a UI of the vocabulary.

    It can be iterated as often as `citations` can. After a pass, `unknown` counts the headings that the
    vocabulary lacks and `skipped` the citations left out.
    """

    def __init__(self, citations: Iterable[Citation], vocabulary: Vocabulary) -> None:
        self.citations = citations
        self.vocabulary = vocabulary
        self.unknown: Counter[str] = Counter()
        self.skipped = 0

    def __iter__(self) -> Iterator[Citation]:
        self.unknown, self.skipped = Counter(), 0
        for citation in self.citations:
            headings = tuple(filter(None, map(self._known, citation.headings)))
            if headings and any(map(str.isalnum, citation.title + citation.abstract)):
                yield replace(citation, headings=headings, original=None)
            else:
                self.skipped += 1

    def _known(self, heading: AssignedHeading) -> AssignedHeading | None:
        if heading.ui in self.vocabulary.numbers:
            return heading
        number = self.vocabulary.resolve(heading.ui or heading.name)
        if number is None:
            self.unknown[heading.name or heading.ui] += 1
            return None
        return replace(heading, ui=self.vocabulary.uis[number])

    def warning(self) -> str | None:
        """One line on what the last pass left out, if anything."""
        parts = []
        if self.unknown:
            examples = "; ".join(name for name, _ in self.unknown.most_common(3))
            parts.append(
                f"{counted(len(self.unknown), 'heading')}, used {counted(self.unknown.total(), 'time')}, "
                f"not in the vocabulary (such as {examples})"
            )
        if self.skipped:
            parts.append(f"{counted(self.skipped, 'record')} with no text or no known heading")
        return f"left out: {', and '.join(parts)}" if parts else None


def label_matrix(citations: Iterable[Citation], vocabulary: Vocabulary) -> csr_array:
    """1 at [citation, descriptor], for citations that came through `Labelled`."""
    numbers = vocabulary.numbers
    return from_rows(([numbers[h.ui] for h in citation.headings] for citation in citations), len(vocabulary))
