"""Fitting classifiers that give qualifiers from the words around a heading's mentions."""

import numpy as np
from scipy.sparse import vstack

from meshtag.arrays import batched, from_rows
from meshtag.models.base import Model, Task
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.linear import Classifiers, LinearOptions
from meshtag.models.linear.fit import fit_matrix
from meshtag.models.stack.mention_contexts import MentionContexts
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.record_classifiers import qualifiers_of
from meshtag.text import Batch

_RECORDS = 100_000


def fit_context_classifiers(
    task: Task, corpus: TokenizedCorpus, matcher: Model, priors: LabelPriors, seed: int
) -> Classifiers | None:
    """`matcher` finds the mentions. None if no mentioned heading has a qualifier."""
    vocabulary = task.vocabulary
    columns = {name: column for column, name in enumerate(vocabulary.qualifiers)}
    known = corpus.heaviest(_RECORDS).where(lambda citation: qualifiers_of(citation) is not None)
    records = zip(known, known.weights[known.chosen].tolist(), strict=True)
    vectors, targets, weights = [], [], []
    for group in batched(task.progress.track(records, "Contexts of mentions", len(known)), 512):
        batch = Batch([citation for citation, _ in group])
        headings = [
            (row, heading) for row, (citation, _) in enumerate(group) for heading in citation.headings
        ]
        rows, labels = np.array([(row, vocabulary.numbers[heading.ui]) for row, heading in headings]).T
        contexts = MentionContexts.of(batch.tokens, matcher.predict(batch, 1).mentions)
        own = contexts.vectors(rows, labels, priors.branches[labels])
        used = np.flatnonzero((np.diff(own.indptr) > 0) & vocabulary.allowed_qualifiers[labels].any(axis=1))
        vectors.append(own[used])
        targets += [
            [columns[q.name] for q in headings[n][1].qualifiers or () if q.name in columns] for n in used
        ]
        weights += [group[row][1] for row in rows[used]]
    if not any(targets):
        return None
    options = LinearOptions(cost=0.4, weights=250_000, seed=seed)
    return fit_matrix(
        task, vstack(vectors, format="csr"), from_rows(targets, len(columns)), np.array(weights), options
    )
