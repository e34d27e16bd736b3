"""The Cochrane Library's Search Manager."""

from collections.abc import Sequence

from meshtag.search.syntax.writing import Syntax, spelt
from meshtag.search.text_index import Words, words_in

_OPERATORS = frozenset(["and", "or", "not", "near", "next"])


def _phrase(words: Words) -> str:
    """A wildcard does not work between quotes, so a truncated word is tied on with NEXT."""
    *leading, last = words
    if not last.endswith("*"):
        return f'"{spelt(words)}"'
    if last[:-1] in _OPERATORS:
        return f'"{spelt((*leading, last[:-1]))}"'
    if not leading:
        return last
    is_plain = all(word.isalpha() and word not in _OPERATORS and word != "s" for word in leading)
    start = " NEXT ".join(leading) if is_plain else f'"{spelt(tuple(leading))}"'
    return f"({start} NEXT {last})"


def _free_text(phrases: Sequence[Words]) -> list[str]:
    text = " OR ".join(map(_phrase, phrases))
    return [f"{text}:ti,ab" if len(phrases) == 1 and text.startswith("(") else f"({text}):ti,ab"]


SYNTAX = Syntax(
    title="Cochrane Library",
    heading=lambda name: f"[mh {name}]" if name.isalpha() else f'[mh "{name}"]',
    substance=lambda name: f'"{spelt(words_in(name))}":ti,ab,kw',  # it has no supplementary concepts
    free_text=_free_text,
    reference="#{}",
    label="#{}",
)
