"""Widening a block until it finds every seed."""

from collections.abc import Iterator, Sequence
from math import log

import numpy as np

from meshtag.arrays import Array
from meshtag.search.blocks import Block
from meshtag.search.choices import Choices
from meshtag.search.concepts import SEEDS, ConceptBuilder
from meshtag.search.mining import phrases_in

_SMALL, _COMMON = 0.003, 0.04  # shares of the literature
_FOR_TEXT = 0.35  # the growth, in log hits, that it is worth to find by its words a seed that a heading finds
_UNRELATED = 0.7  # the same cost, for a term from another tree of MeSH
_LOOKED_AT = 30  # missed seeds, whose own headings and phrases are tried at one time


def covering(
    block: Block, wanted: Array, builder: ConceptBuilder, shared: Sequence[Block], choices: Choices
) -> Block:
    """The block with the cheapest terms that find the rest, by their words where that is possible."""
    indexed = np.array([seed.is_indexed for seed in builder.seeds.seeds])
    open_seeds = wanted & ~block.by_text
    categories, share, found, additions = block.categories, block.share, block.found, []
    while open_seeds.any():
        batch = np.flatnonzero(open_seeds)[:_LOOKED_AT]
        own = dict.fromkeys(option for seed in batch for option in _options(builder, int(seed)))
        options = [*filter(_is_specific, shared), *choices.allowed(own)]
        by_text = np.array([option.by_text for option in options], bool).reshape(-1, len(wanted))
        by_any = np.array([option.found for option in options], bool).reshape(by_text.shape)
        unrelated = np.array([not categories & option.categories for option in options], bool)
        # Another concept that most seeds have would turn AND into OR.
        rival = unrelated * (by_any & found).sum(axis=1) / max(found.sum(), 1)
        worth = by_text * (2 - np.array([option.risks for option in options]).reshape(by_text.shape)) / 2
        while options and open_seeds[batch].any():
            growth = np.array([log(1 + option.share / (share + _SMALL)) for option in options])
            needed = (worth + 0.5 * by_any * np.where(indexed, 1, 0.5)) @ (open_seeds & ~found)
            optional = by_text @ open_seeds * ~unrelated
            if needed.any():
                best = int(np.argmax(needed / (growth + _UNRELATED * (unrelated + 10 * rival) + 0.1)))
            elif (gains := _FOR_TEXT * optional - growth).max() > 0:
                best = int(np.argmax(gains))
            else:
                break
            additions.append(options[best])
            share += options[best].share
            found = found | by_any[best]
            open_seeds &= ~by_text[best]
        open_seeds[batch] = False
    for addition in additions:
        block |= addition
    return block


def _is_specific(block: Block) -> bool:
    return block.share <= _COMMON and not block.is_circumstance


def _options(builder: ConceptBuilder, number: int) -> Iterator[Block]:
    """A block for each of a seed's topics, or else for the phrases that it begins with."""
    seed, thesaurus = builder.seeds.seeds[number], builder.thesaurus
    topics = [h for h in (*seed.headings, *seed.further) if not thesaurus.is_check_tag(h.ui)]
    blocks = list(filter(_is_specific, (builder.of_name(heading.ui) for heading in topics)))
    yield from blocks
    if not any(block.by_text[number] for block in blocks):
        for words in phrases_in(seed.title[:200] or seed.abstract[:200], longest=2):
            if "".join(words).isascii() and len(words[-1]) > 3 and builder.background.count(words[0]):
                yield builder.of_words((words,), SEEDS)
