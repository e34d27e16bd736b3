"""Which records the reranker learns from, and which the members must then not have seen."""

from dataclasses import dataclass

import numpy as np

from meshtag.models.prepared import Prepared
from meshtag.models.stack.options import StackOptions

_WHOLE_SOURCE = 0.15  # a source up to this share of the corpus is held out whole
_NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Fold:
    taught: Prepared  # for the members
    heard: Prepared  # for the reranker


def folds(corpus: Prepared, options: StackOptions) -> list[Fold]:
    """Records like the validation set's are held out at random. Small sources of another kind are held out
    whole, or the reranker would trust the members on topics that they have never met. A corpus so
    large that the reranker's records will not be missed has one fold, whose members are the final ones.
    """
    heard = corpus.varied(options.reranker_records).chosen
    if options.reranker_records <= _NEGLIGIBLE * corpus.typical.sum():
        return [Fold(corpus.only(~heard), corpus.only(heard))]
    rng = np.random.default_rng(options.seed)
    sizes = np.bincount(corpus.sources)
    whole = ~corpus.typical & (sizes[corpus.sources] <= _WHOLE_SOURCE * len(corpus))
    source_fold = np.argsort(np.argsort(-sizes, kind="stable")) % options.folds
    fold = np.where(whole, source_fold[corpus.sources], rng.permutation(len(whole)) % options.folds)
    return [
        Fold(corpus.only((fold != number) | ~(heard | whole)), corpus.only((fold == number) & heard))
        for number in range(options.folds)
        if ((fold == number) & heard).any()
    ]
