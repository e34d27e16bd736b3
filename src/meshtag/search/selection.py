"""Which concepts to require, how far to widen them, and which seeds do not fit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from math import log
from operator import itemgetter, or_

import numpy as np

from meshtag.arrays import Array
from meshtag.search.blocks import Block, risks
from meshtag.search.free_text import natural_phrases

_RISK_WEIGHT = 12.0  # a tenth more of the relevant papers is worth e^1.2 times the hits
_SMALL = 0.003  # the share of the literature below which fewer hits hardly count
_CIRCUMSTANCE = 1.0  # what it costs a concept to be a study design, place or species
_NO_HEADING = 0.3
_FINALISTS, _MOST_WIDENINGS = 5, 6
_LEAST_GAIN, _PER_WIDENING = 0.3, 0.3
_UNFOUND = 8.0  # a seed that only a widening finds stands for papers that none will
_COMMON, _BROAD = 0.05, 0.09  # shares of the literature
_MOST_REQUIRED = 3
# The risk that a further concept may bring, by the share of the literature that the search finds without it.
# The least admits only a concept that nearly all the seeds have in their titles.
_ALLOWED_RISK = ((0.02, 0.1), (0.002, 0.045), (0.0, 0.027))
_NARROWING = 0.3  # about what each further concept leaves


class Selector:
    """Chooses among the `candidates` by the `fitting` seeds. The `alternatives` serve only to widen one."""

    def __init__(self, candidates: list[Block], alternatives: list[Block], fitting: Array) -> None:
        self.alternatives, self.fitting = alternatives, fitting
        self.candidates = sorted(candidates, key=self.cost)

    def leading_topics(self) -> list[Block]:
        """The best few concepts that are not common in the literature."""
        topics = [block for block in self.candidates if not block.is_circumstance and block.share < _COMMON]
        return distinct(topics, _MOST_REQUIRED)

    def risk(self, block: Block) -> float:
        return float(block.risks[self.fitting].mean())

    def cost(self, block: Block) -> float:
        """Lower for a block that misses less and finds less else."""
        penalty = _CIRCUMSTANCE * block.is_circumstance + _NO_HEADING * (not block.headings)
        return _RISK_WEIGHT * self.risk(block) + log(block.share + _SMALL) + penalty

    def main_concept(self) -> Block | None:
        """The cheapest once it is widened, though a concept that needs no help is preferred."""
        finalists = map(self._finalist, distinct(self.candidates, _FINALISTS))
        best = min(finalists, key=itemgetter(0), default=None)
        return best[1] if best else None

    def _finalist(self, block: Block) -> tuple[float, Block]:
        widened, widenings = self._widened(block)
        unfound = float((~block.found[self.fitting]).mean())
        return self.cost(widened) + _PER_WIDENING * widenings + _UNFOUND * unfound, widened

    def _merged(self, block: Block) -> Block:
        """With the other names of the same concept, and in its drugs' class if the seeds speak of that."""
        for other in self.candidates:
            if other is block or not same_concept(block, other):
                continue
            if _is_class_of(other, block):
                block = other | block
            elif (
                other.share <= block.share + _SMALL / 3 and other.inside(block) > 0.25 and not other.is_class
            ):
                block = block | other if self._gain(block, other) > -0.15 else block
        return block

    def _widened(self, block: Block) -> tuple[Block, int]:
        """With such neighbours in MeSH as save several seeds, and how many of those it took."""
        block = self._merged(block)
        related = [
            other
            for other in [*self.candidates, *self.alternatives]
            if (block.categories & other.categories or same_concept(block, other))
            and not other.is_circumstance
        ]
        for count in range(_MOST_WIDENINGS):
            gains = [self._gain(block, other) for other in related]
            if max(gains, default=0) <= _LEAST_GAIN:
                return block, count
            other = related.pop(int(np.argmax(gains)))
            name = block.name if same_concept(block, other) else f"{block.name} or {other.name}"
            block = replace(block | other, name=name)
        return block, _MOST_WIDENINGS

    def _gain(self, block: Block, other: Block) -> float:
        """By how much `other` would lower the cost. What helps just one seed is mostly chance."""
        mentions = block.seeds.mentions(np.union1d(block.covered, other.covered))
        saved = (block.risks - risks(mentions, block.by_heading | other.by_heading))[self.fitting]
        growth = log((block.share_with(other) + _SMALL) / (block.share + _SMALL))
        return float(_RISK_WEIGHT * (saved.sum() - 0.6 * saved.max()) / len(saved) - growth)

    def further_concepts(self, required: Sequence[Block]) -> list[Block]:
        """Those that all the seeds have so plainly that requiring them should lose next to nothing."""
        chosen = list(required)
        for block in self.candidates:
            share = min(other.share for other in chosen) * _NARROWING ** (len(chosen) - 1)
            allowed = next(risk for least, risk in _ALLOWED_RISK if share >= least)
            if (
                len(chosen) < _MOST_REQUIRED
                and self.risk(block) <= allowed
                and block.by_text[self.fitting].all()
                and not (block.is_circumstance or block.is_common_word)
                and block.share <= _BROAD
                and not any(same_concept(block, other) for other in chosen)
            ):
                chosen.append(self._generous(self._widened(block)[0], chosen))
        return chosen[len(required) :]

    def _generous(self, block: Block, beside: Sequence[Block]) -> Block:
        """With other good descriptions of the same thing. After an AND, they bring few more hits."""
        alike = [
            other
            for other in self.candidates
            if self.risk(other) <= _ALLOWED_RISK[0][1] and other.share <= 2 * block.share + _SMALL
            if not (other.is_class or other.is_circumstance or _is_merely_above(other, block))
            if same_concept(block, other) and not any(same_concept(other, each) for each in beside)
        ]
        return reduce(or_, alike, block)


