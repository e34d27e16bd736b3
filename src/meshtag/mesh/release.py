"""What some MeSH files say, before it is a vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from meshtag.mesh.concepts import Concept
from meshtag.mesh.vocabulary import Descriptor, Extras, Journal


@dataclass
class Release:
    """With `places_only`, the records have names and tree numbers, but no terms or qualifiers.

    Those from NLM's tree file have an empty `ui` too. `added` names the descriptors that no file describes
    in full, each with the descriptors that stood for it before it was added, where they are known.
    """

    records: list[Descriptor]
    year: int | None
    extras: dict[str, Extras] = field(default_factory=dict)
    places_only: bool = False
    added: dict[str, tuple[str, ...]] = field(default_factory=dict)
    concepts: list[Concept] = field(default_factory=list)
    journals: Sequence[Journal] = ()

    @property
    def has_uis(self) -> bool:
        return bool(self.records[0].ui)

    @property
    def of_qualifiers(self) -> bool:
        return self.records[0].ui.startswith("Q")

    def set_extras(self, ui: str, **fields: Any) -> None:
        self.extras[ui] = replace(self.extras.get(ui) or Extras(ui), **fields)
