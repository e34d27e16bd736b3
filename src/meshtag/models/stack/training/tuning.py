"""Choosing a meta-model's thresholds on validation data."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from meshtag.arrays import Array
from meshtag.models.common.threshold import best_threshold
from meshtag.models.stack.heads.qualifiers import QualifierInputs, qualifier_probabilities
from meshtag.models.stack.heads.stars import star_probabilities
from meshtag.models.stack.meta_model import MetaModel
from meshtag.models.stack.thresholds import NEVER
from meshtag.models.stack.training.out_of_fold import OutOfFoldBatch

_USUAL_THRESHOLD = 0.3  # for what was learned but is missing from the validation records


@dataclass
class _Outcomes:
    """Scores, whether each was right, and the number of true labels."""

    scores: list[Array] = field(default_factory=list)
    right: list[Array] = field(default_factory=list)
    wanted: int = 0

    def add(self, scores: Array, right: Array, wanted: int) -> None:
        self.scores.append(scores[scores > 0.01])
        self.right.append(right[scores > 0.01])
        self.wanted += int(wanted)

    def best(self) -> tuple[float, float]:
        """The best threshold, and its micro-F."""
        if not self.wanted:
            return _USUAL_THRESHOLD, 0.0
        return best_threshold(np.concatenate(self.scores), np.concatenate(self.right), self.wanted)


def tuned(meta: MetaModel, valid: Sequence[OutOfFoldBatch]) -> MetaModel:
    """The meta-model with the thresholds of the best micro-F, and with implications unless they lower it."""
    variants = [replace(meta, implications=on) for on in (True, False)]
    results = [(variant, *_headings(variant, valid).best()) for variant in variants]
    meta, threshold, _ = max(results, key=lambda result: round(result[2], 3))
    stars, pairs, types = _Outcomes(), _Outcomes(), _Outcomes()
    for batch in valid:
        _add_annotations(meta, batch, threshold, stars, pairs)
        known, given = batch.targets.knows_types, batch.targets.types
        types.add(
            meta.type_probabilities(batch.type_margins, batch.abstains)[known], given[known], given.sum()
        )
    thresholds = msgspec.structs.replace(
        meta.thresholds,
        major=NEVER if meta.thresholds.major == NEVER else stars.best()[0],
        pair=pairs.best()[0] if meta.qualifiers else NEVER,
        publication_type=types.best()[0],
    )
    return replace(meta, thresholds=thresholds)


def _headings(meta: MetaModel, valid: Sequence[OutOfFoldBatch]) -> _Outcomes:
    scored = _Outcomes()
    for batch in valid:
        features = batch.features()
        probabilities = meta.rerank(batch.base, features, batch.abstains).all_probabilities
        scored.add(probabilities, batch.targets.among(features.candidates), len(batch.targets.rows))
    return scored


def _add_annotations(
    meta: MetaModel, batch: OutOfFoldBatch, threshold: float, stars: _Outcomes, pairs: _Outcomes
) -> None:
    base, targets = batch.base, batch.targets
    reranked = meta.rerank(base, batch.features(), batch.abstains)
    finalists, given = reranked.finalists, reranked.probabilities >= threshold
    known = given & targets.knows_stars[:, None]
    starred = targets.among(finalists, targets.major)
    stars.add(star_probabilities(reranked, base.priors)[known], starred[known], targets.major.sum())
    if meta.qualifiers:
        rows, places = np.nonzero(given & targets.knows_qualifiers[:, None])
        inputs = QualifierInputs(
            reranked, batch.qualifier_margins, base.classifiers.qualifiers, base.priors, batch.contexts
        )
        probabilities, _ = qualifier_probabilities(inputs, meta.qualifiers, meta.thresholds, rows, places)
        right = np.zeros((*finalists.shape, probabilities.shape[1]), bool)
        headings, found = targets.qualified(finalists)
        right[targets.rows[headings], found] = targets.qualifiers[headings]
        joint = probabilities * reranked.probabilities[rows, places, None]
        pairs.add(joint, right[rows, places], targets.qualifiers.sum())
