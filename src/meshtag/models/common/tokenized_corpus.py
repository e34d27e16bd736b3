"""A corpus tokenised once into shards on disk, so that every later pass over it is cheap and streams."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, batched, from_rows, ranges
from meshtag.citation import Citation
from meshtag.corpus.labelled import label_matrix
from meshtag.files import atomic_folder
from meshtag.models.base import Task
from meshtag.models.common.record_weights import record_weights, shared_topics
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text import Batch
from meshtag.text.features import Counts, DocumentFrequencies, FeatureSpace
from meshtag.text.tokens import Tokens

SHARD_SIZE = 2048
_MOST_SOURCES = 10_000  # any further ones count as one
_CITATIONS = msgspec.msgpack.Decoder(list[Citation])


@dataclass(frozen=True)
class Shard:
    """Some records: their tokens, descriptors and weights, and their places in the whole corpus."""

    tokens: Tokens
    labels: csr_array
    weights: Array
    places: Array


@dataclass(frozen=True)
class TokenizedCorpus:
    """The chosen records of a tokenised corpus. Iterating gives their citations.

    The arrays describe every record of the whole corpus, chosen or not.
    """

    folder: Path
    descriptors: int
    chosen: Array
    sources: Array  # a number for each source
    years: Array  # 0 where unknown
    has_abstract: Array
    in_domain: Array  # whether the record's source is one of the validation records'
    weights: Array

    @classmethod
    def of(cls, task: Task) -> "TokenizedCorpus":
        if isinstance(task.corpus, TokenizedCorpus):
            return task.corpus
        folder = task.workspace / "tokens"
        if not folder.exists():
            with atomic_folder(folder) as draft:
                _write(task, draft)
        facts = load_arrays(folder, "records")
        return cls(folder, len(task.vocabulary), np.ones(len(facts["years"]), bool), **facts)

    def only(self, kept: Array) -> Self:
        return replace(self, chosen=self.chosen & kept)

    def where(self, test: Callable[[Citation], bool]) -> Self:
        kept = self.chosen.copy()
        kept[self.chosen] = [test(citation) for citation in self]
        return self.only(kept)

    def __len__(self) -> int:
        return int(self.chosen.sum())

    def __iter__(self) -> Iterator[Citation]:
        for first, rows in self._rows():
            citations = _CITATIONS.decode((self.folder / f"{first}.msgpack").read_bytes())
            yield from (citations[row] for row in rows)

    def shards(self) -> Iterator[Shard]:
        return starmap(self._shard, self._rows())

    def _rows(self) -> Iterator[tuple[int, Array]]:
        for first in range(0, len(self.chosen), SHARD_SIZE):
            rows = np.flatnonzero(self.chosen[first : first + SHARD_SIZE])
            if len(rows):
                yield first, rows

    def _shard(self, first: int, rows: Array) -> Shard:
        arrays = load_arrays(self.folder, str(first))
        bounds, labels = arrays["bounds"], self._labels(arrays)
        lengths = np.diff(bounds).reshape(-1, 2)[rows]
        table = arrays["tokens"].take(ranges(bounds[2 * rows], lengths.sum(axis=1)), axis=0)
        tokens = Tokens(table, np.append(0, np.cumsum(lengths)))
        return Shard(tokens, labels[rows], self.weights[first + rows], first + rows)

    def unlabelled(self) -> Iterator[Tokens]:
        """The tokens of the task's unlabelled citations."""
        for path in sorted(self.folder.glob("unlabelled-*.safetensors")):
            arrays = load_arrays(self.folder, path.stem)
            yield Tokens(arrays["tokens"], arrays["bounds"])

    def heading_sets(self) -> csr_array:
        """The task's heading sets, by descriptors."""
        return self._labels(load_arrays(self.folder, "heading-sets"))

    def _labels(self, arrays: dict[str, Array]) -> csr_array:
        columns, indptr = arrays["columns"], arrays["indptr"]
        return csr_array(
            (np.ones(len(columns), np.float32), columns, indptr), (len(indptr) - 1, self.descriptors)
        )

    @cached_property
    def indexing_years(self) -> Array:
        """`years`, with that of a recent record where it is unknown."""
        known = self.years[self.years > 0]
        return np.where(self.years > 0, self.years, np.quantile(known, 0.8) if len(known) else np.inf)

    def frequencies(self) -> DocumentFrequencies:
        return DocumentFrequencies(Counts.of(shard.tokens) for shard in self.shards())

    def vectors(self, space: FeatureSpace) -> csr_array:
        return vstack([space.vectors(Counts.of(shard.tokens)) for shard in self.shards()], format="csr")

    def labels(self) -> csr_array:
        return vstack([shard.labels for shard in self.shards()], format="csr")

    def parts(self, size: int) -> list[Self]:
        """The fewest interleaved parts of at most `size` records."""
        count, order = -(-len(self) // size), np.cumsum(self.chosen)
        return [self.only(order % count == part) for part in range(count)]

    def heaviest(self, size: int) -> Self:
        """The `size` records of most weight, the newest first among equals."""
        return self._first(np.lexsort((-self.years, -self.weights, ~self.chosen)), size)

    def varied(self, size: int) -> Self:
        """Those chosen among `size` records of the whole corpus.

        In-domain ones come first, then by preference recent ones with an abstract, from small sources. The
        draw is fixed, so a smaller sample lies within a larger.
        """
        merit = (
            self.weights**4
            * np.where(self.has_abstract, 1, 0.2)
            / np.sqrt(np.bincount(self.sources)[self.sources])
        )
        waiting = np.random.default_rng(0).exponential(size=len(merit)) / (
            merit * np.where(self.in_domain, 1000, 1)
        )
        return self._first(np.argsort(waiting), size)

    def _first(self, order: Array, size: int) -> Self:
        kept = np.zeros(len(order), bool)
        kept[order[:size]] = True
        return self.only(kept)


def _write(task: Task, folder: Path) -> None:
    numbers: dict[str | None, int] = {}
    facts = []
    topics: list[csr_array] = []
    with task.progress.task("Reading words") as advance:
        for shard, citations in enumerate(batched(task.corpus, SHARD_SIZE)):
            tokens = Batch(citations).tokens
            labels = label_matrix(citations, task.vocabulary)
            name = str(shard * SHARD_SIZE)
            arrays = {"tokens": tokens.table, "bounds": tokens.bounds}
            save_arrays(folder, name, arrays | {"columns": labels.indices, "indptr": labels.indptr})
            (folder / f"{name}.msgpack").write_bytes(msgspec.msgpack.encode(citations))
            rows = [
                (
                    numbers.setdefault(c.source, min(len(numbers), _MOST_SOURCES - 1)),
                    c.year or 0,
                    bool(c.abstract),
                )
                for c in citations
            ]
            facts.append(np.array(rows, np.int32))
            by_source = from_rows(([source] for source, _, _ in rows), _MOST_SOURCES).T
            topics = [sum(topics, by_source @ labels.multiply(~task.vocabulary.is_check_tag))]
            advance(len(citations))
        for shard, citations in enumerate(batched(task.unlabelled, SHARD_SIZE)):
            tokens = Batch(citations).tokens
            save_arrays(folder, f"unlabelled-{shard:06}", {"tokens": tokens.table, "bounds": tokens.bounds})
            advance(len(citations))
    sources, years, has_abstract = np.concatenate(facts).T
    valid = [(numbers.get(citation.source, -1), citation.year or 0) for citation in task.valid]
    in_domain = np.isin(sources, [source for source, _ in valid])
    sizes = np.bincount(sources)
    overlap = shared_topics(csr_array(topics[0])[: len(sizes)], sizes)[sources]
    usual = np.mean(overlap[in_domain]) if in_domain.any() else np.inf
    latest = max(year for _, year in valid) or int(years.max())
    weights = record_weights(years, in_domain, latest, overlap / max(usual, 1e-3))
    save_arrays(folder, "heading-sets", _heading_sets(task))
    records = {"sources": sources, "years": years, "has_abstract": has_abstract > 0, "in_domain": in_domain}
    save_arrays(folder, "records", records | {"weights": weights})


def _heading_sets(task: Task) -> dict[str, Array]:
    """Without the records of the corpus or of validation, which would be learned through them."""
    listed = {citation.id for citation in task.heading_sets} - {None}
    parts = (task.corpus, task.valid) if listed else ()
    known = {citation.id for part in parts for citation in part if citation.id in listed}
    numbers = task.vocabulary.numbers
    others = (citation.headings for citation in task.heading_sets if citation.id not in known)
    sets = from_rows(([numbers[h.ui] for h in own if h.ui in numbers] for own in others), len(numbers))
    return {"columns": sets.indices, "indptr": sets.indptr}
