"""One output as writers see it: the stream, and the vocabulary that the headings come from."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary


@cache
def bundled_vocabulary() -> "Vocabulary":
    from meshtag.mesh import load_vocabulary

    return load_vocabulary()


@dataclass
class Output:
    stream: BinaryIO
    given_vocabulary: "Vocabulary | None" = None

    @property
    def vocabulary(self) -> "Vocabulary":
        return bundled_vocabulary() if self.given_vocabulary is None else self.given_vocabulary

    def write(self, data: bytes) -> None:
        self.stream.write(data)

    def ui_of(self, name: str) -> str:
        """The UI of the descriptor with this name or entry term; empty if there is none."""
        number = self.vocabulary.resolve(name)
        return "" if number is None else self.vocabulary.uis[number]

    def name_of(self, ui: str) -> str:
        number = self.vocabulary.numbers.get(ui)
        return "" if number is None else self.vocabulary.names[number]
