"""The stack as a `Model`: the one way from a batch to its predictions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from meshtag.arrays import Array, top_entries
from meshtag.citation import Evidence
from meshtag.mesh import Vocabulary
from meshtag.models.base import DEFAULT_PROFILE, Annotations, Capability, Model, Prediction, Task
from meshtag.models.stack.adaptation import Adapter
from meshtag.models.stack.base_models import BaseModels, BaseOutputs
from meshtag.models.stack.features import extract_features
from meshtag.models.stack.heads.protection import Protection
from meshtag.models.stack.heads.publication_types import choose_types
from meshtag.models.stack.heads.qualifiers import QualifierInputs, choose_qualifiers
from meshtag.models.stack.heads.stars import choose_stars
from meshtag.models.stack.members import copy_member, load_member
from meshtag.models.stack.mention_contexts import MentionContexts
from meshtag.models.stack.meta_model import MetaModel
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.reranker import RerankOutput
from meshtag.models.stack.selection import select_candidates
from meshtag.models.storage import read_manifest
from meshtag.text import Batch


@dataclass(frozen=True, kw_only=True)
class StackPrediction(Prediction):
    outputs: BaseOutputs
    reranked: RerankOutput
    contexts: MentionContexts
    protection: Protection


@dataclass(frozen=True)
class Stack(Model):
    """Predicts in one profile. The members that only `accurate` uses are loaded when it is asked for."""

    Options: ClassVar = StackOptions
    capabilities: ClassVar = Capability.EXPLAIN | Capability.NEW_VOCABULARY | Capability.QUALIFIERS

    options: StackOptions
    base: BaseModels
    meta_models: dict[str, MetaModel]  # by profile
    profile: str = DEFAULT_PROFILE
    folder: Path | None = None
    adapter: Adapter | None = None

    @classmethod
    def train(cls, task: Task, options: StackOptions) -> Self:
        from meshtag.models.stack.training.fit import fit

        return cls(options, *fit(task, options))

    def predict(self, batch: Batch, depth: int) -> StackPrediction:
        return self.predict_above(batch, depth, 0)

    def predict_above(self, batch: Batch, depth: int, least: float) -> StackPrediction:
        base, meta = self.base, self.meta_models[self.profile]
        size = meta.reranker.pruning.needed(self.options.candidates, 0 if self.adapter else least)
        outputs = base.predict(batch, self.options.profiles[self.profile])
        candidates = select_candidates(outputs, base.priors, size)
        features = extract_features(batch, base, outputs, candidates, meta.reranker.features)
        reranked = meta.rerank(base, features, outputs.abstains, batch.tokens, outputs.mentions)
        scores = reranked.scores(candidates, len(base.priors))
        if self.adapter:
            scores, reranked = self.adapter.corrected(batch, base, scores, reranked)
        types = meta.type_probabilities(outputs.type_margins, outputs.abstains)
        return StackPrediction(
            scores=top_entries(scores, depth),
            supplementary=outputs.supplementary,
            publication_types=choose_types(base.classifiers.types, types, batch.titles, meta.thresholds),
            outputs=outputs,
            reranked=reranked,
            contexts=MentionContexts.of(batch.tokens, outputs.mentions),
            protection=Protection.of(batch.tokens, outputs.mentions),
        )

    def annotate(
        self, prediction: StackPrediction, rows: Array, labels: Array, threshold: float
    ) -> Annotations:
        base, meta, reranked = self.base, self.meta_models[self.profile], prediction.reranked
        cells = reranked.finalists.cells(rows, labels)
        major = reranked.finalists.gather(
            choose_stars(reranked, base.priors, meta.thresholds, threshold), cells
        )
        inputs = QualifierInputs(
            reranked,
            prediction.outputs.qualifier_margins,
            base.classifiers.qualifiers,
            base.priors,
            prediction.contexts,
            prediction.protection,
        )
        qualifiers = choose_qualifiers(inputs, meta.qualifiers, meta.thresholds, rows, cells, major)
        return Annotations(major.tolist(), qualifiers)

    def explain(self, batch: Batch, prediction: StackPrediction, row: int, label: int) -> Evidence:
        generators, predictions = self.base.generators, prediction.outputs.predictions.items()
        parts = [generators[name].explain(batch, own, row, label) for name, own in predictions]
        if self.adapter and not any(part.words for part in parts):
            parts.append(self.adapter.explain(batch, self.base, row, label))
        return _joined(parts)

    def explain_supplementary(
        self, batch: Batch, prediction: StackPrediction, row: int, concept: int
    ) -> Evidence:
        generators, predictions = self.base.generators, prediction.outputs.predictions.items()
        return _joined(
            [generators[name].explain_supplementary(batch, own, row, concept) for name, own in predictions]
        )

    def commonest_qualifiers(self) -> Array:
        qualifiers, everything = self.base.classifiers.qualifiers, np.arange(len(self.base.priors))
        if not qualifiers.names:
            return np.full(len(everything), -1)
        return np.where(qualifiers.allowed(everything).any(axis=1), qualifiers.odds.argmax(axis=1), -1)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        return replace(self, base=self.base.with_vocabulary(vocabulary))

    @property
    def profiles(self) -> tuple[str, ...]:
        return tuple(self.meta_models)

    def in_profile(self, profile: str) -> Self:
        generators = dict(self.base.generators)
        for name in self.options.profiles[profile]:
            if name not in generators and self.folder:
                generators[name] = load_member(self.folder / name, self.base.vocabulary, self.options)
        return replace(self, base=replace(self.base, generators=generators), profile=profile)

    def save(self, folder: Path) -> None:
        if self.folder:  # not every member is loaded
            replace(self.base, generators={}).save(folder)
            for name in self.options.members + self.options.accurate:
                copy_member(self.folder / name, folder / name)
        else:
            self.base.save(folder)
        if self.adapter:
            self.adapter.save(folder)
        for profile, meta in self.meta_models.items():
            meta.save(folder, profile)

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: StackOptions) -> Self:
        manifest = read_manifest(folder)
        version = manifest.format_version
        meta_models = {profile: MetaModel.load(folder, profile, version) for profile in options.profiles}
        for profile, meta in meta_models.items():
            if meta.members != set(options.profiles[profile]):
                raise ValueError(f"the {profile} reranker was fitted on {', '.join(sorted(meta.members))}")
        related = any(name.startswith("related.") for name in meta_models[DEFAULT_PROFILE].reranker.features)
        base = replace(BaseModels.load(folder, vocabulary, options, version), proposes_related=related)
        adapter = Adapter.load(folder) if manifest.adapted_on else None
        return cls(options, base, meta_models, folder=folder, adapter=adapter)


def _joined(parts: list[Evidence]) -> Evidence:
    matches = dict.fromkeys(match for part in parts for match in part.matches)
    return Evidence(
        matches=tuple(sorted(matches, key=lambda match: (match.field != "title", match.start))),
        words=tuple(words for part in parts for words in part.words),
        similar=tuple(dict.fromkeys(pmid for part in parts for pmid in part.similar)),
    )
