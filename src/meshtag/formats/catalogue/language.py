"""Choosing the English one among a record's titles or abstracts."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from meshtag.formats.cleaning import is_absent, is_english

Labelled: TypeAlias = tuple[str, str]  # a text, and its stated language if it has one

_FUNCTION_WORDS = frozenset(
    ["the", "of", "and", "to", "with", "for", "was", "were", "that", "by", "this", "are", "from", "among"]
)
_LEAST_SHARE = 0.06  # English prose has about 0.2; Dutch, which shares two of the words, about 0.01
_UNSTATED = ("", "*", "und", "other")


def reads_as_foreign(text: str) -> bool:
    """Whether it is long enough to tell, and lacks the small words of English."""
    words = re.findall(r"[a-z\xe0-\u04ff]+|[^\W\d]", text[:2000].lower())
    return len(words) >= 8 and sum(map(_FUNCTION_WORDS.__contains__, words)) < _LEAST_SHARE * len(words)


def _label_rank(language: str) -> int:
    return 0 if is_english(language) else 1 if language.strip().lower() in _UNSTATED else 2


def english_title(titles: Iterable[Labelled]) -> list[str]:
    """The first title that is labelled as English, else the first that has no label, else the first."""
    present = [title for title in titles if not is_absent(title[0])]
    return [min(present, key=lambda title: _label_rank(title[1]))[0]] if present else []


def english_parts(abstracts: Iterable[Labelled]) -> list[str]:
    """The parts of the abstract in English, or else those in the first language.

    The wording counts before the label, since repositories stamp one default language on every value.
    """
    present = [abstract for abstract in abstracts if not is_absent(abstract[0])]
    if len(present) < 2:
        return [text for text, _ in present]
    english = [abstract for abstract in present if not reads_as_foreign(abstract[0])]
    if not any(len(text) > 40 or is_english(language) for text, language in english):
        english = present
    best = min(english, key=lambda abstract: _label_rank(abstract[1]))[1]
    if _label_rank(best) < 2:
        return [text for text, language in english if _label_rank(language) <= _label_rank(best)]
    return [text for text, language in english if language == best]
