"""The phrases and acronyms that seeds use far more than the literature at large."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from meshtag.search.background import Background, plain
from meshtag.search.free_text import is_searchable
from meshtag.search.seeds import Seed
from meshtag.search.text_index import Words, words_in
from meshtag.text.abbreviations import definitions
from meshtag.text.words import STOP_WORDS

_MOST_MINED = 120  # seeds; more would only confirm what these show
_LONGEST_TEXT = 6_000  # characters of a field
_MOST_ACRONYMS = 150
_LONGEST = 4  # words in a phrase
_ENRICHMENT = 12  # a phrase is this many times as common in the seeds as elsewhere
_CLAUSE_END = re.compile(r"[.,;:!?](?:\s|$)|[()\[\]=<>%]")
_LINKS = frozenset(["of", "in", "s", "and", "to"])  # the stop words that may stand inside a phrase

plain_word = lru_cache(1 << 16)(plain)


@dataclass(frozen=True)
class MinedPhrase:
    key: Words  # in plain forms
    forms: tuple[Words, ...]  # as the seeds write it, the commonest first
    seed_share: float
    title_share: float
    general_share: float


def sample(seeds: Sequence[Seed]) -> Sequence[Seed]:
    return seeds[:: -(-len(seeds) // _MOST_MINED)]


def key_of(words: Words) -> Words:
    return tuple(map(plain_word, words))


def phrases_in(text: str, longest: int = _LONGEST) -> Iterator[Words]:
    for words in map(words_in, _CLAUSE_END.split(text[:_LONGEST_TEXT])):
        for start, first in enumerate(words):
            if first in STOP_WORDS or first.isdigit():
                continue
            for end, last in enumerate(words[start : start + longest], start + 1):
                if last not in STOP_WORDS:
                    yield words[start:end]
                elif last not in _LINKS:
                    break


def mine_phrases(seeds: Sequence[Seed], background: Background) -> list[MinedPhrase]:
    """Enriched phrases that several seeds share, or that stand in a title; the commonest first."""
    forms: dict[Words, Counter[Words]] = defaultdict(Counter)
    anywhere, in_title = Counter[Words](), Counter[Words]()
    for seed in (mined := sample(seeds)):
        title = dict.fromkeys(phrases_in(seed.title))
        keys = {words: key_of(words) for words in [*title, *phrases_in(seed.abstract)]}
        for words, key in keys.items():
            forms[key][words] += 1
        anywhere.update(dict.fromkeys(keys.values(), 1))
        in_title.update({keys[words] for words in title})
    found = []
    for key, count in anywhere.most_common():
        if count >= max(2, len(mined) / 10) or (in_title[key] and (len(key) == 1 or len(mined) == 1)):
            written = tuple(words for words, _ in forms[key].most_common(3) if is_searchable(words))
            general = sum(map(background.share, written))
            if written and count / len(mined) >= _ENRICHMENT * general:
                found.append(
                    MinedPhrase(key, written, count / len(mined), in_title[key] / len(mined), general)
                )
    return found


def mine_acronyms(seeds: Sequence[Seed]) -> dict[tuple[Words, Words], int]:
    """How often the seeds define each acronym by each long form; the commonest first."""
    found = Counter[tuple[Words, Words]]()
    for seed in sample(seeds):
        for text in (seed.title[:_LONGEST_TEXT], seed.abstract[:_LONGEST_TEXT]):
            for long_start, short_start in definitions(text):
                short = words_in(text[short_start : short_start + 14])[:1]
                long = words_in(text[long_start:short_start])
                if is_searchable(long) and len(long) <= _LONGEST + 2:
                    found[short, long] += 1
    return dict(found.most_common(_MOST_ACRONYMS))
