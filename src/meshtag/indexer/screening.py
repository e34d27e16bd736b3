"""Saying when a record's headings are not to be trusted. The text alone decides, whatever the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array, row_of_entries
from meshtag.citation import Citation
from meshtag.text import Batch
from meshtag.text.language import Span, foreign_spans
from meshtag.text.lexicon import WEIGHT_SCALE, bundled_word_weights
from meshtag.text.tokens import BREAK, CONTINUED, NUMBER, STOP, Tokens

WARNINGS = ("not-english", "out-of-scope", "too-short")

_FEWEST_WORDS = 3
_LEAST_ENGLISH = 0.2  # of a title or abstract; one with translations into three languages has that much
# The ratio of a text's weight for biomedicine to that for other fields, below which it is out of scope.
_LEAST_RATIO_OF_TITLE, _LEAST_RATIO = 1.3, 0.9
_SHORT_TITLE, _LONGEST_TITLE = 12, 20  # words


@dataclass(frozen=True)
class Screening:
    """A batch's warnings. `english` is the batch with spaces for its foreign parts, so offsets still hold."""

    english: Batch
    not_english: Array
    out_of_scope: Array
    too_short: Array
    no_english: Array

    @classmethod
    def of(cls, citations: Sequence[Citation], batch: Batch) -> Self:
        """`batch` must be that of `citations`."""
        fields = [field for citation in citations for field in (citation.title, citation.abstract)]
        words = _Words(batch.tokens)
        foreign = foreign_spans(fields, batch.tokens, words.is_unknown)
        is_lost = np.zeros(len(fields), bool)
        for number, spans in foreign.items():
            whole, fields[number] = fields[number], _blanked(fields[number], spans)
            is_lost[number] = _length(fields[number]) < _LEAST_ENGLISH * _length(whole)
        if foreign:
            rows = {number // 2 for number in foreign}
            batch = batch.with_citations(
                {row: Citation(title=fields[2 * row], abstract=fields[2 * row + 1]) for row in rows}
            )
            words = _Words(batch.tokens)
        not_english, counts = is_lost[::2] | is_lost[1::2], words.counts()
        least = np.where(counts > _LONGEST_TITLE, _LEAST_RATIO, _LEAST_RATIO_OF_TITLE)
        out_of_scope = (counts > 1) & (words.ratios() < least)
        # In so few words, one lay word (runners, bakers) would outweigh the disease.
        for record in np.flatnonzero(out_of_scope & (counts <= _SHORT_TITLE)).tolist():
            out_of_scope[record] = not words.has_clinical_term(record)
        return cls(
            english=batch,
            not_english=not_english,
            out_of_scope=out_of_scope,
            too_short=(counts < _FEWEST_WORDS) & ~not_english,
            no_english=(counts == 0) & not_english,
        )

    def warnings(self) -> list[list[str]]:
        raised = zip(
            self.not_english.tolist(), self.out_of_scope.tolist(), self.too_short.tolist(), strict=True
        )
        return [[name for name, flag in zip(WARNINGS, flags, strict=True) if flag] for flags in raised]

    def allowed(self, scores: csr_array, is_check_tag: Array) -> csr_array:
        """`scores` without the check tags of texts out of scope, and with nothing for wholly foreign ones."""
        if not (self.out_of_scope.any() or self.no_english.any()):
            return scores
        rows = row_of_entries(scores)
        kept = ~(self.no_english[rows] | self.out_of_scope[rows] & is_check_tag[scores.indices])
        indptr = np.append(0, np.cumsum(kept))[scores.indptr]
        return csr_array((scores.data[kept], scores.indices[kept], indptr), scores.shape)


def _blanked(text: str, spans: list[Span]) -> str:
    parts, last = [], 0
    for start, end in spans:
        parts += [text[last:start], " " * (end - start)]
        last = end
    return "".join([*parts, text[last:]]).rstrip()


def _length(text: str) -> int:
    return len(text) - text.count(" ")


class _Words:
    """A batch's words other than stop words and numbers, as the lexicon knows them."""

    def __init__(self, tokens: Tokens) -> None:
        lexicon = bundled_word_weights()
        places = np.flatnonzero(tokens.flags & (STOP | NUMBER | BREAK | CONTINUED) == 0)
        entries, known = lexicon.find(tokens.word.take(places))
        self._tokens = tokens
        self._bounds = np.searchsorted(places, tokens.bounds[::2])
        self._weights = lexicon.weights.take(entries, axis=1) * known
        self.is_unknown = np.zeros(len(tokens.flags), bool)
        unknown = places[~known]
        self.is_unknown[unknown] = ~lexicon.is_borrowed(tokens.word[unknown], tokens.word[unknown + 1])

    def counts(self) -> Array:
        return np.diff(self._bounds)

    def has_clinical_term(self, record: int) -> bool:
        words = self._tokens.word[self._tokens.bounds[2 * record] : self._tokens.bounds[2 * record + 2]]
        return bool(bundled_word_weights().is_clinical(words[:-1], words[1:]).any())

    def ratios(self) -> Array:
        """Each record's weight for biomedicine over that for other fields; infinite if it has neither."""
        running = np.zeros((2, self._weights.shape[1] + 1), np.int64)
        np.cumsum(self._weights, axis=1, out=running[:, 1:])
        biomedical, other = np.diff(running[:, self._bounds]) / WEIGHT_SCALE
        return np.where(biomedical + other > 0, (biomedical + 1) / (other + 1), np.inf)
