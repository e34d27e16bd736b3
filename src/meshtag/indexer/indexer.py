"""The public way to index."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from meshtag import kernels
from meshtag.arrays import batched, padded, place_of_entries, row_of_entries, top_entries
from meshtag.citation import Citation, Heading, Headings
from meshtag.errors import ModelError, UsageError, unknown
from meshtag.indexer.frames import Columns, frame_citations, with_headings
from meshtag.indexer.inputs import Record, as_citations
from meshtag.indexer.mesh_filter import MeshFilter
from meshtag.indexer.passages import PASSAGE_THRESHOLD, Indexed, by_passages, is_long
from meshtag.indexer.screening import Screening
from meshtag.indexer.years import apply_year
from meshtag.mesh import BUNDLED_MODEL, load_vocabulary
from meshtag.models.base import DEFAULT_PROFILE, RANKING_DEPTH, Prediction
from meshtag.models.storage import StoredModel
from meshtag.progress import SILENT, Progress
from meshtag.text import Batch
from meshtag.threads import map_in_order

PROFILES = (DEFAULT_PROFILE, "accurate")
_BATCH, _LEAST_BATCH = 384, 64
_AHEAD = 3  # batches that wait, so that a slow one holds up no other thread
Frame = TypeVar("Frame")


@dataclass(frozen=True)
class IndexRequest:
    limit: int | None
    threshold: float
    explain: bool
    mesh_filter: bool
    check_tags: bool = True


def batch_size(jobs: int) -> int:
    """Memory grows with the records in hand, and more so without the kernels."""
    return max(_LEAST_BATCH, _BATCH * (2 if kernels.available() else 1) // max(jobs, 2))


class Indexer:
    """Suggests headings with one model. Get one from `load`; several threads may share it."""

    def __init__(
        self,
        stored: StoredModel,
        profile: str = "default",
        mesh: Path | None = None,
        progress: Progress = SILENT,
    ) -> None:
        if profile not in stored.model.profiles:
            profile = DEFAULT_PROFILE
        model = stored.model.in_profile(profile)
        self.stored, self._profile = stored, profile
        self.threshold = self._own_threshold = stored.manifest.threshold_in(profile)
        self.vocabulary = (
            load_vocabulary(mesh, base=stored.vocabulary, progress=progress) if mesh else stored.vocabulary
        )
        # The model numbers descriptors as `_numbered` does, which keeps those that `vocabulary` has dropped.
        self._model, self._numbered, self._current = apply_year(model, stored.vocabulary, self.vocabulary)

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] | None = None,
        *,
        mesh: str | PathLike[str] | None = None,
        profile: str = "default",
        progress: Progress = SILENT,
    ) -> Self:
        """Load a model folder, by default the bundled one.

        `mesh` names another year's MeSH to apply. The profile "accurate" downloads an encoder on first use.
        """
        if profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        folder = BUNDLED_MODEL if model is None else Path(model)
        stored = StoredModel.load(folder)
        if profile not in stored.model.profiles:
            raise ModelError(folder, f"has no {profile} profile; train a stack with --set accurate=encoder")
        return cls(stored, profile, None if mesh is None else Path(mesh), progress)

    def suggest(
        self,
        title: str = "",
        abstract: str = "",
        *,
        journal: str | None = None,
        year: int | None = None,
        limit: int | None = None,
        threshold: float | None = None,
        explain: bool = False,
        mesh_filter: bool = False,
        check_tags: bool = True,
    ) -> Headings:
        """The headings for one text, best first: at most `limit`, each scoring at least `threshold`."""
        citations = [Citation(title=title, abstract=abstract, journal=journal, year=year)]
        [(_, headings)] = self.index(
            citations,
            limit=limit,
            threshold=threshold,
            explain=explain,
            mesh_filter=mesh_filter,
            check_tags=check_tags,
        )
        return headings

    def index(
        self,
        citations: Iterable[Record],
        *,
        limit: int | None = None,
        threshold: float | None = None,
        explain: bool = False,
        mesh_filter: bool = False,
        check_tags: bool = True,
        jobs: int = 1,
    ) -> Iterator[tuple[Citation, Headings]]:
        """Each citation with its headings, in order, reading only a few batches ahead.

        A record may also be a text, or a mapping with the key `title`, `abstract` or `text`. A very long text
        is indexed by passages. Without `check_tags`, Humans, Female and the like are left out.
        """
        records = as_citations(citations)
        if limit is not None and limit < 0:
            raise UsageError(f"limit must be 0 or more, not {limit}")
        if threshold is not None and not 0 <= threshold <= 1:
            raise UsageError(f"threshold must lie between 0 and 1, not {threshold}")
        if jobs < 1:
            raise UsageError(f"jobs must be 1 or more, not {jobs}")
        threshold = self.threshold if threshold is None else threshold
        request = IndexRequest(limit, threshold, explain, mesh_filter, check_tags)
        return (pair for batch in self._batches(request, records, jobs) for pair in batch)

    def index_frame(
        self, frame: Frame, title: Columns = None, abstract: Columns = None, **options: Any
    ) -> Frame:
        """A copy of a pandas or Polars frame, with columns of headings. `options` are those of `index`.

        `title` and `abstract` each name one column or several; by default they are found as in a file.
        """
        results = self.index(frame_citations(frame, title, abstract), **options)
        indexed: Frame = with_headings(frame, results)
        return indexed

    def score_batch(self, citations: list[Citation], threshold: float) -> csr_array:
        """The scores that reach `threshold`, citations by the descriptors of `vocabulary`."""
        *_, scores = self._predict(citations, RANKING_DEPTH, threshold)
        chosen = self._choose(scores, IndexRequest(RANKING_DEPTH, threshold, False, False))
        if self._numbered is self.vocabulary:
            return chosen
        numbers = [self.vocabulary.numbers[self._numbered.uis[number]] for number in chosen.indices]
        return csr_array((chosen.data, numbers, chosen.indptr), (len(citations), len(self.vocabulary)))

    def _batches(self, request: IndexRequest, records: Iterator[Citation], jobs: int) -> Iterator[Indexed]:
        batches = batched(records, batch_size(jobs))
        return map_in_order(partial(self._index_any_length, request), batches, jobs, _AHEAD)

    def _index_any_length(self, request: IndexRequest, citations: list[Citation]) -> Indexed:
        usual = [citation for citation in citations if not is_long(citation)]
        results = iter(self._index_batch(request, usual) if usual else ())
        return [(c, self._index_long(request, c)) if is_long(c) else next(results) for c in citations]

    def _index_long(self, request: IndexRequest, citation: Citation) -> Headings:
        wide = replace(
            request, limit=None, threshold=min(request.threshold, PASSAGE_THRESHOLD), mesh_filter=False
        )
        headings = by_passages(citation, partial(self._index_batch, wide), request.threshold)
        kept = self._mesh_filter.among(headings) if request.mesh_filter else headings
        headings[:] = kept[: request.limit]
        return headings

    def _predict(
        self, citations: list[Citation], k: int, least: float
    ) -> tuple[Screening, Batch, Prediction, csr_array]:
        """The warnings, the batch that the model saw, its prediction, and the scores that may be used."""
        batch = self.stored.batch(citations)
        screening = Screening.of(citations, batch)
        if self.stored.manifest.format_version == 1:  # such a model keeps the headings that it always gave
            prediction = self._model.predict(batch, k)
            return screening, batch, prediction, prediction.scores
        prediction = self._model.predict_above(screening.english, k, least)
        scores = screening.allowed(prediction.scores, self._numbered.is_check_tag)
        return screening, screening.english, prediction, scores

    def _index_batch(self, request: IndexRequest, citations: list[Citation]) -> Indexed:
        model, depth = self._model, max(RANKING_DEPTH, request.limit or 0)
        screening, batch, prediction, scores = self._predict(citations, depth, request.threshold)
        chosen, warnings = self._choose(scores, request), screening.warnings()
        rows, numbers = row_of_entries(chosen), chosen.indices.tolist()
        annotations = model.annotate(prediction, rows, chosen.indices, self._own_threshold)
        explain = partial(model.explain, batch, prediction)
        types = prediction.publication_types or [[]] * len(citations)
        headings = list(
            map(
                Heading,
                map(self._numbered.uis.__getitem__, numbers),
                map(self._numbered.names.__getitem__, numbers),
                chosen.data.astype(np.float64).round(4).clip(min=0.0001).tolist(),
                annotations.major,
                annotations.qualifiers,
                map(explain, rows.tolist(), numbers) if request.explain else [None] * len(numbers),
            )
        )
        concepts = self._concepts(request, batch, prediction)
        year = self.vocabulary.year
        return [
            (
                citations[row],
                Headings(
                    headings[start:end],
                    publication_types=types[row],
                    mesh_year=year,
                    supplementary=concepts[row],
                    warnings=warnings[row],
                ),
            )
            for row, (start, end) in enumerate(pairwise(chosen.indptr.tolist()))
        ]

    def _concepts(self, request: IndexRequest, batch: Batch, prediction: Prediction) -> list[list[Heading]]:
        """Each record's supplementary concepts, under the same threshold and limit as its headings."""
        found: list[list[Heading]] = [[] for _ in range(len(batch))]
        if (scores := prediction.supplementary) is not None:
            table, shown = self._numbered.supplementary, scores.data.astype(np.float64).round(4)
            kept = (shown >= request.threshold) & (
                place_of_entries(scores) < (scores.nnz if request.limit is None else request.limit)
            )
            for row, number, score in zip(
                row_of_entries(scores)[kept].tolist(),
                scores.indices[kept].tolist(),
                shown[kept].tolist(),
                strict=True,
            ):
                evidence = (
                    self._model.explain_supplementary(batch, prediction, row, number)
                    if request.explain
                    else None
                )
                found[row].append(Heading(table.ui(number), table.name(number), score, evidence=evidence))
        return found

    def _choose(self, scores: csr_array, request: IndexRequest) -> csr_array:
        # The threshold applies to the score as it is shown.
        shown = scores.data.astype(np.float64).round(4)
        kept = (shown >= request.threshold) & self._current[scores.indices]
        if not request.check_tags:
            kept &= ~self._numbered.is_check_tag[scores.indices]
        indptr = np.append(0, np.cumsum(kept))[scores.indptr]
        chosen = csr_array(
            (scores.data[kept], scores.indices[kept], indptr), (scores.shape[0], len(self._numbered))
        )
        if request.mesh_filter:
            chosen = self._mesh_filter(chosen)
        return top_entries(
            chosen, chosen.shape[1] if request.limit is None else min(request.limit, chosen.shape[1])
        )

    @cached_property
    def _mesh_filter(self) -> MeshFilter:
        counts = padded(self.stored.counts, len(self._numbered))
        return MeshFilter(self._numbered, counts, self.stored.manifest.trained_on.records)
