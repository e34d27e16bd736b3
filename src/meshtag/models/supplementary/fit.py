"""Training: counting terms, and fitting the scorer on the records that list their concepts."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, from_rows
from meshtag.citation import Citation
from meshtag.errors import needs_extra
from meshtag.mesh import Concepts, Vocabulary
from meshtag.models.base import Task
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.supplementary.features import Pairs, features
from meshtag.models.supplementary.lexicon import ConceptLexicon
from meshtag.models.supplementary.model import Supplementary
from meshtag.models.supplementary.scorer import ConceptScorer, Layer, stacked
from meshtag.models.supplementary.statistics import ConceptStatistics, holds
from meshtag.text.tokens import Tokens

_FEWEST_TO_FIT = 300  # concepts that are both mentioned and given
_MOST_RECORDS = 50_000  # that the scorer is fitted on
_SOURCE_SIZE = 1500  # a larger source weighs no more than one of this many records
_TITLE_WEIGHT = 0.3
_NETWORKS, _HIDDEN, _EPOCHS = 2, 48, 14

# A stack trains several models on one vocabulary, and a lexicon takes as long as all the rest.
_LEXICONS: WeakKeyDictionary[Vocabulary, ConceptLexicon] = WeakKeyDictionary()


def fit(task: Task) -> Supplementary:
    vocabulary, corpus = task.vocabulary, TokenizedCorpus.of(task)
    table = vocabulary.supplementary
    with task.progress.task("Learning supplementary concepts"):
        if vocabulary not in _LEXICONS:
            _LEXICONS[vocabulary] = ConceptLexicon.of(vocabulary)
        lexicon = _LEXICONS[vocabulary]
        labelled = corpus.where(lambda citation: citation.supplementary is not None)
        given = _given(labelled, table)
        statistics = ConceptStatistics.count(
            lexicon.index,
            table.mapping(vocabulary.numbers, len(vocabulary)),
            ((shard.tokens, given[_rows(labelled, shard.places)]) for shard in labelled.shards()),
            ((shard.tokens, shard.labels) for shard in corpus.only(~labelled.chosen).shards()),
            corpus.unlabelled(),
        )
        model = Supplementary(vocabulary, lexicon, statistics, ConceptScorer.default())
        if statistics.given >= _FEWEST_TO_FIT:
            model = replace(model, scorer=_scorer(model, labelled, given))
        return model


def _given(citations: Iterable[Citation], table: Concepts) -> csr_array:
    """Records by concepts. One that the table lacks is left out."""
    found = ((table.resolve(own.ui or own.name) for own in c.supplementary or ()) for c in citations)
    return from_rows(((number for number in row if number is not None) for row in found), len(table))


def _rows(corpus: TokenizedCorpus, places: Array) -> Array:
    """The rows among the chosen records of some places in the whole corpus."""
    return np.searchsorted(np.flatnonzero(corpus.chosen), places)


def _scorer(model: Supplementary, labelled: TokenizedCorpus, given: csr_array) -> ConceptScorer:
    sizes = np.bincount(labelled.sources, labelled.chosen)
    examples, targets, weights = [], [], []
    for shard in labelled.heaviest(_MOST_RECORDS).shards():
        own = given[_rows(labelled, shard.places)]
        share = shard.weights * np.minimum(1, _SOURCE_SIZE / sizes[labelled.sources[shard.places]])
        years = labelled.years[shard.places]
        # Few such records lack an abstract, so each is also shown as its title alone.
        for tokens, weight in ((shard.tokens, share), (_titles(shard.tokens), share * _TITLE_WEIGHT)):
            if len(pairs := Pairs.find(tokens, model.lexicon, model.ignored)):
                examples.append((pairs, features(pairs, years, model.lexicon, model.statistics, own)))
                targets.append(holds(own, pairs.rows, pairs.concepts))
                weights.append(weight[pairs.rows])
    right, weight = np.concatenate(targets), np.concatenate(weights)
    if (~right).sum() < _FEWEST_TO_FIT:
        return model.scorer
    names = list(examples[0][1])
    inputs = np.concatenate([stacked(found, names) for _, found in examples])
    first = ConceptScorer(names, [_linear(inputs, right, weight)])
    _, kept, seen = zip(*(first.network_inputs(*example) for example in examples), strict=True)
    right, weight = (np.concatenate(list(map(np.take, parts, kept))) for parts in (targets, weights))
    return ConceptScorer(names, [*first.layers, *_network(np.concatenate(seen), right, weight)])


def _titles(tokens: Tokens) -> Tokens:
    """With only the break that ends it left of each abstract."""
    kept = tokens.in_title.copy()
    kept[tokens.bounds[2::2] - 1] = True
    return Tokens(tokens.table[kept], np.append(0, np.cumsum(kept))[tokens.bounds])


def _standardised(inputs: Array) -> tuple[Array, Array, Array]:
    mean, scale = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
    return ((inputs - mean) / scale).astype(np.float32), mean, scale


def _for_raw_inputs(weights: Array, biases: Array, mean: Array, scale: Array) -> Layer:
    return Layer.of(weights / scale[:, None], biases - (mean / scale) @ weights)


def _linear(inputs: Array, right: Array, weight: Array) -> Layer:
    with needs_extra("train"):
        from sklearn.linear_model import LogisticRegression

    standard, mean, scale = _standardised(inputs)
    fitted = LogisticRegression(C=0.3, max_iter=500).fit(standard, right, sample_weight=weight)
    return _for_raw_inputs(fitted.coef_.T, fitted.intercept_, mean, scale)


def _network(inputs: Array, right: Array, weight: Array) -> list[Layer]:
    """The mean of several networks' logits, as one wider network."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    standard, mean, scale = _standardised(inputs)
    batch = int(np.clip(len(right) // 80, 8, 256))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = [
            MLPClassifier((_HIDDEN,), alpha=0.1, batch_size=batch, max_iter=_EPOCHS, random_state=seed).fit(
                standard, right, sample_weight=weight
            )
            for seed in range(_NETWORKS)
        ]
    hidden = np.hstack([one.coefs_[0] for one in fitted]), np.hstack([one.intercepts_[0] for one in fitted])
    output = (
        np.vstack([one.coefs_[1] for one in fitted]),
        np.sum([one.intercepts_[1] for one in fitted], axis=0),
    )
    return [_for_raw_inputs(*hidden, mean, scale), Layer.of(output[0] / _NETWORKS, output[1] / _NETWORKS)]
