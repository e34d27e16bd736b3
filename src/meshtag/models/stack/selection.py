"""Choosing the candidates among the generators' proposals."""

import numpy as np

from meshtag.arrays import place_of_entries, row_of_entries, top_sums
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseOutputs
from meshtag.models.stack.priors import LabelPriors

_RANK_OFFSET = 12


def select_candidates(outputs: BaseOutputs, priors: LabelPriors, size: int) -> Candidates:
    """The check tags, then the best by reciprocal rank fusion."""
    records, tags = len(outputs.abstains), priors.check_tags
    proposals = [prediction.scores for prediction in outputs.predictions.values()]
    if related := outputs.related:
        proposals += [scores for scores in (related.cooccurring, related.predicted) if scores is not None]
    rows = np.concatenate([np.repeat(np.arange(records), len(tags)), *map(row_of_entries, proposals)])
    labels = np.concatenate([np.tile(tags, records), *(scores.indices for scores in proposals)])
    reciprocal = (1 / (_RANK_OFFSET + place_of_entries(scores)) for scores in proposals)
    values = np.concatenate([np.ones(records * len(tags)), *reciprocal])
    kept = priors.suggestible[labels]
    best = top_sums(rows[kept], labels[kept], values[kept], (records, len(priors)), size)
    mask = np.arange(size) < np.diff(best.indptr)[:, None]
    chosen = np.zeros((records, size), np.intp)
    chosen[mask] = best.indices
    return Candidates(chosen, mask, len(priors))
