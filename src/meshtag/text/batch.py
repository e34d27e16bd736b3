"""The citations that a model scores in one call."""

from collections.abc import Sequence

from meshtag.citation import Citation
from meshtag.text.features import Counts
from meshtag.text.tokens import Tokens, token_places


class Batch:
    """Titles and abstracts, and nothing else of the records. Models share what is derived from them."""

    def __init__(self, citations: Sequence[Citation], tokens: Tokens | None = None) -> None:
        self.titles = [citation.title for citation in citations]
        self.abstracts = [citation.abstract for citation in citations]
        # Not `cached_property`: before Python 3.12 its one lock makes all threads take turns.
        self._tokens = tokens
        self._counts: Counts | None = None
        self._places: dict[int, list[tuple[str, int, int]]] = {}

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None:
            self._tokens = Tokens.of_records(self.titles, self.abstracts)
        return self._tokens

    @property
    def counts(self) -> Counts:
        if self._counts is None:
            self._counts = Counts.of(self.tokens)
        return self._counts

    def quote(self, start: int, end: int) -> tuple[str, int, int, str]:
        """The field, offsets and text of the tokens from `start` up to `end`."""
        row = int(self.tokens.row[start])
        if row not in self._places:
            self._places[row] = token_places(self.titles[row], self.abstracts[row])
        places, first = self._places[row], int(self.tokens.bounds[2 * row])
        (field, left, _), (_, _, right) = places[start - first], places[end - 1 - first]
        return field, left, right, (self.titles if field == "title" else self.abstracts)[row][left:right]
