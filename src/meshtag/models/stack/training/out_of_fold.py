"""What base models say of records that they did not train on, for the meta-model to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from msgspec.structs import replace

from meshtag.arrays import Array, batched
from meshtag.citation import Citation
from meshtag.models.common.candidates import Candidates
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.features import CandidateFeatures, extract_features
from meshtag.models.stack.features.record import IN_DOMAIN
from meshtag.models.stack.selection import select_candidates
from meshtag.models.stack.training.targets import Targets
from meshtag.progress import Progress
from meshtag.text import Batch

BATCH_SIZE = 128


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
    weights: Array

    def candidates(self) -> Candidates:
        return Candidates(self.labels, self.mask, len(self.base.priors))

    def features(self) -> CandidateFeatures:
        return CandidateFeatures(self.candidates(), self.values.astype(np.float32), self.names)


def predict_batch(
    base: BaseModels,
    citations: Sequence[Citation],
    members: Sequence[str],
    size: int,
    weights: Array,
    in_domain: Array,
) -> OutOfFoldBatch:
    batch = Batch(citations)
    outputs = base.predict(batch, members)
    candidates = select_candidates(outputs, base.priors, size)
    features = extract_features(batch, base, outputs, candidates)
    features.values[:, features.names.index(IN_DOMAIN)] = in_domain[:, None]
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
        weights,
    )


def predict_out_of_fold(
    base: BaseModels, records: TokenizedCorpus, members: Sequence[str], size: int, progress: Progress
) -> Iterator[OutOfFoldBatch]:
    """Some records are used again as titles alone, which in MEDLINE itself are mostly old, or letters."""
    twice = records.only(records.has_abstract).heaviest(len(records) // 5)
    texts = chain(records, (replace(citation, abstract="") for citation in twice))
    placed = zip(texts, [*np.flatnonzero(records.chosen), *np.flatnonzero(twice.chosen)], strict=True)
    for group in batched(
        progress.track(placed, "Extracting features", len(records) + len(twice)), BATCH_SIZE
    ):
        citations, places = map(list, zip(*group, strict=True))
        yield predict_batch(
            base, citations, members, size, records.weights[places], records.in_domain[places]
        )
