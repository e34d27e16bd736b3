"""The public way to index."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Self

from meshtag.arrays import batched, top_entries
from meshtag.citation import Citation, Heading, Headings
from meshtag.mesh import BUNDLED_MODEL
from meshtag.models.storage import StoredModel
from meshtag.text import Batch


class Indexer:
    """Suggests headings with one model. Several threads may share it."""

    def __init__(self, stored: StoredModel) -> None:
        self.stored = stored
        self.vocabulary = stored.vocabulary
        self.threshold = stored.manifest.threshold

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] | None = None,
        *,
        mesh: str | PathLike[str] | None = None,
        profile: str = "default",
    ) -> Self:
        return cls(StoredModel.load(Path(model or BUNDLED_MODEL)))

    def suggest(
        self,
        title: str = "",
        abstract: str = "",
        *,
        limit: int | None = None,
        threshold: float | None = None,
        explain: bool = False,
        mesh_filter: bool = False,
    ) -> Headings:
        citations = [Citation(title=title, abstract=abstract)]
        return next(self.index(citations, limit=limit, threshold=threshold, explain=explain))[1]

    def index(
        self,
        citations: Iterable[Citation],
        *,
        limit: int | None = None,
        threshold: float | None = None,
        explain: bool = False,
        mesh_filter: bool = False,
        jobs: int = 1,
    ) -> Iterator[tuple[Citation, Headings]]:
        vocabulary = self.vocabulary
        cut = self.threshold if threshold is None else threshold
        for group in batched(citations, 64):
            scores = top_entries(self.stored.model.scores(Batch(group)), 1000 if limit is None else limit)
            for citation, start, end in zip(group, scores.indptr, scores.indptr[1:], strict=False):
                found = zip(scores.indices[start:end].tolist(), scores.data[start:end].tolist(), strict=True)
                headings = (
                    Heading(vocabulary.uis[d], vocabulary.names[d], round(s, 4)) for d, s in found if s >= cut
                )
                yield citation, Headings(headings, mesh_year=vocabulary.year)
