"""From text to padded word numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from meshtag.arrays import Array
from meshtag.citation import Citation
from meshtag.neural.options import NetworkOptions
from meshtag.text.words import STOP_WORDS, words

PADDING, UNKNOWN = 0, 1
RESERVED = ["<padding>", "<unknown>"]


class Text(NamedTuple):
    """One field of a batch. An empty text counts as a single padding word."""

    words: Tensor  # records x longest
    lengths: Tensor  # records

    @classmethod
    def of(cls, rows: Sequence[Sequence[int] | Array]) -> Self:
        lengths = [max(len(row), 1) for row in rows]
        padded = np.full((len(rows), max(lengths)), PADDING, np.int64)
        for target, row in zip(padded, rows, strict=True):
            target[: len(row)] = row
        return cls(torch.from_numpy(padded), torch.tensor(lengths))

    @property
    def mask(self) -> Tensor:
        """Records x longest: True within each record's length."""
        return torch.arange(self.words.shape[1], device=self.words.device) < self.lengths[:, None]

    def to(self, device: torch.device) -> "Text":
        return Text(self.words.to(device, non_blocking=True), self.lengths.to(device, non_blocking=True))


def field_count(options: NetworkOptions) -> int:
    return 2 if options.fields == "separate" else 1


def _tokens(text: str, options: NetworkOptions) -> list[str]:
    return words(text) if options.stop_words else [word for word in words(text) if word not in STOP_WORDS]


def _fields(title: str, abstract: str, options: NetworkOptions) -> list[list[str]]:
    texts = {
        "separate": [title, abstract],
        "joined": [f"{title} {abstract}"],
        "title": [title],
        "abstract": [abstract],
    }
    return [_tokens(text, options)[: options.max_words] for text in texts[options.fields]]


class Lexicon:
    """The words that a network has vectors for, by number."""

    def __init__(self, listed: list[str], options: NetworkOptions) -> None:
        self.words = listed
        self._numbers = {word: number for number, word in enumerate(listed)}
        self._options = options

    @classmethod
    def learn(cls, corpus: Iterable[Citation], names: Iterable[str], options: NetworkOptions) -> Self:
        """The commonest words of the corpus, and besides them every word of `names`."""
        counts: Counter[str] = Counter()
        for citation in corpus:
            for field in _fields(citation.title, citation.abstract, options):
                counts.update(field)
        common = [word for word, _ in counts.most_common(options.vocabulary_size)]
        named = [word for name in names for word in _tokens(name, options)]
        return cls(list(dict.fromkeys([*RESERVED, *common, *named])), options)

    def __len__(self) -> int:
        return len(self.words)

    def encode(self, title: str, abstract: str) -> list[list[int]]:
        """The word numbers of each field."""
        return [self._look_up(field) for field in _fields(title, abstract, self._options)]

    def encode_name(self, name: str) -> list[int]:
        return self._look_up(_tokens(name, self._options)) or [UNKNOWN]

    def _look_up(self, tokens: list[str]) -> list[int]:
        return [self._numbers.get(token, UNKNOWN) for token in tokens]
