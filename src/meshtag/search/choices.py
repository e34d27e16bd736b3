"""The concepts that the searcher asks for, or rules out."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from meshtag.errors import UsageError
from meshtag.search.blocks import Block
from meshtag.search.concepts import TYPED, ConceptBuilder
from meshtag.search.free_text import SHORTEST_STEM, contains
from meshtag.search.text_index import words_in

_LONGEST = 200  # characters in a term


class Choices:
    """A term is a heading, an entry term, a supplementary concept or any phrase, or several joined by OR."""

    def __init__(self, builder: ConceptBuilder, wanted: Sequence[str], unwanted: Sequence[str]) -> None:
        self._builder = builder
        self._unwanted = [self._block(term) for term in unwanted]
        self.warnings = [
            f"{block.name} was to be left out, but no seed has it"
            for block in self._unwanted
            if not block.found.any()
        ]
        self.required = [self._trimmed(self._block(term)) for term in dict.fromkeys(wanted)]
        for block in self.required:
            if not (block.headings or block.phrases):
                raise UsageError(f"{block.name} is both asked for and left out")

    def allowed(self, blocks: Iterable[Block]) -> list[Block]:
        """Not those that mostly are an unwanted concept; the others without its terms."""
        trimmed = (self._trimmed(block) for block in blocks if not self._is_unwanted(block))
        return [block for block in trimmed if block.headings or block.phrases]

    def _is_unwanted(self, block: Block) -> bool:
        return any(
            block.inside(other) > 0.6 or (block.headings and block.headings[0] in other.headings)
            for other in self._unwanted
        )

    def _trimmed(self, block: Block) -> Block:
        if not self._unwanted:
            return block
        unwanted = reduce(or_, self._unwanted)
        phrases = {
            phrase: origin
            for phrase, origin in block.phrases.items()
            if not any(contains(phrase, other) for other in unwanted.phrases)
        }
        headings = tuple(ui for ui in block.headings if ui not in unwanted.headings)
        return replace(block, headings=headings, phrases=phrases)

    def _block(self, term: str) -> Block:
        is_one = self._builder.thesaurus.descriptor(term) is not None
        texts = [term] if is_one else re.split(r"(?i)\sor\s", term)
        parts = [self._part(text.strip(' "“”')) for text in texts]
        return replace(reduce(or_, parts), name=" or ".join(part.name for part in parts))

    def _part(self, text: str) -> Block:
        builder, words = self._builder, words_in(text)
        if not words or len(text) > _LONGEST:
            raise UsageError(f"a concept needs a word, and at most {_LONGEST} characters: {text[:40]!r}")
        if text.endswith("*"):
            if len(words[-1]) < SHORTEST_STEM:
                raise UsageError(f"{text!r} needs {SHORTEST_STEM} characters before *")
            truncated = (*words[:-1], words[-1] + "*")
            return Block(builder.seeds, " ".join(truncated), (), {truncated: TYPED})
        block = builder.of_words((words,), TYPED)
        if ui := builder.thesaurus.descriptor(text) or builder.thesaurus.supplementary(text):
            heading = builder.of_heading(ui, whole_class=True)
            is_name = words in map(words_in, builder.thesaurus.terms(ui)) and "," not in text
            block = heading | replace(block, headings=()) if is_name else heading
        return builder.enriched(block)
