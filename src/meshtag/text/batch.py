"""The citations that a model scores in one call."""

from collections.abc import Sequence

from meshtag.citation import Citation


class Batch:
    """Titles and abstracts, and nothing else of the records. Models share what is derived from them."""

    def __init__(self, citations: Sequence[Citation]) -> None:
        self.titles = [citation.title for citation in citations]
        self.abstracts = [citation.abstract for citation in citations]

    def __len__(self) -> int:
        return len(self.titles)
