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


def remove_drafts(folder: Path, *, recursive: bool = False) -> None:
    """Delete what a killed process left of atomic writes. Nothing else may be writing in `folder`."""
    for path in list(folder.glob(f"{'**/' if recursive else ''}.*.{'[0-9a-f]' * 8}.tmp")):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a system error inside the block as a failure to write `path`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error


def check_unprotected(path: Path) -> None:
    """Refuse a file or folder that is write-protected, or that holds one that is.

    Renaming asks only for the right to write the parent, so the system would not refuse. A mode that lets
    nobody write holds for root too. On Windows, a folder's read-only attribute does not mean protection.
    """
    with writing(path):
        for each in [path, *path.rglob("*")] if path.is_dir() else [path]:
            counts = each.is_file() or (each.is_dir() and os.name != "nt")
            if counts and not (each.stat().st_mode & 0o222 and os.access(each, os.W_OK)):
                part = "it" if each == path else each.relative_to(path)
                raise OutputError(f"{path}: cannot be written: {part} is write-protected")


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only if the block ends without an error."""
    with writing(path):
        if path.exists() and not path.is_file():  # a device or pipe cannot be replaced
            with path.open("wb") as stream:
                yield stream
            return
        check_unprotected(path)
        target = path.resolve()
        draft = _beside(target)
        try:
            with draft.open("xb", buffering=1 << 18) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                check_unprotected(path)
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
                check_unprotected(path)
                target.rename(previous)
            draft.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
            shutil.rmtree(draft, ignore_errors=True)
            shutil.rmtree(previous, ignore_errors=True)
