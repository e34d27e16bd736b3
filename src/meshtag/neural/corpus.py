"""A task made ready for a network: its headings, words, encoded records and first word vectors."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from meshtag.arrays import Array, batched
from meshtag.citation import Citation
from meshtag.corpus.labelled import label_matrix
from meshtag.errors import UsageError
from meshtag.models.ariadne import Space, SpaceOptions
from meshtag.models.base import Task
from meshtag.neural.lexicon import PADDING, Lexicon, field_count
from meshtag.neural.options import NetworkOptions
from meshtag.neural.records import Records

SPACE_DIMENSIONS = 256
WORD_NORM = 4.0  # long enough that attention by plain dot products can single out a word


class Corpus:
    """A record's labels are numbered: the headings, the qualifiers, and one for "qualifiers are known"."""

    def __init__(self, task: Task, options: NetworkOptions) -> None:
        self.task, self.options = task, options
        counts = np.zeros(len(task.vocabulary), np.int64)
        for citations in batched(task.corpus, 2048):
            counts += np.bincount(label_matrix(citations, task.vocabulary).indices, minlength=len(counts))
        self.descriptors = np.flatnonzero(counts >= options.min_records)  # each heading's number in MeSH
        if not len(self.descriptors):
            raise UsageError(
                f"no heading has {options.min_records} training records; "
                f"set min_records={counts.max()} or less"
            )
        self.counts = counts[self.descriptors]
        self.headings = len(self.descriptors)
        self.width = self.headings + len(task.vocabulary.qualifiers) + 1
        self.names = [task.vocabulary.names[number] for number in self.descriptors]

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.learn(self.task.progress.track(self.task.corpus, "words"), self.names, self.options)

    @cached_property
    def train(self) -> Records:
        return self._records("train", self.task.corpus)

    @cached_property
    def valid(self) -> Records:
        return self._records("valid", self.task.valid)

    @cached_property
    def space(self) -> Space:
        dimensions = max(self.options.dimensions, SPACE_DIMENSIONS)
        memory_gb = max(self.options.memory_gb or 0, SpaceOptions.memory_gb)
        return Space.learn(self.task, SpaceOptions(dimensions=dimensions, memory_gb=memory_gb))

    def frequencies(self, outputs: csr_array) -> Array:
        """The number of training records that turn each output on. `outputs` is labels x outputs."""
        counts = np.zeros(outputs.shape[1], np.int64)
        for labels in self.train.label_blocks():
            counts += np.bincount((labels @ outputs).indices, minlength=len(counts))
        return counts

    def prior_logits(self, frequencies: Array) -> Tensor:
        """The biases with which outputs start, so that no epoch is spent on learning how rare they are."""
        return torch.tensor((frequencies + 0.5) / (len(self.train) + 1)).logit().float()

    def word_vectors(self) -> Tensor:
        """Ariadne's vectors, on their principal axes if fewer dimensions are wanted; else random ones."""
        vectors = torch.randn(len(self.lexicon), self.options.dimensions)
        if self.options.word_vectors == "ariadne":
            learned = torch.from_numpy(self.space.vectors_of(self.lexicon.words))
            if learned.shape[1] > vectors.shape[1]:
                learned = (
                    learned @ torch.linalg.eigh(learned.T @ learned).eigenvectors[:, -vectors.shape[1] :]
                )
            vectors = torch.where(learned.any(dim=1, keepdim=True), learned, vectors)
        vectors[PADDING] = 0
        return torch.nn.functional.normalize(vectors) * WORD_NORM

    def _records(self, name: str, citations: Iterable[Citation]) -> Records:
        encoded = self._encode(self.task.progress.track(citations, f"encoding {name}"))
        return Records.write(self.task.workspace / name, encoded, field_count(self.options), self.width)

    def _encode(self, citations: Iterable[Citation]) -> Iterator[list[list[int]]]:
        vocabulary = self.task.vocabulary
        headings = {vocabulary.uis[descriptor]: n for n, descriptor in enumerate(self.descriptors)}
        qualifiers = {name: self.headings + n for n, name in enumerate(vocabulary.qualifiers)}
        for citation in citations:
            labels = {headings.get(heading.ui) for heading in citation.headings}
            for heading in citation.headings:
                if heading.qualifiers is not None:
                    labels.add(self.width - 1)
                    labels.update(qualifiers.get(qualifier.name) for qualifier in heading.qualifiers)
            known = sorted(label for label in labels if label is not None)
            yield [*self.lexicon.encode(citation.title, citation.abstract), known]
