"""Choosing the candidates among the generators' proposals."""

import numpy as np

from meshtag.arrays import Array, place_of_entries, row_of_entries, top_sums
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.base_models import BaseOutputs
from meshtag.models.stack.priors import LabelPriors

_RANK_OFFSET = 12
# By source: the weights of a proposal's reciprocal rank and of its score. With these, the first 64 candidates
# hold all but 0.2% of the headings that are suggested.
_WEIGHTS = {
    "dictionary": (0.8, 0.25),
    "linear": (1, 0.2),
    "neighbours": (0.6, 0.15),
    "journal": (0.3, 0),
    "supplementary": (1, 0.2),
    "cooccurrence": (0.5, 0),
}
_RANK_ALONE = (1, 0)


def select_candidates(outputs: BaseOutputs, priors: LabelPriors, size: int) -> Candidates:
    """The check tags, then the best by weighted reciprocal rank fusion."""
    records, tags = len(outputs.abstains), priors.check_tags
    proposals = {name: prediction.scores for name, prediction in outputs.predictions.items()}
    if related := outputs.related:
        proposals["cooccurrence"] = related.cooccurring
        if related.predicted is not None:
            proposals["label network"] = related.predicted
    weights = _WEIGHTS if related else {}  # format 1 has neither

    def merits(name: str) -> Array:
        of_rank, of_score = weights.get(name, _RANK_ALONE)
        own: Array = of_rank / (_RANK_OFFSET + place_of_entries(proposals[name]))
        return own + of_score * proposals[name].data if of_score else own

    rows = np.concatenate(
        [np.repeat(np.arange(records), len(tags)), *map(row_of_entries, proposals.values())]
    )
    labels = np.concatenate([np.tile(tags, records), *(scores.indices for scores in proposals.values())])
    values = np.concatenate([np.full(records * len(tags), 2.0 if related else 1.0), *map(merits, proposals)])
    kept = priors.suggestible[labels]
    best = top_sums(rows[kept], labels[kept], values[kept], (records, len(priors)), size)
    mask = np.arange(size) < np.diff(best.indptr)[:, None]
    chosen = np.zeros((records, size), np.intp)
    chosen[mask] = best.indices
    return Candidates(chosen, mask, len(priors))
