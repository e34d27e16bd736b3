"""The citations that a model scores in one call."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

from meshtag.arrays import Array
from meshtag.citation import Citation, Match
from meshtag.text.features import Counts
from meshtag.text.tokens import TEXT_VERSION, Tokens


class Batch:
    """Titles, abstracts, journals and years, and nothing else. Models share what is derived from them."""

    def __init__(self, citations: Sequence[Citation], text_version: int = TEXT_VERSION) -> None:
        self.text_version = text_version
        self.titles = [citation.title for citation in citations]
        self.abstracts = [citation.abstract for citation in citations]
        self.journals = [citation.journal for citation in citations]
        self.years = [citation.year for citation in citations]
        # Not `cached_property`: before Python 3.12 its one lock makes all threads take turns.
        self._tokens: Tokens | None = None
        self._counts: Counts | None = None

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None:
            self._tokens = Tokens.of_records(self.titles, self.abstracts, self.text_version)
        return self._tokens

    @property
    def counts(self) -> Counts:
        if self._counts is None:
            self._counts = Counts.of(self.tokens)
        return self._counts

    def with_citations(self, changed: Mapping[int, Citation]) -> Self:
        """With other titles and abstracts in these rows. Only those are tokenised again."""
        batch, own = copy(self), Batch(list(changed.values()), self.text_version)
        batch.titles, batch.abstracts = list(self.titles), list(self.abstracts)
        for row, citation in changed.items():
            batch.titles[row], batch.abstracts[row] = citation.title, citation.abstract
        batch._tokens, batch._counts = self.tokens.with_rows(list(changed), own.tokens), None
        return batch

    def matches(self, starts: Array, ends: Array) -> tuple[Match, ...]:
        """Spans of tokens, first to last, as places in the text. One that lies within another is left out."""
        matches: list[Match] = []
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            match = Match(*self.quote(start, end))
            if not matches or match.field != matches[-1].field or match.end > matches[-1].end:
                matches.append(match)
        return tuple(matches)

    def quote(self, start: int, end: int) -> tuple[str, int, int, str]:
        """The field, offsets and text of the tokens from `start` up to `end`."""
        tokens = self.tokens
        assert tokens.spans is not None
        row, left, right = int(tokens.row[start]), int(tokens.spans[0, start]), int(tokens.spans[1, end - 1])
        field, texts = ("title", self.titles) if tokens.in_title[start] else ("abstract", self.abstracts)
        return field, left, right, texts[row][left:right]
