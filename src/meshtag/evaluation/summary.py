"""Every figure of one evaluation, as tables that the terminal, the JSON and the HTML page share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from meshtag.evaluation.calibration import calibration
from meshtag.evaluation.comparison import Comparison
from meshtag.evaluation.hierarchy import AncestorGraph
from meshtag.evaluation.ranking import Ranking, inverse_propensities
from meshtag.evaluation.sets import OverlapCounts, best_threshold, by_heading, by_record, mean, ratio, select
from meshtag.labels import DESCRIPTORS, LABEL_SPACES
from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.mesh.tree import CATEGORIES

RANKS = (1, 3, 5, 10, 15, 20, 50, 100)
BAND_STARTS = (1, 10, 100, 1000)

_PRF = {"precision": "Precision", "recall": "Recall", "f1": "F"}
_GROUP = {**_PRF, "assigned": "Assigned", "predicted": "Predicted"}
_BEYOND_DESCRIPTORS = {
    "pair": "Heading/qualifier pairs",
    "pair_baseline": "Pairs, by each heading's commonest qualifier",
    "major": "Major topics",
    "publication_type": "Publication types",
    **{space.key: space.title for space in LABEL_SPACES if space is not DESCRIPTORS},
}


@dataclass(frozen=True)
class TrainingCounts:
    """What a model learned from: the number of records, and how many of them had each UI."""

    records: int
    counts: Mapping[str, int]


@dataclass(frozen=True)
class MetricRow:
    """`key` is the name of each value in the JSON, with `{}` standing for its column."""

    key: str
    label: str
    values: tuple[float, ...]

    @property
    def cells(self) -> list[str]:
        return [f"{value:,}" if isinstance(value, int) else f"{value:.3f}" for value in self.values]


@dataclass(frozen=True)
class MetricTable:
    title: str
    columns: Mapping[str, str]  # each column's key and label
    rows: list[MetricRow]


def _group(key: str, label: str, counts: OverlapCounts) -> MetricRow:
    return MetricRow(
        key + "_{}", label, (*counts.micro(), int(counts.gold.sum()), int(counts.predicted.sum()))
    )


class Evaluation:
    """The metrics of a comparison."""

    def __init__(
        self, comparison: Comparison, vocabulary: Vocabulary, training: TrainingCounts, threshold: float
    ) -> None:
        self.comparison, self.vocabulary, self.threshold = comparison, vocabulary, threshold
        self.training_counts = np.array([training.counts.get(ui, 0) for ui in comparison.uis])
        self.ranking = Ranking(comparison.gold, comparison.scores)
        self.calibration = calibration(comparison.gold, comparison.scores)
        self._records = by_record(comparison.gold, comparison.chosen)
        self._headings = by_heading(comparison.gold, comparison.chosen)
        tables = [
            MetricTable("Overview", {"value": ""}, self._overview()),
            MetricTable("Chosen headings", _PRF, self._sets()),
            MetricTable(
                "Ranking",
                {"p": "P@k", "r": "R@k", "ndcg": "nDCG@k", "psp": "PSP@k"},
                list(self._ranks(training.records)),
            ),
            MetricTable(
                "Beyond descriptors", {**_GROUP, "records": "Records"}, list(self._beyond_descriptors())
            ),
            MetricTable("By training records", _GROUP, list(self._bands())),
            MetricTable("By MeSH category", _GROUP, list(self._categories())),
            MetricTable("By check tag", _GROUP, list(self._check_tags())),
        ]
        self.tables = [table for table in tables if table.rows]

    def figures(self) -> dict[str, float]:
        """All of the tables as one flat mapping."""
        return {
            row.key.format(column): value
            for table in self.tables
            for row in table.rows
            for column, value in zip(table.columns, row.values, strict=True)
        }

    def _overview(self) -> list[MetricRow]:
        gold, scores = self.comparison.gold, self.comparison.scores
        best = best_threshold(gold, scores)
        figures = [
            ("records", "Records", len(self._records)),
            ("assigned_per_record", "Headings assigned per record", mean(self._records.gold)),
            ("predicted_per_record", "Headings predicted per record", mean(self._records.predicted)),
            ("threshold", "Threshold", float(self.threshold)),
            ("accuracy", "Accuracy (overlap over union)", mean(self._records.accuracy)),
            ("ece", "Expected calibration error", self.calibration.error),
            ("best_threshold", "Best threshold for this file", best),
            ("best_micro_f1", "Micro-F at that threshold", by_record(gold, select(scores, best)).micro().f1),
        ]
        return [MetricRow(key, label, (value,)) for key, label, value in figures]

    def _sets(self) -> list[MetricRow]:
        parents = self.vocabulary.tree.parents

        def parents_of(column: int) -> list[int]:
            known = column < len(self.vocabulary)
            return list(parents.indices[parents.indptr[column] : parents.indptr[column + 1]]) if known else []

        tree, sets = AncestorGraph(parents_of), (self.comparison.gold, self.comparison.chosen)
        return [
            MetricRow("micro_{}", "Micro", self._records.micro()),
            MetricRow("macro_{}", "Macro", self._headings.macro()),
            MetricRow("example_{}", "Example-based", self._records.mean()),
            MetricRow("hierarchical_{}", "Hierarchical", tree.ancestor_counts(*sets).mean()),
            MetricRow("lca_{}", "Lowest common ancestor", tree.lca_counts(*sets).mean()),
        ]

    def _ranks(self, training_records: int) -> Iterator[MetricRow]:
        ranking, weights = self.ranking, inverse_propensities(self.training_counts, training_records)
        for k in RANKS:
            earned, possible = ranking.propensity_scored(k, weights)
            plain = (mean(metric(k)) for metric in (ranking.precision, ranking.recall, ranking.ndcg))
            yield MetricRow(f"{{}}@{k}", f"k = {k}", (*plain, float(ratio(earned.sum(), possible.sum()))))

    def _beyond_descriptors(self) -> Iterator[MetricRow]:
        for key, label in _BEYOND_DESCRIPTORS.items():
            counts = self.comparison.other_counts.get(key)
            # Predictions that never give this kind of label get no figure for it, rather than a 0.
            if counts is not None and counts.predicted.any():
                row = _group(key, label, counts)
                yield MetricRow(row.key, row.label, (*row.values, len(counts)))

    def _bands(self) -> Iterator[MetricRow]:
        counts, last = self.training_counts, BAND_STARTS[-1]
        yield _group("unseen", "None", self._headings[counts == 0])
        for start, end in pairwise(BAND_STARTS):
            band = self._headings[(counts >= start) & (counts < end)]
            yield _group(f"band_{start}_{end - 1}", f"{start} to {end - 1}", band)
        yield _group(f"band_{last}_up", f"{last:,} or more", self._headings[counts >= last])

    def _categories(self) -> Iterator[MetricRow]:
        used = np.flatnonzero(
            (self._headings.gold + self._headings.predicted)[: len(self.vocabulary)]
        ).tolist()
        positions = self.vocabulary.tree.positions
        for letter, name in CATEGORIES.items():
            if columns := [d for d in used if any(position[0] == letter for position in positions[d])]:
                yield _group(f"category_{letter}", f"{letter} {name}", self._headings[columns])

    def _check_tags(self) -> Iterator[MetricRow]:
        numbers = self.vocabulary.numbers
        tags = {name: numbers[ui] for ui, name in CHECK_TAGS.items() if ui in numbers}
        yield _group("check_tag", "All", self._headings[list(tags.values())])
        for name, column in tags.items():
            if self._headings.gold[column] or self._headings.predicted[column]:
                yield _group("check_tag_" + re.sub(r"\W+", "_", name.lower()), name, self._headings[[column]])
