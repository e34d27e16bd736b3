"""What base models say of records that they did not train on, for the meta-model to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from meshtag.arrays import Array, batched
from meshtag.citation import Citation
from meshtag.models.common.candidates import Candidates
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.features import CandidateFeatures, extract_features
from meshtag.models.stack.features.record import IN_DOMAIN
from meshtag.models.stack.mention_contexts import MentionContexts
from meshtag.models.stack.selection import select_candidates
from meshtag.models.stack.training.targets import Targets
from meshtag.progress import Progress
from meshtag.text import Batch

BATCH_SIZE = 128
_HIDDEN_SHARE = 0.3
_UNDATED: dict[str, Any] = {"journal": None, "year": None}


class RecordFacts(NamedTuple):
    """What training knows of each record, and the model is not shown."""

    weights: Array
    in_domain: Array
    years: Array


@dataclass(frozen=True)
class OutOfFoldBatch:
    """A batch's features and targets, without what takes most memory."""

    base: BaseModels
    labels: Array
    mask: Array
    values: Array
    names: list[str]
    qualifier_margins: Array
    type_margins: Array
    abstains: Array
    targets: Targets
    facts: RecordFacts
    contexts: MentionContexts

    def candidates(self) -> Candidates:
        return Candidates(self.labels, self.mask, len(self.base.priors))

    def features(self) -> CandidateFeatures:
        return CandidateFeatures(self.candidates(), self.values.astype(np.float32), self.names)


def predict_batch(
    base: BaseModels,
    citations: Sequence[Citation],
    members: Sequence[str],
    size: int,
    facts: RecordFacts,
) -> OutOfFoldBatch:
    batch = Batch(citations)
    outputs = base.predict(batch, members)
    candidates = select_candidates(outputs, base.priors, size)
    features = extract_features(batch, base, outputs, candidates)
    features.values[:, features.names.index(IN_DOMAIN)] = facts.in_domain[:, None]
    return OutOfFoldBatch(
        base,
        candidates.labels,
        candidates.mask,
        features.values.astype(np.float16),
        features.names,
        outputs.qualifier_margins,
        outputs.type_margins,
        outputs.abstains,
        Targets.of(citations, base),
        facts,
        MentionContexts.of(batch.tokens, outputs.mentions),
    )


def predict_out_of_fold(
    base: BaseModels, records: TokenizedCorpus, members: Sequence[str], size: int, progress: Progress
) -> Iterator[OutOfFoldBatch]:
    """In-domain records are used both with and without their journal and year; the others, one way or the
    other. Some are used again as titles alone, which in MEDLINE itself are mostly old, or letters.
    """
    dated = records.years > 0
    hidden = ~records.in_domain & (np.random.default_rng(0).random(len(dated)) < _HIDDEN_SHARE)
    variants: list[tuple[TokenizedCorpus, dict[str, Any]]] = [
        (records.only(~hidden), {}),
        (records.only(hidden | records.in_domain & dated), _UNDATED),
        (records.only(records.has_abstract).heaviest(len(records) // 5), _UNDATED | {"abstract": ""}),
    ]
    placed = (
        (replace(citation, **changes), place)
        for part, changes in variants
        for citation, place in zip(part, np.flatnonzero(part.chosen), strict=True)
    )
    total = sum(len(part) for part, _ in variants)
    for group in batched(progress.track(placed, "Extracting features", total), BATCH_SIZE):
        citations, places = map(list, zip(*group, strict=True))
        facts = RecordFacts(
            records.weights[places], records.in_domain[places], records.indexing_years[places]
        )
        yield predict_batch(base, citations, members, size, facts)
