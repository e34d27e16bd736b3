"""Gathering the members' proposals into candidates, and their evidence into one array."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, top_entries
from meshtag.mesh import Vocabulary
from meshtag.models.stack.priors import Priors
from meshtag.models.witness import Candidates, Features, Testimony
from meshtag.text import Batch
from meshtag.text.ages import AGE_GROUPS, age_groups

PROPOSALS = 80  # asked of each member
# 1 when indexing. In training it is 0 for records from other sources than the validation set's, so that the
# reranker learns from them what evidence means, but not how often their indexers acted on it.
TYPICAL = "record.typical"
_RANK_OFFSET = 12


@dataclass(frozen=True)
class Hearing:
    """`evidence` is records by features by candidates; `names` names the features."""

    candidates: Candidates
    evidence: Array
    names: list[str]


def hear(
    batch: Batch,
    testimonies: Mapping[str, Testimony],
    priors: Priors,
    vocabulary: Vocabulary,
    size: int,
    of_record: Features,
) -> Hearing:
    ranks = {name: testimony.ranks() for name, testimony in testimonies.items()}
    candidates = _choose(len(batch), testimonies, ranks, priors, size)
    features = {f"prior.{key}": value for key, value in priors.describe(candidates).items()}
    features[TYPICAL] = np.ones(1)
    features |= of_record | _of_text(batch, candidates, vocabulary)
    for name, testimony in testimonies.items():
        rows, rank = ranks[name]
        cells = candidates.cells(rows, testimony.scores.indices)
        own = testimony.describe(candidates)
        own["score"] = candidates.most(cells, np.sqrt(testimony.scores.data))
        own["rank"] = candidates.most(cells, np.log((PROPOSALS + 20) / (rank + 1)))
        features |= {f"{name}.{key}": value for key, value in own.items()}
    return Hearing(candidates, stacked(features, candidates.shape), list(features))


def stacked(features: Features, shape: tuple[int, ...]) -> Array:
    evidence = np.empty((shape[0], len(features), shape[1]), np.float32)
    for place, values in enumerate(features.values()):
        evidence[:, place] = values
    return evidence


def _choose(
    records: int,
    testimonies: Mapping[str, Testimony],
    ranks: Mapping[str, tuple[Array, Array]],
    priors: Priors,
    size: int,
) -> Candidates:
    """The check tags, then the best by the sum of reciprocal ranks."""
    tags = priors.check_tags
    rows = [np.repeat(np.arange(records), len(tags))] + [own for own, _ in ranks.values()]
    columns = [np.tile(tags, records)] + [testimony.scores.indices for testimony in testimonies.values()]
    merits = [np.ones(len(rows[0]))] + [1 / (_RANK_OFFSET + rank) for _, rank in ranks.values()]
    row, column, merit = map(np.concatenate, (rows, columns, merits))
    kept = priors.suggestible[column]
    proposed = csr_array((merit[kept], (row[kept], column[kept])), (records, len(priors)))
    best = top_entries(proposed, size)
    real = np.arange(size) < np.diff(best.indptr)[:, None]
    descriptors = np.zeros((records, size), np.intp)
    descriptors[real] = best.indices
    return Candidates(descriptors, real, len(priors))


def _of_text(batch: Batch, candidates: Candidates, vocabulary: Vocabulary) -> Features:
    ages = age_groups(batch)
    groups = [place for place, ui in enumerate(AGE_GROUPS) if ui in vocabulary.numbers]
    tags = np.array([vocabulary.numbers[ui] for ui in AGE_GROUPS if ui in vocabulary.numbers], np.intp)
    cells = candidates.cells(candidates.rows, tags).ravel()
    lengths = np.log(np.diff(batch.tokens.bounds)).reshape(-1, 2)
    return {
        "text.age_fits": candidates.total(cells, ages[:, groups].ravel() > 0),
        "text.age_stated": ages.any(axis=1, keepdims=True),
        "text.age_groups": (ages > 0).sum(axis=1, keepdims=True),
        "text.title_length": lengths[:, :1],
        "text.abstract_length": lengths[:, 1:],
    }
