"""A concept block: headings and phrases that are joined with OR, and how well they find the seeds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from meshtag.arrays import Array
from meshtag.search.seeds import SeedSet
from meshtag.search.text_index import Words

# The chance that a paper like a seed lacks words that the seed has in its title, or else in its abstract
# no, one, two, three or more times.
_LOST_FROM_TITLE = 0.02
_LOST_FROM_ABSTRACT = np.array([1.0, 0.4, 0.2, 0.12, 0.08])
_SAVED_BY_HEADING = 0.35  # the share of those losses that a heading makes good; many records have no MeSH
_COMMON_WORD = 0.01  # of the literature


@dataclass(frozen=True, eq=False)
class Block:
    """`headings` are UIs, searched exploded. `phrases` says of each phrase where it comes from."""

    seeds: SeedSet
    name: str
    headings: tuple[str, ...] = ()
    phrases: dict[Words, str] = field(default_factory=dict)

    def __or__(self, other: "Block") -> Self:
        headings = tuple(dict.fromkeys(self.headings + other.headings))
        added = {phrase: origin for phrase, origin in other.phrases.items() if phrase not in self.phrases}
        return replace(self, headings=headings, phrases=self.phrases | added)

    @cached_property
    def covered(self) -> Array:
        """The positions of the seeds' words that its phrases match."""
        return self.seeds.covered(self.phrases)

    @cached_property
    def mentions(self) -> Array:
        return self.seeds.mentions(self.covered)

    @cached_property
    def by_text(self) -> Array:
        found: Array = self.mentions.sum(axis=1) > 0
        return found

    @cached_property
    def by_heading(self) -> Array:
        return self.seeds.with_headings(self.headings)

    @property
    def found(self) -> Array:
        found: Array = self.by_text | self.by_heading
        return found

    @cached_property
    def risks(self) -> Array:
        """For each seed, the chance of missing another paper like it."""
        return risks(self.mentions, self.by_heading)

    @cached_property
    def _shares(self) -> tuple[dict[str, float], dict[Words, float]]:
        thesaurus = self.seeds.thesaurus
        by_phrase = {phrase: thesaurus.background.share(phrase) for phrase in self.phrases}
        return {ui: thesaurus.share(ui) for ui in self.headings}, by_phrase

    @cached_property
    def share(self) -> float:
        """About what share of the literature it finds."""
        return self.share_with(self)

    def share_with(self, other: "Block") -> float:
        """The share of the two together. Headings and words mostly find the same records."""
        (headings, phrases), (more_headings, more_phrases) = self._shares, other._shares
        parts = [sum((headings | more_headings).values()), sum((phrases | more_phrases).values())]
        return max(parts) + 0.3 * min(parts)

    @cached_property
    def categories(self) -> set[str]:
        """The trees of MeSH in which its first heading stands."""
        return self.seeds.thesaurus.categories(self.headings[0]) if self.headings else set()

    @cached_property
    def is_circumstance(self) -> bool:
        return bool(self.headings) and self.seeds.thesaurus.is_circumstance(self.headings[0])

    @property
    def is_common_word(self) -> bool:
        """Whether it is just a word such as "weeks" or "object", for which other papers use other words."""
        return not self.headings and " " not in self.name and self.share > _COMMON_WORD

    @property
    def is_class(self) -> bool:
        """Whether it is built around a pharmacological class."""
        return bool(self.headings) and self.headings[0] in self.seeds.thesaurus.background.tables.drug_classes

    def inside(self, other: "Block") -> float:
        """The share of its words in the seeds that the other block matches too."""
        return len(np.intersect1d(self.covered, other.covered, assume_unique=True)) / max(
            len(self.covered), 1
        )


def risks(mentions: Array, by_heading: Array) -> Array:
    in_abstract = _LOST_FROM_ABSTRACT[np.minimum(mentions[:, 1], len(_LOST_FROM_ABSTRACT) - 1)]
    by_text = np.where(mentions[:, 0] > 0, _LOST_FROM_TITLE, in_abstract)
    found: Array = by_text * (1 - _SAVED_BY_HEADING * by_heading)
    return found
