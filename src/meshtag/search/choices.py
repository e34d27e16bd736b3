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
            f"{term.strip()} was to be left out, but no seed has it"
            for term, block in zip(unwanted, self._unwanted, strict=True)
            if not block.found.any()
        ]
        ruled_out = {self._meaning(text) for term in unwanted for text in self._texts(term)}
        self.required = [self._wanted(term, ruled_out) for term in dict.fromkeys(wanted)]
        self.warnings += [
            f"{name} is the heading of papers about such studies, not of the studies themselves; "
            "to find those, add a filter by publication type to the strategy instead"
            for block in self.required
            for name in map(builder.thesaurus.name, block.headings[:1])
            if name.endswith(" as Topic") and not any("as topic" in term.lower() for term in wanted)
        ]

    def _meaning(self, text: str) -> str:
        thesaurus = self._builder.thesaurus
        return thesaurus.descriptor(text) or thesaurus.supplementary(text) or " ".join(words_in(text))

    def _wanted(self, term: str, ruled_out: set[str]) -> Block:
        """What was typed stays, even where a broader term is left out."""
        block = self._trimmed(self._block(term))
        for text in self._texts(term) if ruled_out else ():
            if (meaning := self._meaning(text)) in ruled_out:
                raise UsageError(f"{text} is both asked for and left out")
            if text.endswith("*"):
                block |= self._part(text)
            elif self._builder.thesaurus.descriptor(text) or self._builder.thesaurus.supplementary(text):
                block |= self._builder.of_name(meaning)
            else:
                block |= replace(self._builder.of_words((words_in(text),), TYPED), headings=())
        return block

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

    def _texts(self, term: str) -> list[str]:
        is_one = self._builder.thesaurus.descriptor(term) is not None
        return [text.strip(' "“”') for text in ([term] if is_one else re.split(r"(?i)\sor\s", term))]

    def _block(self, term: str) -> Block:
        parts = list(map(self._part, self._texts(term)))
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
