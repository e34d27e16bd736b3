"""From a portfolio to its counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import msgspec
import numpy as np
from scipy.sparse import csr_array

from meshtag.analysis.calibration import Calibrator
from meshtag.analysis.categories import Choice
from meshtag.analysis.estimates import LEAST_RECORDS, NO_CATEGORY, CategoryCounts, CountedRecords, Estimator
from meshtag.analysis.groups import Label
from meshtag.analysis.portfolio import Origin, Portfolio
from meshtag.analysis.scores import Cut
from meshtag.arrays import Array
from meshtag.errors import InputError
from meshtag.models.validation_scores import ValidationScores

NO_CATEGORY_NAME = "(none of these)"


class Row(msgspec.Struct, gc=False):
    """One number of the result. `ui` is None for the rest of a fractional count."""

    ui: str | None
    name: str
    group: Label
    count: float
    low: float
    high: float


class Summary:
    """`threshold` and `validation` are those of the model whose suggestions are counted."""

    def __init__(
        self,
        portfolio: Portfolio,
        choice: Choice,
        *,
        own: bool = False,
        threshold: float = 0,
        validation: ValidationScores | None = None,
    ) -> None:
        self.portfolio, self.categories, self.choice = portfolio, choice.categories, choice
        self.sizes, self.own, self.validation = Counter(portfolio.origins), own, validation
        self._refuse_if_empty()
        self.as_listed = own and not (self.sizes[Origin.OWN] or self.sizes[Origin.REVIEWED])
        self.is_exact = own or not (self.sizes[Origin.INDEXED] or self.sizes[Origin.STORED])
        self.cut = Cut.seen_in((portfolio.scores[part] for part in portfolio.stored_ranges), threshold)
        self.is_thresholded = not self.is_exact and self.cut.threshold > threshold / 2
        self.records = self._records()
        pair = None
        if validation and not self.is_exact:
            scores, labels = validation.numbered_by(self.categories.vocabulary)
            pair = self.cut(scores), labels
        calibrator = Calibrator(self.categories, pair, self.is_thresholded)
        self.estimator = Estimator(self.categories, calibrator, choice.numbers)
        if not choice.is_named:
            expected = self.estimator.expected_records(self.records)
            listed = expected >= min(LEAST_RECORDS, expected.max())
            self.estimator = Estimator(self.categories, calibrator, choice.numbers[listed])
        self.counts = self._count(self.records)

    def _refuse_if_empty(self) -> None:
        if self.sizes[Origin.NONE] < self.sizes.total():
            return
        if self.own:
            cause = "no record has headings of its own; leave out --headings own to count suggested ones"
        else:
            hint = "; --headings own counts the headings that they have" if self.portfolio.with_own else ""
            cause = f"no record has a title or an abstract{hint}"
        raise InputError(", ".join(self.portfolio.files[:3]), cause)

    def _records(self) -> CountedRecords:
        portfolio = self.portfolio
        known, groups = portfolio.known, portfolio.grouping.numbers
        if self.is_exact:
            known = portfolio.scores.astype(bool).astype(np.float32) if self.as_listed else known
            nothing = csr_array(known.shape, dtype=np.float32)
            return CountedRecords(known, nothing, np.zeros(len(groups), bool), groups, portfolio.weights)
        is_scored = np.array([origin in (Origin.INDEXED, Origin.STORED) for origin in portfolio.origins])
        return CountedRecords(known, self.cut(portfolio.scores), is_scored, groups, portfolio.weights)

    def _count(self, records: CountedRecords) -> CategoryCounts:
        count = self.estimator.fractional if self.choice.fractional else self.estimator.whole
        return count(records, with_zeros=self.choice.is_named)

    @cached_property
    def totals(self) -> Array:
        """The weight of each group."""
        return np.bincount(self.records.groups, self.records.weights)

    @cached_property
    def has_whole_numbers(self) -> bool:
        """Whether the true counts are."""
        return not self.choice.fractional and bool(np.all(self.records.weights % 1 == 0))

    @cached_property
    def overall(self) -> CategoryCounts:
        """The counts of all groups together. Their errors are not independent, so margins do not add up."""
        if len(self.totals) == 1:
            return self.counts
        pooled = self._count(replace(self.records, groups=np.zeros_like(self.records.groups)))
        summed = np.bincount(self.counts.categories + 1, self.counts.count, len(self.categories) + 1)
        count = summed[pooled.categories + 1]
        return replace(
            pooled, count=count, low=np.minimum(pooled.low, count), high=np.maximum(pooled.high, count)
        )

    def rounded(self, counts: CategoryCounts) -> tuple[Array, Array, Array]:
        """The count and the ends of its interval. Those of a number of records are whole numbers."""
        count = counts.count.round(6 if self.is_exact or self.choice.fractional else 2)
        if self.is_exact:
            return count, count, count
        digits = 2 if self.choice.fractional or self.portfolio.amounts else 0
        return (
            count,
            np.minimum(counts.low.round(digits), count),
            np.maximum(counts.high.round(digits), count),
        )

    def name_of(self, category: int) -> str:
        return NO_CATEGORY_NAME if category == NO_CATEGORY else self.categories.names[category]

    def rows(self) -> Iterator[Row]:
        """By group, and in each from the largest count down."""
        counts, labels = self.counts, self.portfolio.grouping.labels
        numbers = np.column_stack(self.rounded(counts))
        for cell in np.lexsort((-numbers[:, 0], counts.categories == NO_CATEGORY, counts.groups)):
            category = counts.categories[cell]
            ui = None if category == NO_CATEGORY else self.categories.uis[category]
            count, low, high = (int(n) if n.is_integer() else n for n in numbers[cell].tolist())
            yield Row(ui, self.name_of(category), labels[counts.groups[cell]], count, low, high)
