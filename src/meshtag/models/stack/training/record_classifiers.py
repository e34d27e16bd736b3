"""Fitting the qualifier, publication type and period models."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_array, eye_array

from meshtag.arrays import Array, from_rows
from meshtag.citation import Citation
from meshtag.mesh import Vocabulary
from meshtag.models.base import Task
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.linear import Classifiers, LinearOptions
from meshtag.models.linear.fit import fit_classifiers
from meshtag.models.stack.record_classifiers import (
    FORBIDDEN,
    ODDS_STEPS,
    PERIODS,
    PublicationTypeModel,
    QualifierModel,
    RecordClassifiers,
    periods_of,
    qualifiers_of,
    types_of,
)

_RECORDS = 200_000
_LEAST_TYPE_RECORDS = 10
_TYPES_SINCE = 2006


def fit_record_classifiers(
    task: Task,
    corpus: TokenizedCorpus,
    seed: int,
    of_contexts: Classifiers | None,
    types: list[str] | None = None,
) -> RecordClassifiers:
    """`types` names the publication types to learn; by default, those with enough records."""
    corpus = corpus.heaviest(_RECORDS)
    space = corpus.frequencies().space(60_000, min_stem=3, min_pair=5)
    recent = _recent(corpus)
    if types is None:
        counts = Counter(name for citation in corpus.only(recent) for name in types_of(citation) or ())
        types = sorted(name for name, count in counts.items() if count >= _LEAST_TYPE_RECORDS)

    def fit(
        names: list[str], of: Callable[[Citation], set[str] | None], among: Array, size: int, what: str
    ) -> Classifiers:
        known = corpus.only(among).where(lambda citation: of(citation) is not None)
        if not (names and len(known)):
            return Classifiers.never(len(space), len(names))
        numbers = {name: number for number, name in enumerate(names)}

        def labels(part: Iterable[Citation]) -> csr_array:
            return from_rows(([numbers[n] for n in of(c) or () if n in numbers] for c in part), len(names))

        options = LinearOptions(cost=0.7, weights=size, seed=seed)
        return fit_classifiers(task, known, space, labels, options, what, favour_rare=False)

    qualifiers = task.vocabulary.qualifiers
    return RecordClassifiers(
        space,
        QualifierModel(
            qualifiers,
            fit(qualifiers, qualifiers_of, corpus.chosen, 200_000, "Qualifier classifiers"),
            _odds(corpus, task.vocabulary),
            of_contexts,
        ),
        PublicationTypeModel(types, fit(types, types_of, recent, 60_000, "Publication type classifiers")),
        fit(list(PERIODS), periods_of, corpus.chosen, 60_000, "Period classifiers"),
    )


def _recent(corpus: TokenizedCorpus) -> Array:
    """The records to learn types from. NLM used to add Clinical Trial to every narrower type of trial."""
    recent: Array = corpus.indexing_years >= _TYPES_SINCE
    return recent if (recent & corpus.chosen).sum() >= len(corpus) / 10 else corpus.chosen


def _odds(corpus: TokenizedCorpus, vocabulary: Vocabulary) -> Array:
    """A heading's own rates, drawn towards those of its family, and they towards those of all headings."""
    allowed, columns = (
        vocabulary.allowed_qualifiers,
        {name: n for n, name in enumerate(vocabulary.qualifiers)},
    )
    taken, uses = np.zeros(allowed.shape), np.zeros((len(allowed), 1))
    for citation, weight in zip(corpus, corpus.weights[corpus.chosen].tolist(), strict=True):
        for heading in citation.headings:
            if heading.qualifiers is not None:
                number = vocabulary.numbers[heading.ui]
                uses[number, 0] += weight
                for qualifier in heading.qualifiers:
                    if qualifier.name in columns:
                        taken[number, columns[qualifier.name]] += weight
    # No heading counts for more than a few uses in its family's rates.
    damping = 1 / np.maximum(uses / 10, 1)
    hits, trials = taken * allowed * damping, uses * allowed * damping
    rate = (hits.sum(axis=0) + 0.01) / (trials.sum(axis=0) + 1)
    tree = vocabulary.tree
    subtree = tree.ancestors.T + eye_array(len(allowed))
    for family in (tree.parents @ tree.parents, tree.parents):
        rate = (family @ (subtree @ hits) + 10 * rate) / (family @ (subtree @ trials) + 10)
    rate = np.clip((taken + 4 * rate) / (uses + 4), 1e-3, 0.99)
    return np.where(allowed, np.round(np.log(rate / (1 - rate)) * ODDS_STEPS), FORBIDDEN).astype(np.int8)