def _is_merely_above(other: Block, block: Block) -> bool:
    """Whether no seed has its heading, which would only bring siblings: Bullying beside Depression."""
    seeds = block.seeds
    return any(
        ui not in seeds.having and not seeds.thesaurus.exploded(ui).isdisjoint(block.headings)
        for ui in other.headings[:1]
        if ui not in block.headings
    )


def _is_class_of(drug_class: Block, block: Block) -> bool:
    """Whether the seeds speak of a class, and not just of the drugs in it that a block stands for."""
    if not drug_class.is_class or block.is_class or drug_class.share >= 4 * (block.share + _SMALL):
        return False
    seeds, thesaurus = block.seeds, block.seeds.thesaurus
    members = set(thesaurus.members(drug_class.headings[0]))
    own = members.intersection(narrower for ui in block.headings for narrower in thesaurus.exploded(ui))
    if len(own.intersection(seeds.having)) > 1 and seeds.with_headings(drug_class.headings[:1]).mean() >= 0.4:
        return True
    if members.isdisjoint(block.headings[:1]):
        return False
    names = (words for ui in members - own for words in natural_phrases(thesaurus.name(ui)))
    others = [words for words in names if seeds.mentions(seeds.covered([words]))[:, 0].any()]
    return len(others) > 1 and seeds.with_phrases(others).mean() >= 0.3


def same_concept(one: Block, other: Block) -> bool:
    exploded = one.seeds.thesaurus.exploded
    pairs = ((a, b) for a, b in ((one, other), (other, one)) if a.headings)
    nested = any(a.headings[0] in exploded(ui) for a, b in pairs for ui in b.headings)
    return nested or max(one.inside(other), other.inside(one)) > 0.4


def distinct(blocks: Iterable[Block], most: int, beside: Sequence[Block] = ()) -> list[Block]:
    """The first block of each concept."""
    chosen: list[Block] = []
    for block in blocks:
        if len(chosen) < most and not any(same_concept(block, other) for other in [*beside, *chosen]):
            chosen.append(block)
    return chosen
