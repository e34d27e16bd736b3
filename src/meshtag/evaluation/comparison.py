"""Assigned and predicted headings, side by side in the forms that the metrics take."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import from_rows
from meshtag.citation import AssignedHeading, Citation, Heading, Headings
from meshtag.evaluation.predictions import PredictedRecord
from meshtag.evaluation.sets import OverlapCounts
from meshtag.labels import DESCRIPTORS, LABEL_SPACES, is_ignored_type
from meshtag.mesh import Vocabulary

SetPair = tuple[set[object], set[object]]  # gold, predicted


@dataclass(frozen=True)
class Comparison:
    """Matrices of records by `uis`, and counts by record for what goes beyond descriptors.

    `uis` begins with the vocabulary's. Headings that it lacks follow, so that they too are hit or missed.
    """

    uis: list[str]
    gold: csr_array
    scores: csr_array
    chosen: csr_array
    other_counts: dict[str, OverlapCounts]
    unknown_concepts: Sequence[str] = ()


class _LabelColumns:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.numbers = dict(vocabulary.numbers)

    def __call__(self, heading: AssignedHeading | Heading) -> int:
        if heading.ui in self.numbers:
            return self.numbers[heading.ui]
        known = self._vocabulary.resolve(heading.ui or heading.name)
        if known is not None:
            return known
        return self.numbers.setdefault(heading.ui or heading.name.casefold(), len(self.numbers))


def _informative(publication_types: Iterable[str]) -> set[object]:
    return {name.casefold() for name in publication_types if not is_ignored_type(name)}


class _ConceptKeys:
    """Concepts are compared by UI. A name takes the UI that either side gives it, or else the vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._concepts = vocabulary.supplementary
        self.unknown: dict[str, None] = {}  # an ordered set

    def sets(self, assigned: Sequence[AssignedHeading], suggested: Sequence[Heading]) -> SetPair:
        labels: list[AssignedHeading | Heading] = [*assigned, *suggested]
        uis = {label.name.casefold(): label.ui for label in labels if label.ui}

        def key(label: AssignedHeading | Heading) -> str:
            text = label.ui or uis.get(label.name.casefold(), label.name)
            if (number := self._concepts.resolve(text)) is not None:
                return self._concepts.ui(number)
            self.unknown[text] = None
            return text.casefold()

        return set(map(key, assigned)), set(map(key, suggested))


def _other_sets(
    citation: Citation,
    chosen: Headings,
    column: _LabelColumns,
    concepts: _ConceptKeys,
    commonest_qualifiers: Mapping[str, str],
) -> dict[str, SetPair]:
    """The sets to compare, for each kind of information that the record's source kept."""
    assigned = citation.headings
    found: dict[str, SetPair] = {}
    if all(heading.qualifiers is not None for heading in assigned):
        pairs: set[object] = {(column(h), q.name.casefold()) for h in assigned for q in h.qualifiers or ()}
        found["pair"] = pairs, {(column(h), q.name.casefold()) for h in chosen for q in h.qualifiers}
        usual = ((column(h), commonest_qualifiers.get(h.ui)) for h in chosen)
        found["pair_baseline"] = pairs, {(number, name.casefold()) for number, name in usual if name}
    if all(heading.major is not None for heading in assigned):
        starred = (h for h in chosen if h.major or any(qualifier.major for qualifier in h.qualifiers))
        found["major"] = {column(h) for h in assigned if h.starred}, {column(h) for h in starred}
    if citation.publication_types is not None:
        types = _informative(citation.publication_types), _informative(chosen.publication_types)
        found["publication_type"] = types
    for space in LABEL_SPACES:
        if space is not DESCRIPTORS and (labels := space.assigned(citation)) is not None:
            found[space.key] = concepts.sets(labels, space.suggested(chosen))
    return found


def compare(
    predictions: Iterable[PredictedRecord], vocabulary: Vocabulary, commonest_qualifiers: Mapping[str, str]
) -> Comparison:
    """Gather the records that have assigned headings; the others cannot be scored."""
    column, concepts = _LabelColumns(vocabulary), _ConceptKeys(vocabulary)
    gold, chosen = [], []
    values, indices, indptr = array("d"), array("i"), array("i", [0])
    others: dict[str, list[SetPair]] = {}
    for prediction in predictions:
        if not prediction.citation.headings:
            continue
        gold.append(list(map(column, prediction.citation.headings)))
        chosen.append(list(map(column, prediction.chosen)))
        best: dict[int, float] = {}
        for heading in sorted(prediction.ranking, key=lambda heading: -heading.score):
            best.setdefault(column(heading), heading.score)
        indices.extend(best)
        values.extend(best.values())
        indptr.append(len(indices))
        for name, pair in _other_sets(
            prediction.citation, prediction.chosen, column, concepts, commonest_qualifiers
        ).items():
            others.setdefault(name, []).append(pair)

    width = len(column.numbers)
    return Comparison(
        uis=list(column.numbers),
        gold=from_rows(gold, width),
        scores=csr_array(tuple(map(np.array, (values, indices, indptr))), shape=(len(gold), width)),
        chosen=from_rows(chosen, width),
        other_counts={name: OverlapCounts.of_sets(pairs) for name, pairs in others.items()},
        unknown_concepts=list(concepts.unknown),
    )
