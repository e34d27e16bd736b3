"""What a corpus holds, counted in one pass."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from meshtag.citation import Citation
from meshtag.mesh import Vocabulary

HEAD_SHARE = 0.05  # a head heading is on more than this share of the records (Bhat 2019, 4.7.1)
_COMMONEST = 10


@dataclass
class Statistics:
    """Each counter counts records: by UI, by number of headings, by year and by source."""

    records: int = 0
    with_abstract: int = 0
    headings: Counter[str] = field(default_factory=Counter)
    sizes: Counter[int] = field(default_factory=Counter)
    years: Counter[int] = field(default_factory=Counter)
    sources: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, citations: Iterable[Citation]) -> Self:
        """Count citations whose headings have UIs."""
        counted = cls()
        for citation in citations:
            uis = dict.fromkeys(heading.ui for heading in citation.headings).keys()
            counted.records += 1
            counted.with_abstract += bool(citation.abstract.strip())
            counted.headings.update(uis)
            counted.sizes[len(uis)] += 1
            if citation.year is not None:
                counted.years[citation.year] += 1
            if citation.source:
                counted.sources[citation.source] += 1
        return counted

    @property
    def head(self) -> set[str]:
        return {ui for ui, count in self.headings.items() if count > HEAD_SHARE * self.records}

    def on_at_least(self, records: int) -> set[str]:
        return {ui for ui, count in self.headings.items() if count >= records}

    def summary(self, vocabulary: Vocabulary) -> dict[str, Any]:
        """The figures as JSON values."""
        return {
            "records": self.records,
            "with_abstract": self.with_abstract,
            "headings_per_record": round(self.headings.total() / max(self.records, 1), 2),
            "distinct_headings": len(self.headings),
            "headings_on_10_or_more": len(self.on_at_least(10)),
            "head_headings": len(self.head),
            "first_year": min(self.years, default=None),
            "last_year": max(self.years, default=None),
            "commonest_headings": {
                vocabulary.names[vocabulary.numbers[ui]]: count
                for ui, count in self.headings.most_common(_COMMONEST)
            },
            "sources": dict(self.sources.most_common()),
        }
