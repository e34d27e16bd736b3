"""One output as writers see it: the stream, the vocabulary in use, and what had to be left out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, BinaryIO

from meshtag.errors import OutputError
from meshtag.formats.cleaning import printable

if TYPE_CHECKING:
    from meshtag.mesh import Vocabulary


@cache
def bundled_vocabulary() -> "Vocabulary":
    from meshtag.mesh import load_vocabulary

    return load_vocabulary()


@dataclass
class Output:
    stream: BinaryIO
    format: str = ""
    given_vocabulary: "Vocabulary | None" = None
    reviewed: bool = False  # whether the headings are a person's decisions; see `revision`
    on_error: Callable[[OutputError], None] | None = None
    left_out: dict[str, None] = field(default_factory=dict)  # an ordered set
    long: bool = False  # whether a table has a row for each record and heading

    @property
    def vocabulary(self) -> "Vocabulary":
        return bundled_vocabulary() if self.given_vocabulary is None else self.given_vocabulary

    @cached_property
    def _is_terminal(self) -> bool:
        return self.stream.isatty()

    def write(self, data: bytes) -> None:
        """Write UTF-8 text. A terminal gets none of the control characters that a record may hold."""
        self.stream.write(printable(data.decode(errors="replace")).encode() if self._is_terminal else data)

    def leave_out(self, names: Iterable[str]) -> None:
        """Note parts of the input that this output has no place for."""
        self.left_out.update(dict.fromkeys(names))

    def refuse(self, cause: str) -> None:
        """Report one record that the format cannot hold; the writer then goes on to the next."""
        if self.on_error is None:
            raise OutputError(cause)
        self.on_error(OutputError(cause))

    def ui_of(self, name: str) -> str:
        """The UI of the descriptor with this name or entry term; empty if there is none."""
        number = self.vocabulary.resolve(name)
        return "" if number is None else self.vocabulary.uis[number]

    def name_of(self, ui: str) -> str:
        """The name of a descriptor or a supplementary concept; empty if there is none."""
        if (number := self.vocabulary.numbers.get(ui)) is not None:
            return self.vocabulary.names[number]
        number = self.vocabulary.supplementary.number(ui)
        return "" if number is None else self.vocabulary.supplementary.name(number)
