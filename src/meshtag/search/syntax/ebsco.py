"""MEDLINE on EBSCOhost."""

from collections.abc import Sequence

from meshtag.search.syntax.writing import Syntax, spelt
from meshtag.search.text_index import Words, words_in


def _free_text(phrases: Sequence[Words]) -> list[str]:
    text = " OR ".join(f'"{spelt(words)}"' for words in phrases)
    return [f"{field} {text}" if len(phrases) == 1 else f"{field} ({text})" for field in ("TI", "AB")]


SYNTAX = Syntax(
    title="EBSCOhost",
    heading=lambda name: f'(MH "{name}+")',
    substance=lambda name: f'TX "{spelt(words_in(name))}"',
    free_text=_free_text,
    reference="S{}",
    label="S{}",
)
