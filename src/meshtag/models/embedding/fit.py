"""Learning the embedding by sampled softmax.

A text is the TF-IDF-weighted sum of its words' vectors. So is a descriptor, of the words of its terms and
definition, plus vectors of its own and of its ancestors. Besides indexed citations, each definition serves
as a text with that descriptor and its parents as headings, and the names of some of the headings of a
heading set serve as a text with all of them.
"""

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array, hstack, vstack
from sklearn.utils.extmath import randomized_svd

from meshtag.arrays import Array
from meshtag.mesh import Vocabulary
from meshtag.models.base import Task
from meshtag.models.common.descent import descend, linear_decay
from meshtag.models.common.descriptions import definitions, names
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.embedding.options import SHARPNESS, EmbeddingOptions
from meshtag.text.features import Counts, DocumentFrequencies, FeatureSpace, unit_rows
from meshtag.text.tokens import Tokens

_BATCH = 512
_LEAST_STEPS = 50
_RANDOM_NEGATIVES = 1024
_TEXT_DROPOUT, _DESCRIPTOR_DROPOUT = 0.3, 0.2
_OWN_SHARE, _ANCESTORS_SHARE = 0.25, 0.3  # of a descriptor's vector, where its words have 1
_DEFINITION_WEIGHT, _HEADING_SET_WEIGHT = 0.3, 0.25  # as records
_NAMED_SHARE = 0.5  # of a heading set
_POPULARITY = 0.4  # a descriptor's bias is this times the logarithm of its count


