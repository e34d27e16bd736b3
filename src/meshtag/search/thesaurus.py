"""Descriptors, supplementary concepts and drug classes as one hierarchy, each known by its UI."""

from functools import cached_property, lru_cache

from meshtag.mesh import CHECK_TAGS, Vocabulary
from meshtag.search.background import Background, bundled_background, loose_key
from meshtag.search.text_index import beginning_with

# Study designs, statistics, places, people and laboratory animals describe a study but are seldom its topic.
_CIRCUMSTANCES = (
    *("E05.318", "E05.337", "E05.581", "E01.789", "N05.715", "N06.850.520", "G01.910", "G17"),
    *("M01.060", "Z", "B01.050", "V"),
)


class Thesaurus:
    """Several threads may share it."""

    def __init__(self, vocabulary: Vocabulary, background: Background | None = None) -> None:
        self.vocabulary = vocabulary
        self.background = background or bundled_background()
        self.exploded = lru_cache(4096)(self._exploded)
        self.share = lru_cache(4096)(self._share)

    def is_descriptor(self, ui: str) -> bool:
        return ui in self.vocabulary.numbers

    def descriptor(self, text: str) -> str | None:
        """The descriptor with this UI, name or entry term."""
        number = self.vocabulary.numbers.get(text)
        number = self.vocabulary.resolve(text) if number is None else number
        ui = self.background.owners.get(loose_key(text)) if number is None else self.vocabulary.uis[number]
        return ui if ui in self.vocabulary.numbers else None

    def supplementary(self, text: str) -> str | None:
        """The supplementary concept with this UI or name."""
        concepts = self.vocabulary.supplementary
        if (number := concepts.resolve(text)) is not None:
            return concepts.ui(number)
        return text if text in self.background.tables.substances else self._substances.get(text.casefold())

    def name(self, ui: str) -> str:
        return self.terms(ui)[0]

    def terms(self, ui: str) -> tuple[str, ...]:
        """The name, then the entry terms."""
        if (number := self.vocabulary.numbers.get(ui)) is not None:
            descriptor = self.vocabulary[number]
            return (descriptor.name, *descriptor.entry_terms, *self.background.tables.entry_terms.get(ui, ()))
        concepts = self.vocabulary.supplementary
        if (number := concepts.number(ui)) is not None:
            return (concepts.name(number), *concepts.terms(number))
        return (self.background.tables.substances.get(ui, ui),)

    def positions(self, ui: str) -> tuple[str, ...]:
        number = self.vocabulary.numbers.get(ui)
        return () if number is None else self.vocabulary.tree.positions[number]

    def categories(self, ui: str) -> set[str]:
        """The letters of the trees in which a record stands, or to which it is mapped."""
        places = [ui] if self.is_descriptor(ui) else self._mapped_to(ui)
        return {position[0] for place in places for position in self.positions(place)} or {"D"}

    def is_check_tag(self, ui: str) -> bool:
        return ui in CHECK_TAGS

    def is_circumstance(self, ui: str) -> bool:
        positions = self.positions(ui)
        return bool(positions) and 2 * sum(p.startswith(_CIRCUMSTANCES) for p in positions) >= len(positions)

    def parents(self, ui: str) -> set[str]:
        """The descriptors just above, or those that stand for a supplementary concept."""
        if not self.is_descriptor(ui):
            return set(self._mapped_to(ui))
        at, uis = self.vocabulary.tree.descriptor_at, self.vocabulary.uis
        above = (position.rpartition(".")[0] for position in self.positions(ui))
        return {uis[at[position]] for position in above if position in at}

    def actions(self, ui: str) -> list[str]:
        """A drug's pharmacological classes."""
        return list(filter(self.is_descriptor, self.background.classes_of.get(ui, ())))

    def members(self, ui: str) -> list[str]:
        """The drugs of a pharmacological class, which the tree does not put below it."""
        tables = self.background.tables
        drugs = tables.drug_classes.get(ui, ())
        return [drug for drug in drugs if self.is_descriptor(drug) or drug in tables.substances]

    def _exploded(self, ui: str) -> frozenset[str]:
        """A record, and all that the tree puts below it."""
        at, uis, ordered = self.vocabulary.tree.descriptor_at, self.vocabulary.uis, self._positions
        below = (place for own in self.positions(ui) for place in beginning_with(ordered, own + "."))
        return frozenset([ui, *(uis[at[ordered[place]]] for place in below)])

    def _share(self, ui: str) -> float:
        """About what share of indexed records the exploded heading finds."""
        counts, total = self.background.tables.headings, self.background.tables.indexed
        return min((sum(counts.get(below, 0) for below in self.exploded(ui)) + 0.5) / total, 1.0)

    def _mapped_to(self, ui: str) -> list[str]:
        if (number := self.vocabulary.supplementary.number(ui)) is None:
            return []
        return [self.vocabulary.uis[target] for target in self.vocabulary.mapped_to(number)]

    @cached_property
    def _positions(self) -> list[str]:
        return sorted(self.vocabulary.tree.descriptor_at)

    @cached_property
    def _substances(self) -> dict[str, str]:
        return {name.casefold(): ui for ui, name in self.background.tables.substances.items()}
