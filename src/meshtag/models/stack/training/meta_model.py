"""Fitting the rerankers and heads on out-of-fold batches."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression

from meshtag.arrays import Array
from meshtag.models.common.anachronism import first_years
from meshtag.models.common.candidates import Candidates
from meshtag.models.stack.heads.qualifiers import QualifierInputs
from meshtag.models.stack.meta_model import MetaModel
from meshtag.models.stack.mlp import MLP
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.reranker import Pruning, Reranker, shortlist
from meshtag.models.stack.thresholds import NEVER, Thresholds
from meshtag.models.stack.training.mlp import Samples, averaged, fit_mlp
from meshtag.models.stack.training.out_of_fold import OutOfFoldBatch
from meshtag.progress import Progress

_FIRST, _SECOND, _QUALIFIERS = (48,), (128, 64), (64,)  # the sizes of the networks' hidden layers
_LEADING, _THINNING = 64, 4
_PRUNING = Pruning(finalists=36, leading=_LEADING, cap=0.15)
_QUALIFIER_DECAY = 0.8  # that network has few examples for its inputs
_REDUNDANT = 0.65  # about as many headings then have an ancestor beside its descendant as NLM's do


def fit_meta_model(
    batches: Sequence[OutOfFoldBatch], options: StackOptions, progress: Progress, networks: int
) -> MetaModel:
    """The second reranker is the mean of so many networks. The thresholds are still to be tuned."""
    fit, epochs = partial(fit_mlp, seed=options.seed, progress=progress), options.epochs
    since = first_years(
        batches[0].base.vocabulary.uis, np.any([b.base.priors.counts[:, 0] for b in batches], axis=0)
    )
    first = fit((_first_samples(b, since) for b in batches), _FIRST, 2, description="First reranker")
    examples = [_second_samples(batch, first, since) for batch in batches]
    seeds = range(options.seed, options.seed + networks)
    second = averaged([fit(examples, _SECOND, epochs, seed=s, description="Second reranker") for s in seeds])
    context_names = shortlist(first, _PRUNING, batches[0].base, batches[0].features()).context_names
    reranker = Reranker(first, second, batches[0].names, context_names, _PRUNING)
    qualifiers = None
    if any(batch.targets.qualifiers.any() for batch in batches):
        samples = (_qualifier_samples(batch, reranker) for batch in batches)
        qualifiers = fit(
            samples, _QUALIFIERS, -(-epochs // 2), description="Qualifiers", decay=_QUALIFIER_DECAY
        )
    stars = any(batch.targets.knows_stars.any() for batch in batches)
    thresholds = Thresholds(major=0.5 if stars else NEVER, redundant_qualifier=_REDUNDANT, protocols=True)
    return MetaModel(reranker, qualifiers, _type_scaling(batches), thresholds)


def _assignable(candidates: Candidates, batch: OutOfFoldBatch, since: Array) -> Array:
    """The candidates to learn from: not those that are newer than the record.

    No indexer could have given them, and the reranker must not learn to refuse their like.
    """
    found: Array = candidates.mask & (since[candidates.labels] <= batch.facts.years[:, None])
    return found


def _first_samples(batch: OutOfFoldBatch, since: Array) -> Samples:
    """Of the wrong candidates past the leading ones, one in `_THINNING` stands for all."""
    candidates, priors = batch.candidates(), batch.base.priors
    right, columns = batch.targets.among(candidates), np.arange(candidates.shape[1])
    thinned = ~right & (columns >= _LEADING)
    kept = ~thinned | ((columns + candidates.rows) % _THINNING == 0)
    rows, places = np.nonzero(_assignable(candidates, batch, since) & kept)
    weights = batch.facts.weights[rows] * np.where(thinned[rows, places], _THINNING, 1)
    return Samples(
        batch.values[rows, :, places],
        priors.shape[candidates.labels[rows, places], :2],
        right[rows, places, None],
        weights[:, None].astype(np.float32),
        np.zeros((len(rows), 1), bool),
    )


def _second_samples(batch: OutOfFoldBatch, first: MLP, since: Array) -> Samples:
    priors, targets = batch.base.priors, batch.targets
    short = shortlist(first, _PRUNING, batch.base, batch.features())
    used, right = _assignable(short.finalists, batch, since), targets.among(short.finalists)
    counted = np.stack([used, right & targets.knows_stars[:, None]], axis=2)
    return Samples(
        short.inputs[used].astype(np.float16),
        priors.shape[short.finalists.labels[used], :2],
        np.stack([right, targets.among(short.finalists, targets.major)], axis=2)[used],
        (counted * batch.facts.weights[:, None, None])[used],
        np.zeros((used.sum(), 1), bool),
    )


def _qualifier_samples(batch: OutOfFoldBatch, reranker: Reranker) -> Samples:
    base, targets = batch.base, batch.targets
    reranked = reranker(base, batch.features())
    headings, places = targets.qualified(reranked.finalists)
    allowed = base.classifiers.qualifiers.allowed(targets.descriptors[headings])
    useful = allowed.any(axis=1)
    headings, rows = headings[useful], targets.rows[headings[useful]]
    inputs = QualifierInputs(
        reranked, batch.qualifier_margins, base.classifiers.qualifiers, base.priors, batch.contexts
    )
    values, categories, offsets = inputs.of(rows, places[useful])
    taken = targets.qualifiers[headings]
    counted = np.concatenate([allowed[useful], taken & targets.major[headings, None]], axis=1)
    wanted = np.concatenate([taken, targets.qualifier_stars[headings]], axis=1)
    return Samples(values, categories, wanted, counted * batch.facts.weights[rows, None], offsets)


def _type_scaling(batches: Sequence[OutOfFoldBatch]) -> Array:
    """Platt's scaling of each publication type's margin. A type too rare for it is never suggested."""
    known = np.concatenate([batch.targets.knows_types for batch in batches])
    margins = np.concatenate([batch.type_margins for batch in batches])[known]
    given = np.concatenate([batch.targets.types for batch in batches])[known]
    weights = np.concatenate([batch.facts.weights for batch in batches])[known]
    scaling = np.zeros((2, margins.shape[1]), np.float32)
    for column, (margin, right) in enumerate(zip(margins.T, given.T, strict=True)):
        if 0 < right.sum() < len(right):
            fitted = LogisticRegression(C=10).fit(margin[:, None], right, weights)
            scaling[:, column] = fitted.coef_[0, 0], fitted.intercept_[0]
        else:
            scaling[1, column] = 10 if right.any() else -10
    return scaling
