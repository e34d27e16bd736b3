"""The one family of errors. Each message is a single line that a user can act on."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike


class MeshtagError(Exception):
    """Anything that meshtag refuses or cannot do."""


class InputError(MeshtagError):
    """A file, or one place in it, cannot be read."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = str(path), cause, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{place}: {self.cause}"


class ModelError(InputError):
    """A model folder is missing, damaged or too new."""


class OutputError(MeshtagError):
    """A result cannot be written."""


class UsageError(MeshtagError, ValueError):
    """The call itself is wrong: an unknown method or option, or a value out of range."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a misspelt name, with the near matches or else all the choices."""
    choices = sorted(known)
    near = difflib.get_close_matches(name.lower(), choices, cutoff=0.5)
    hint = f"did you mean {' or '.join(near)}?" if near else f"choose from {', '.join(choices) or 'none'}"
    return UsageError(f"unknown {kind} {name!r}: {hint}")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MeshtagError(
            f'{error.name} is not installed; in a clone of meshtag, run: pip install ".[{extra}]"'
        ) from error
