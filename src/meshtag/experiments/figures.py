"""A run's figures by metric name, with bootstrap intervals over the test records."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, top_entries
from meshtag.errors import UsageError
from meshtag.evaluation.ranking import DEPTH, Ranking, inverse_propensities
from meshtag.evaluation.sets import by_record, ratio, select

REPLICATES = 2000

_METRIC = re.compile(
    r"(?P<ranked>p|r|ndcg|psp)@(?P<k>100|[1-9]\d?)|(?P<chosen>micro_f1|headings)(@(?P<threshold>0\.\d+))?",
    re.ASCII,
)
_LABELS = {"p": "P", "r": "R", "ndcg": "nDCG", "psp": "PSP", "micro_f1": "Micro-F", "headings": "Headings"}


def check_metric(name: str) -> re.Match[str]:
    if found := _METRIC.fullmatch(name):
        return found
    raise UsageError(
        f"unknown metric {name!r}: write p@K, r@K, ndcg@K or psp@K with K up to {DEPTH}, or micro_f1 or "
        "headings, alone or with a threshold (micro_f1@0.5)"
    )


def metric_label(name: str) -> str:
    kind, at, rest = name.partition("@")
    return _LABELS[kind] + at + rest


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class RunScores:
    """One run's predictions for the test records. `refine` is applied after the cut by rank or by score."""

    gold: csr_array
    scores: csr_array
    threshold: float
    counts: Array  # training records of each descriptor
    records: int  # trained on
    refine: Callable[[csr_array], csr_array] = csr_array

    @cached_property
    def ranked(self) -> csr_array:
        return self.refine(top_entries(self.scores, DEPTH))

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.gold, self.ranked)

    def terms(self, metric: str) -> Array:
        """Two values per record: the metric is the sum of the first over the sum of the second."""
        parsed = check_metric(metric)
        ones = np.ones(self.gold.shape[0])
        if parsed["chosen"]:
            chosen = self.refine(select(self.scores, float(parsed["threshold"] or self.threshold)))
            sizes = by_record(self.gold, chosen)
            if parsed["chosen"] == "headings":
                return np.array([sizes.predicted, ones])
            return np.array([2 * sizes.hits, sizes.predicted + sizes.gold], np.float64)
        k, ranking = int(parsed["k"]), self.ranking
        if parsed["ranked"] == "psp":
            return np.array(ranking.propensity_scored(k, inverse_propensities(self.counts, self.records)))
        figure = {"p": ranking.precision, "r": ranking.recall, "ndcg": ranking.ndcg}[parsed["ranked"]]
        return np.array([figure(k), ones])


def _resampled(result: RunScores, metrics: Sequence[str]) -> Array:
    """A column per metric: on the records as they are, then on each of the seeded bootstrap samples."""
    terms = np.concatenate([result.terms(metric) for metric in metrics])
    size, rng = terms.shape[1], np.random.default_rng(0)
    samples = (np.bincount(rng.integers(size, size=size), minlength=size) for _ in range(REPLICATES))
    sums = np.array([terms.sum(axis=1), *(terms @ sample for sample in samples)])
    return ratio(sums[:, ::2], sums[:, 1::2])


def _estimate(values: Array) -> Estimate:
    return Estimate(float(values[0]), *np.quantile(values[1:], [0.025, 0.975]).tolist())


def estimates(result: RunScores, metrics: Sequence[str]) -> dict[str, Estimate]:
    return dict(zip(metrics, map(_estimate, _resampled(result, metrics).T), strict=True)) if metrics else {}


def difference(result: RunScores, other: RunScores, metric: str) -> Estimate:
    """How far one run lies above another on the same records, which are resampled in pairs."""
    return _estimate((_resampled(result, [metric]) - _resampled(other, [metric])).ravel())


def verdict(gain: Estimate, margin: float) -> str:
    if gain.low > margin:
        return "holds"
    return "fails" if gain.high < margin else "undecided"
