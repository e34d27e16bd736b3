"""Writing files and folders so that a failure leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from meshtag.errors import OutputError


def _beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a system error inside the block as a failure to write `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only if the block ends without an error."""
    with writing(path):
        if path.exists() and not path.is_file():  # a device or pipe cannot be replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = _beside(target)
        try:
            with draft.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """An empty folder that replaces `path` only if the block ends without an error."""
    target = path.resolve()
    draft, previous = _beside(target), _beside(target)
    with writing(path):
        try:
            draft.mkdir(parents=True)
            yield draft
            if target.exists():
                target.rename(previous)
            draft.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
            shutil.rmtree(draft, ignore_errors=True)
            shutil.rmtree(previous, ignore_errors=True)