def fit(task: Task, options: EmbeddingOptions) -> tuple[FeatureSpace, Array, Array, Array]:
    """The features, their vectors, and the descriptors' vectors and biases."""
    corpus, vocabulary = TokenizedCorpus.of(task).heaviest(options.records), task.vocabulary
    defined = Counts.of(Tokens.of_records(names(vocabulary), definitions(vocabulary)))
    termed = Counts.of(Tokens.of_records(names(vocabulary), _entry_terms(vocabulary)))
    unlabelled = [Counts.of(tokens) for _, tokens in zip(range(32), corpus.unlabelled(), strict=False)]
    own = (Counts.of(shard.tokens) for shard in corpus.shards())
    frequencies = DocumentFrequencies(
        part for parts in (own, [defined, termed], unlabelled) for part in parts
    )
    space = frequencies.space(options.features, min_stem=2, min_pair=16)

    size, tree = len(vocabulary), vocabulary.tree
    identity = eye_array(size, dtype=np.float32, format="csr")
    citations, definition = corpus.vectors(space), space.vectors(defined)
    words = unit_rows(definition + space.vectors(termed))
    family = _OWN_SHARE * identity + _ANCESTORS_SHARE * unit_rows(tree.ancestors + identity)
    descriptors = hstack([words, family], format="csr")
    rng = np.random.default_rng(options.seed)
    sets = corpus.heading_sets()[: options.records]
    named = sets.multiply(~vocabulary.is_check_tag).tocsr()
    named.data *= rng.random(named.nnz) < _NAMED_SHARE
    of_sets = unit_rows(named @ space.vectors(Counts.of(Tokens.of_terms(names(vocabulary)))), 1e-3)
    texts = vstack([citations, definition, of_sets], format="csr")
    texts.resize((texts.shape[0], descriptors.shape[1]))
    labels = vstack([corpus.labels(), 2 * identity + tree.parents, sets], format="csr")
    others = np.repeat(np.array([_DEFINITION_WEIGHT, _HEADING_SET_WEIGHT], np.float32), [size, sets.shape[0]])
    weights = np.append(corpus.weights[corpus.chosen], others)
    popularity = weights @ labels

    table = np.zeros((descriptors.shape[1], options.dimensions), np.float32)
    sample = vstack([citations[:50_000], words, *map(space.vectors, unlabelled)], format="csr")
    table[: len(space)] = _latent_words(sample, options.dimensions, rng)
    torch.set_num_threads(1)
    optimiser = _SampledSoftmax(table, texts, descriptors, labels, popularity, rng)
    # A text is drawn with a probability that follows its weight: once an epoch at half the greatest weight.
    passes = [np.flatnonzero(rng.random(len(weights)) < weights) for _ in range(2 * options.epochs)]
    order = np.concatenate([rng.permutation(rows) for rows in passes])
    batches = np.array_split(order, max(min(len(order), _LEAST_STEPS), len(order) // _BATCH))
    schedule = linear_decay(options.learning_rate, len(batches))
    descend(optimiser.update, batches, schedule, task.progress, "Embedding", range(len(batches)))
    biases = np.where(vocabulary.is_subject, _POPULARITY * np.log(popularity), -100)
    return space, table[: len(space)], descriptors @ table, biases


def _entry_terms(vocabulary: Vocabulary) -> list[str]:
    extras = vocabulary.extras
    return [
        "; ".join(d.entry_terms + (extras[d.ui].more_terms + extras[d.ui].synonyms if d.ui in extras else ()))
        for d in vocabulary
    ]


def _latent_words(texts: csr_array, dimensions: int, rng: np.random.Generator) -> Array:
    """A start from latent semantic analysis, so that a word seen only in unlabelled text has a place too."""
    rank = min(dimensions + 1, *texts.shape)
    words = randomized_svd(texts, rank, n_iter=2, random_state=int(rng.integers(1 << 31)))[2][1:].T
    words /= np.maximum(np.linalg.norm(words, axis=1, keepdims=True), 1e-9)
    start = rng.normal(0, 0.3 / np.sqrt(dimensions), (len(words), dimensions))
    start[:, : rank - 1] += words
    return start


class _SampledSoftmax:
    """Row-wise Adagrad on one table. Sparse products stay in scipy, where they are fastest."""

    def __init__(
        self,
        table: Array,
        texts: csr_array,
        descriptors: csr_array,
        labels: csr_array,
        popularity: Array,
        rng: np.random.Generator,
    ) -> None:
        self.table, self.texts, self.descriptors, self.labels, self.rng = (
            table,
            texts,
            descriptors,
            labels,
            rng,
        )
        self.squares = np.full(len(table), 1e-3, np.float32)
        # A batch is scored against its own headings and some at random. The offsets undo that choice.
        drawn = 1 - np.exp(-popularity / popularity.max() * _BATCH / 2 - _RANDOM_NEGATIVES / len(popularity))
        self.offsets = (_POPULARITY * np.log(popularity) - np.log(drawn)).astype(np.float32)

    def update(self, rows: Array, rate: float) -> None:
        labels = self.labels[rows]
        chosen = np.zeros(labels.shape[1], bool)
        chosen[labels.indices] = chosen[self.rng.integers(len(chosen), size=_RANDOM_NEGATIVES)] = True
        columns = np.flatnonzero(chosen)
        inputs = vstack([self.texts[rows], self.descriptors[columns]], format="csr")
        cut = inputs.indptr[len(rows)]
        inputs.data[:cut] *= self.rng.random(cut) > _TEXT_DROPOUT
        inputs.data[cut:] *= self.rng.random(inputs.nnz - cut) > _DESCRIPTOR_DROPOUT
        inputs.eliminate_zeros()

        vectors = torch.from_numpy(inputs @ self.table).requires_grad_()
        unit = torch.nn.functional.normalize(vectors, eps=1e-3)
        logits = torch.addmm(
            torch.from_numpy(self.offsets[columns]), unit[: len(rows)] * SHARPNESS, unit[len(rows) :].T
        )
        targets = labels[:, columns].tocoo()
        with torch.no_grad():  # the gradient of the softmax's loss, summed over each text's headings
            errors = logits.softmax(dim=1).mul_(torch.from_numpy(labels.sum(axis=1)[:, None]))
            errors.numpy()[targets.row, targets.col] -= targets.data
        logits.backward(errors)  # type: ignore[no-untyped-call]

        by_feature = inputs.T.tocsr()
        touched = np.flatnonzero(np.diff(by_feature.indptr))
        assert vectors.grad is not None
        gradient = by_feature[touched] @ vectors.grad.numpy()
        self.squares[touched] += np.einsum("nd,nd->n", gradient, gradient)
        gradient *= (rate / np.sqrt(self.squares[touched]))[:, None]
        self.table[touched] -= gradient
