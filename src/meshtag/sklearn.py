"""MeSH headings as features for scikit-learn."""

from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

from meshtag.arrays import Array, batched
from meshtag.errors import UsageError, needs_extra
from meshtag.indexer import Indexer
from meshtag.indexer.frames import Columns, frame_citations
from meshtag.indexer.inputs import as_citations, is_frame
from meshtag.models.storage import read_manifest
from meshtag.threads import map_in_order

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, TransformerMixin

__all__ = ["MeshTransformer"]
_BATCH = 192


@lru_cache(maxsize=2)
def _indexer(model: Path | None, _checksums: str, profile: str) -> Indexer:
    """Cross-validation copies a transformer many times, and the copies share one model."""
    return Indexer.load(model, profile=profile)


class MeshTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts into a sparse matrix of scores, with a column for each descriptor of the model's MeSH.

    It takes what `Indexer.index` takes, or a data frame whose columns `title` and `abstract` name. Scores
    below `threshold`, by default the model's own, are 0. Nothing is learned, so it needs no `fit`.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        threshold: float | None = None,
        title: Columns = None,
        abstract: Columns = None,
        profile: str = "default",
        jobs: int = 1,
    ) -> None:
        self.model = model
        self.threshold = threshold
        self.title = title
        self.abstract = abstract
        self.profile = profile
        self.jobs = jobs

    def _loaded(self) -> Indexer:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise UsageError(f"threshold must lie between 0 and 1, not {self.threshold}")
        if self.jobs < 1:
            raise UsageError(f"jobs must be 1 or more, not {self.jobs}")
        folder = None if self.model is None else Path(self.model).absolute()
        return _indexer(folder, str(read_manifest(folder)) if folder else "", self.profile)

    def fit(self, X: Any = None, y: Any = None) -> Self:
        self._loaded()
        return self

    def transform(self, X: Any) -> csr_matrix:
        indexer = self._loaded()
        if getattr(X, "shape", (0,))[1:] == (1,) and self.title is None and self.abstract is None:
            X = np.asarray(X, dtype=object)[:, 0]  # a single column is the text, whatever its name
        citations = frame_citations(X, self.title, self.abstract) if is_frame(X) else as_citations(X)
        threshold = indexer.threshold if self.threshold is None else self.threshold
        score = partial(indexer.score_batch, threshold=threshold)
        no_rows = csr_matrix((0, len(indexer.vocabulary)), dtype=np.float32)
        scores = csr_matrix(vstack([no_rows, *map_in_order(score, batched(citations, _BATCH), self.jobs)]))
        scores.sort_indices()
        return scores

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The name of each column's descriptor."""
        return np.array(self._loaded().vocabulary.names, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        return tags
