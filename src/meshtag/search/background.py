"""What a search needs to know of the literature at large: how common words and headings are.

The file also holds drug classes, former names and further entry terms, which a model's vocabulary lacks.
`scripts/search_background.py` makes it.
"""

import gzip
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from pathlib import Path

import msgspec

from meshtag.search.text_index import Words, beginning_with
from meshtag.text.words import STOP_WORDS, american, singular

FILE = Path(__file__).parent.parent / "data" / "search.json.gz"
FORMAT_VERSION = 1
LEAST_PAIR = 5  # rarer pairs of words are not stored


class BackgroundTables(msgspec.Struct, kw_only=True):
    """A count is the number of records that have the thing."""

    format_version: int = FORMAT_VERSION
    texts: int
    words: list[str]  # sorted
    word_counts: list[int]  # 0 for a word that was met only outside the broad sample
    respelt: dict[str, list[str]]  # for each American form, the words that differ from it
    pairs: dict[str, int]  # two adjacent words in their `plain` forms, with a space between
    indexed: int
    headings: dict[str, int]  # by UI
    drug_classes: dict[str, list[str]]  # the UIs of each pharmacological action's members
    substances: dict[str, str]  # the names of the members that are supplementary concepts
    former_names: dict[str, str]  # the UI that a heading of this name had
    entry_terms: dict[str, list[str]]  # by UI


def plain(word: str) -> str:
    """One form for a word's singular, plural, British and American spellings."""
    return american(singular(word))


def loose_key(term: str) -> str:
    """The same for a term in any letter case, with or without hyphens and a final s."""
    return term.lower().replace("-", " ").removesuffix("s")


class Background:
    def __init__(self, tables: BackgroundTables) -> None:
        self.tables = tables
        self.count = lru_cache(1 << 15)(self._count)
        self.share = lru_cache(1 << 15)(self._share)

    def _count(self, pattern: str) -> int:
        """The records that have a word, or for `stem*` the sum over its words."""
        return sum(self.completions(pattern).values())

    def completions(self, pattern: str) -> dict[str, int]:
        """The known words that fit, with their counts."""
        tables = self.tables
        places = beginning_with(tables.words, pattern.removesuffix("*"))
        if not pattern.endswith("*"):
            places = places[: bool(places) and tables.words[places[0]] == pattern]
        return {tables.words[place]: tables.word_counts[place] for place in places}

    def _share(self, phrase: Words) -> float:
        """About what share of all records has a phrase: that of its rarest word or pair, or less."""
        counts = [float(self.count(word)) for word in phrase if word not in STOP_WORDS]
        known = [self._pair(*pair) for pair in pairwise(phrase) if not STOP_WORDS.intersection(pair)]
        least = min(counts + known, default=self.tables.texts)
        unmeasured = len(phrase) - (2 if known else 1)
        return (least * 0.5**unmeasured + 0.5) / self.tables.texts

    def _pair(self, first: str, second: str) -> float:
        ends = {plain(word) for word in self.completions(second)}
        return sum(self.tables.pairs.get(f"{plain(first)} {end}", 0) for end in ends) or LEAST_PAIR / 3

    def spellings(self, word: str) -> list[str]:
        """A word, then its known British or American spellings."""
        if len(word) < 5:
            return [word]
        usual = american(word)
        others = self.tables.respelt.get(usual, [])
        return list(dict.fromkeys([word, *others, *self.completions(usual)]))

    @cached_property
    def owners(self) -> dict[str, str]:
        """The UI for the `loose_key` of each further entry term."""
        return {loose_key(term): ui for ui, terms in self.tables.entry_terms.items() for term in terms}

    @cached_property
    def classes_of(self) -> dict[str, list[str]]:
        """Each drug's pharmacological actions."""
        found = defaultdict(list)
        for action, members in self.tables.drug_classes.items():
            for member in members:
                found[member].append(action)
        return dict(found)


@cache
def bundled_background() -> Background:
    return Background(msgspec.json.decode(gzip.decompress(FILE.read_bytes()), type=BackgroundTables))
