"""Fitting a judge on what panels say of records that they did not train on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from meshtag.arrays import Array, batched
from meshtag.models.prepared import Prepared
from meshtag.models.stack.details import NEVER, Cuts, Setting
from meshtag.models.stack.hearing import TYPICAL
from meshtag.models.stack.judge import Judge
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.panel import Panel
from meshtag.models.stack.perceptron import fit_network
from meshtag.models.stack.reranker import Network, Reranker, shortlist
from meshtag.models.stack.truth import Truth
from meshtag.models.witness import Candidates
from meshtag.progress import Progress
from meshtag.text import Batch

_FIRST, _SECOND, _QUALIFIERS = (48,), (192, 96), (128,)  # the sizes of the networks' hidden layers


@dataclass(frozen=True)
class Lesson:
    """A panel's sitting on a batch, without what takes most memory, and the right answers."""

    panel: Panel
    descriptors: Array
    real: Array
    half_evidence: Array
    names: list[str]
    qualifier_margins: Array
    type_margins: Array
    truth: Truth
    weights: Array

    def hearing(self) -> tuple[Candidates, Array]:
        return Candidates(self.descriptors, self.real, len(self.panel.priors)), self.half_evidence.astype(
            np.float32
        )


def lessons(
    panel: Panel, records: Prepared, members: Sequence[str], size: int, progress: Progress
) -> Iterator[Lesson]:
    """Some records are heard again as titles alone, which in MEDLINE itself are mostly old, or letters."""
    twice = records.only(records.has_abstract).heaviest(len(records) // 5)
    texts = chain(records, (replace(citation, abstract="") for citation in twice))
    placed = zip(texts, [*np.flatnonzero(records.chosen), *np.flatnonzero(twice.chosen)], strict=True)
    for group in batched(progress.track(placed, "Gathering evidence", len(records) + len(twice)), 128):
        citations, places = map(list, zip(*group, strict=True))
        sitting = panel.sit(Batch(citations), members, size)
        candidates = sitting.hearing.candidates
        sitting.hearing.evidence[:, sitting.hearing.names.index(TYPICAL)] = records.typical[places, None]
        yield Lesson(
            panel,
            candidates.descriptors,
            candidates.real,
            sitting.hearing.evidence.astype(np.float16),
            sitting.hearing.names,
            sitting.qualifier_margins,
            sitting.type_margins,
            Truth.of(citations, panel),
            records.weights[places],
        )


def fit_judge(heard: list[Lesson], options: StackOptions, progress: Progress) -> Judge:
    def fit(
        examples: Iterable[tuple[Array, ...]], description: str, hidden: Sequence[int], epochs: int
    ) -> Network:
        inputs, kinds, targets, weights, *offsets = map(np.concatenate, zip(*examples, strict=True))
        return fit_network(
            inputs,
            kinds,
            targets,
            weights,
            hidden=hidden,
            epochs=epochs,
            seed=options.seed,
            progress=progress,
            description=description,
            offsets=offsets[0] if offsets else None,
        )

    first = fit(map(_first_examples, heard), "First reranker", _FIRST, 2)
    second = fit(
        (_second_examples(lesson, first) for lesson in heard), "Second reranker", _SECOND, options.epochs
    )
    reranker = Reranker(first, second)
    qualifiers = None
    if any(lesson.truth.qualifiers.any() for lesson in heard):
        qualifiers = fit(
            (_qualifier_examples(lesson, reranker) for lesson in heard),
            "Qualifiers",
            _QUALIFIERS,
            options.epochs,
        )
    stars = any(lesson.truth.knows_stars.any() for lesson in heard)
    return Judge(
        heard[0].names, reranker, qualifiers, _type_scaling(heard), Cuts(major=0.5 if stars else NEVER)
    )


def _telling(candidates: Candidates, panel: Panel) -> Array:
    """The candidates to learn from.

    A descriptor with neither a training record nor a place in the tree is newer than the corpus. No indexer
    could have given it, and the reranker must not learn to refuse its like.
    """
    priors, descriptors = panel.priors, candidates.descriptors
    found: Array = candidates.real & (
        (priors.kinds[descriptors, 0] > 0) | (priors.counts[descriptors, 0] > 0)
    )
    return found


def _first_examples(lesson: Lesson) -> tuple[Array, ...]:
    candidates, _ = lesson.hearing()
    rows, places = np.nonzero(_telling(candidates, lesson.panel))
    return (
        lesson.half_evidence[rows, :, places],
        lesson.panel.priors.shape[candidates.descriptors[rows, places], :2],
        lesson.truth.among(candidates)[rows, places, None],
        lesson.weights[rows, None],
    )


def _second_examples(lesson: Lesson, first: Network) -> tuple[Array, ...]:
    panel, truth = lesson.panel, lesson.truth
    short = shortlist(first, *lesson.hearing(), panel.priors, panel.vectors)
    real, right = _telling(short.finalists, panel), truth.among(short.finalists)
    counted = np.stack([real, right & truth.knows_stars[:, None]], axis=2)
    return (
        short.evidence[real].astype(np.float16),
        panel.priors.shape[short.finalists.descriptors[real], :2],
        np.stack([right, truth.among(short.finalists, truth.major)], axis=2)[real],
        (counted * lesson.weights[:, None, None])[real],
    )


def _qualifier_examples(lesson: Lesson, reranker: Reranker) -> tuple[Array, ...]:
    panel, truth = lesson.panel, lesson.truth
    verdict = reranker.judge(*lesson.hearing(), panel.priors, panel.vectors)
    headings, places = truth.qualified(verdict.shortlist.finalists)
    allowed = panel.aspects.allowed(truth.descriptors[headings])
    useful = allowed.any(axis=1)
    headings, rows = headings[useful], truth.rows[headings[useful]]
    setting = Setting(verdict, lesson.qualifier_margins, panel.aspects, panel.priors)
    inputs, kinds, offsets = setting.qualifier_inputs(rows, places[useful])
    taken = truth.qualifiers[headings]
    counted = np.concatenate([allowed[useful], taken & truth.major[headings, None]], axis=1)
    targets = np.concatenate([taken, truth.qualifier_stars[headings]], axis=1)
    return inputs, kinds, targets, counted * lesson.weights[rows, None], offsets


def _type_scaling(heard: list[Lesson]) -> Array:
    """Platt's scaling of each publication type's margin. A type too rare for it is never suggested."""
    known = np.concatenate([lesson.truth.knows_types for lesson in heard])
    margins = np.concatenate([lesson.type_margins for lesson in heard])[known]
    given = np.concatenate([lesson.truth.types for lesson in heard])[known]
    weights = np.concatenate([lesson.weights for lesson in heard])[known]
    scaling = np.zeros((2, margins.shape[1]), np.float32)
    for column, (margin, right) in enumerate(zip(margins.T, given.T, strict=True)):
        if 0 < right.sum() < len(right):
            fitted = LogisticRegression(C=10).fit(margin[:, None], right, weights)
            scaling[:, column] = fitted.coef_[0, 0], fitted.intercept_[0]
        else:
            scaling[1, column] = 10 if right.any() else -10
    return scaling
