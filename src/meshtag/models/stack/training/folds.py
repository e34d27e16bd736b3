"""Which records the reranker learns from, and which the members must then not have seen."""

from dataclasses import dataclass

import numpy as np

from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.stack.options import StackOptions

_WHOLE_SOURCE = 0.15  # a source up to this share of the corpus is held out whole
_NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Fold:
    training: TokenizedCorpus  # for the base models
    held_out: TokenizedCorpus  # for the meta-model


def folds(corpus: TokenizedCorpus, options: StackOptions) -> list[Fold]:
    """Records like the validation set's are held out at random. Small sources of another kind are held out
    whole, or the reranker would rely on the members on topics that they have never seen. A corpus so
    large that the reranker's records will not be missed has one fold, whose members are the final ones.
    """
    held_out = corpus.varied(options.reranker_records).chosen
    if options.reranker_records <= _NEGLIGIBLE * corpus.in_domain.sum():
        return [Fold(corpus.only(~held_out), corpus.only(held_out))]
    rng = np.random.default_rng(options.seed)
    sizes = np.bincount(corpus.sources)
    whole = ~corpus.in_domain & (sizes[corpus.sources] <= _WHOLE_SOURCE * len(corpus))
    source_fold = np.argsort(np.argsort(-sizes, kind="stable")) % options.folds
    fold = np.where(whole, source_fold[corpus.sources], rng.permutation(len(whole)) % options.folds)
    return [
        Fold(corpus.only((fold != number) | ~(held_out | whole)), corpus.only((fold == number) & held_out))
        for number in range(options.folds)
        if ((fold == number) & held_out).any()
    ]
