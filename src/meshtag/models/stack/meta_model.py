"""The second level of the stack, for one profile: what is fitted on the base models' out-of-fold outputs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from meshtag.arrays import Array, sigmoid
from meshtag.models import version_1
from meshtag.models.registry import METHODS
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.features import CandidateFeatures
from meshtag.models.stack.mlp import MLP
from meshtag.models.stack.reranker import Pruning, Reranker, RerankOutput
from meshtag.models.stack.senses.proper_names import with_proper_names
from meshtag.models.stack.senses.sites import with_sites
from meshtag.models.stack.thresholds import Thresholds
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.text.terms import Mentions
from meshtag.text.tokens import Tokens


class _ProfileFile(msgspec.Struct):
    features: list[str]
    context_features: list[str]
    thresholds: Thresholds
    implications: bool
    pruning: Pruning = Pruning()


@dataclass(frozen=True)
class MetaModel:
    reranker: Reranker
    qualifiers: MLP | None
    type_scaling: Array  # a slope and an intercept for each publication type's margin
    thresholds: Thresholds
    implications: bool = False  # whether a check tag scores at least as much as any heading that implies it

    @property
    def members(self) -> set[str]:
        return {name.partition(".")[0] for name in self.reranker.features} & METHODS.keys()

    def rerank(
        self,
        base: BaseModels,
        features: CandidateFeatures,
        abstains: Array,
        tokens: Tokens | None = None,
        mentions: Mentions | None = None,
    ) -> RerankOutput:
        """Given the text and its mentions, this corrects wrong senses too. Tuning does without."""
        reranked = self.reranker(base, features)
        if tokens is not None and mentions is not None and base.proposes_related:  # not in format 1
            reranked = with_proper_names(reranked, base, tokens, mentions)
            reranked = with_sites(reranked, base, tokens, mentions)
        finalists, probabilities = reranked.finalists, reranked.probabilities
        if self.implications:
            source, target, _ = finalists.links(base.priors.implications)
            implied = finalists.scatter_max(target, finalists.gather(probabilities, source))
            probabilities = np.maximum(probabilities, implied)
        kept = ~abstains[:, None]
        return replace(
            reranked,
            probabilities=probabilities * kept,
            first_probabilities=reranked.first_probabilities * kept,
        )

    def type_probabilities(self, margins: Array, abstains: Array) -> Array:
        slopes, intercepts = self.type_scaling
        probabilities: Array = sigmoid(margins * slopes + intercepts) * ~abstains[:, None]
        return probabilities

    def save(self, folder: Path, profile: str) -> None:
        reranker = self.reranker
        arrays = reranker.first.arrays("first") | reranker.second.arrays("second")
        arrays |= self.qualifiers.arrays("qualifiers") if self.qualifiers else {}
        save_arrays(folder, profile, arrays | {"type_scaling": self.type_scaling})
        stored = _ProfileFile(
            reranker.features, reranker.context_features, self.thresholds, self.implications, reranker.pruning
        )
        (folder / f"{profile}.json").write_bytes(msgspec.json.format(msgspec.json.encode(stored)))

    @classmethod
    def load(cls, folder: Path, profile: str, version: int) -> Self:
        arrays = load_arrays(folder, profile)
        first, second = (MLP.from_arrays(arrays, name, version) for name in ("first", "second"))
        if version == 1:
            stored = _migrated(version_1.read_profile(folder, profile), len(second.weights[0]))
        else:
            stored = msgspec.json.decode((folder / f"{profile}.json").read_bytes(), type=_ProfileFile)
        return cls(
            Reranker(first, second, stored.features, stored.context_features, stored.pruning),
            MLP.from_arrays(arrays, "qualifiers", version) if "qualifiers.categories" in arrays else None,
            arrays["type_scaling"],
            stored.thresholds,
            stored.implications,
        )


def _migrated(old: version_1.Profile, inputs: int) -> _ProfileFile:
    return _ProfileFile(
        version_1.feature_names(old.features),
        version_1.context_names(inputs - len(old.features)),
        Thresholds(old.cuts.major, old.cuts.pair, old.cuts.publication_type),
        old.cuts.implications,
    )
