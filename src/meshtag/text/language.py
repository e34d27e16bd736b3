"""Finding the parts of a text that are not English.

The language identifier takes most of a second to load, so it sees only texts rich in unknown words.
"""

import re
import threading
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from meshtag.arrays import Array
from meshtag.text.tokens import BREAK, CAPITALS, CONTINUED, EXPANDED, NUMBER, Tokens

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

Span = tuple[int, int]

_UNKNOWN_SHARE = 0.25
_RUN, _WINDOW = 5, 12  # so many unknown words within so many tokens may be a foreign sentence
_FEWEST_WORDS = 8  # of foreign sentences in an English text; fewer are taken for names or a quotation
_LONGEST_SAMPLE = 1_000  # characters
_MARGIN = 0.8  # the log-odds against English at which a text is foreign
_NOT_FOREIGN = {"en", "la", "pcm", "sco", "zxx"}  # Latin names are at home in English; the rest resemble it

# These turn up in English too (de novo, van der Waals), but are the surest sign of another language.
FOREIGN_FUNCTION_WORDS = frozenset(
    """af aan al av au aux avec bei bij che chez com con da dan dans das de dei del della dem den der des di
    die dla dos du een ein eine el em en es est et het hos il im la las le les los med mit nach nas nel
    och og op pada para por pour que se sobre su sur til un una und une van ve von voor za ze zu zum
    zur""".split()  # noqa: SIM905
)

_SENTENCE = re.compile(r"\S.*?(?:[.?!\]](?=\s)|[。？！]|\s[/=|](?=\s)|(?=\[)|$)", re.MULTILINE)
_ENGLISH = re.compile(
    r"\b(?:the|and|with|from|were|that|this|which|among|between|after|during|using|of|for|new)\b",
    re.IGNORECASE,
)
# A lone Greek letter is a symbol. A pattern that starts with one class is searched for far more quickly.
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u3040-\ud7af](?:(?<![\u0370-\u03ff])|[\u0370-\u03ff]{3})")
_ACCENTED = re.compile(r"[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u036f\u1e00-\u1eff]")
_LOADING = threading.Lock()


def foreign_spans(fields: list[str], tokens: Tokens, unknown: Array) -> dict[int, list[Span]]:
    """The foreign parts of each field that has any. `unknown` marks the tokens that the lexicon lacks."""
    assert tokens.spans is not None
    is_word = tokens.flags & (BREAK | NUMBER | CAPITALS | CONTINUED | EXPANDED) == 0
    unknown = unknown & is_word
    found = {}
    for number in _suspects(fields, tokens.bounds, is_word, unknown):
        own = slice(tokens.bounds[number], tokens.bounds[number + 1])
        starts = tokens.spans[0, own]
        if spans := _foreign_sentences(fields[number], starts[is_word[own]], starts[unknown[own]]):
            found[number] = spans
    return found


def _suspects(fields: list[str], bounds: Array, is_word: Array, unknown: Array) -> list[int]:
    places = np.flatnonzero(unknown)
    counts = np.diff(np.searchsorted(places, bounds))
    suspect = (counts > 0) & (
        counts >= _UNKNOWN_SHARE * np.add.reduceat(is_word, bounds[:-1], dtype=np.int32)
    )
    field = np.repeat(np.arange(len(fields)), counts)
    first, last = slice(None, 1 - _RUN), slice(_RUN - 1, None)
    suspect[field[first][(places[last] - places[first] < _WINDOW) & (field[first] == field[last])]] = True
    return [
        number
        for number, (text, suspected) in enumerate(zip(fields, suspect.tolist(), strict=True))
        if suspected or (not text.isascii() and _OTHER_SCRIPT.search(text))
    ]


def _foreign_sentences(text: str, words: Array, unknown: Array) -> list[Span]:
    """`words` and `unknown` hold the offsets at which such words start."""
    spans = np.array([sentence.span() for sentence in _SENTENCE.finditer(text)]).reshape(-1, 2)
    sentences = [text[start : min(end, start + _LONGEST_SAMPLE)] for start, end in spans.tolist()]
    sizes, strange = (np.diff(np.searchsorted(each, spans))[:, 0] for each in (words, unknown))
    english = np.array([len(_ENGLISH.findall(sentence)) for sentence in sentences])
    signs = strange + [_has_foreign_sign(sentence) for sentence in sentences]
    foreign = np.array([_in_other_script(sentence) for sentence in sentences], bool)
    suspect = (strange >= _UNKNOWN_SHARE * sizes.clip(1)) & (strange > 3 * english) & (signs > 1) & ~foreign
    lengths = spans[:, 1] - spans[:, 0]

    def is_enough(chosen: Array) -> bool:
        return bool(sizes[chosen].sum() >= _FEWEST_WORDS or 3 * lengths[chosen].sum() >= lengths.sum())

    if not is_enough(foreign | suspect):
        return []
    foreign[suspect] = [_odds_against_english(sentences[at]) > _MARGIN for at in np.flatnonzero(suspect)]
    if not is_enough(foreign):
        return []
    # Beside foreign sentences, one needs no unknown word to be foreign too.
    for number in np.flatnonzero(~foreign & (english == 0)):
        foreign[number] = _odds_against_english(sentences[number]) > 0
    return [(start, end) for start, end in spans[foreign].tolist()]


def _has_foreign_sign(text: str) -> bool:
    return bool(_ACCENTED.search(text)) or not FOREIGN_FUNCTION_WORDS.isdisjoint(text.lower().split())


def _in_other_script(text: str) -> bool:
    return (
        not text.isascii()
        and 5 * sum(map(len, _OTHER_SCRIPT.findall(text))) >= sum(map(str.isalpha, text)) > 0
    )


def _odds_against_english(text: str) -> float:
    """Scaled by the root of the length, as the identifier scales its own probabilities."""
    load_identifier()
    ranked = _identifier().rank(text.lower())
    english = max(score for language, score in ranked if language in _NOT_FOREIGN)
    other = max(score for language, score in ranked if language not in _NOT_FOREIGN)
    return float((other - english) / max(len(text), 1) ** 0.5)


def load_identifier() -> None:
    with _LOADING:
        _identifier()


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
