"""The seeds' headings side by side, with NLM's and the suggested ones told apart."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from meshtag.search.seeds import Seed, SeedHeading
from meshtag.search.thesaurus import Thesaurus


class GridRow(Struct, frozen=True):
    ui: str
    name: str
    cells: dict[int, SeedHeading]  # by the seed's number

    @property
    def suggested(self) -> int:
        return sum(heading.suggested for heading in self.cells.values())

    @property
    def assigned(self) -> int:
        return len(self.cells) - self.suggested


def heading_grid(seeds: Sequence[Seed], thesaurus: Thesaurus) -> list[GridRow]:
    """A row for each heading and supplementary concept: the commonest first, and the check tags last."""
    cells: dict[str, dict[int, SeedHeading]] = defaultdict(dict)
    for number, seed in enumerate(seeds):
        for heading in (*seed.headings, *seed.further):
            cells[heading.ui][number] = heading
    rows = [GridRow(ui, thesaurus.name(ui), own) for ui, own in cells.items()]
    return sorted(rows, key=lambda row: (thesaurus.is_check_tag(row.ui), -len(row.cells), row.name.lower()))


def cell_text(heading: SeedHeading) -> str:
    """Such as `NLM* /drug therapy`; a star marks a major topic."""
    source = ("suggested" if heading.suggested else "NLM") + "*" * bool(heading.major)
    return " /".join([source, *(heading.qualifiers or ())])
