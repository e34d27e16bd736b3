"""The standard streams and signals of the `meshtag` process, made to behave alike on every system."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_TERMINATING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def prepare_streams() -> None:
    """Results are UTF-8, though Windows gives a redirected stream its ANSI code page.

    A stream that the caller closed gets the null device, so that no file takes its number. That of standard
    output refuses writing, since results must not vanish in silence.
    """
    streams = (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"))
    for name, access, mode in streams:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="backslashreplace"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def drop_unwritable_output() -> None:
    """Python would otherwise fail again on flushing standard output at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _leave(number: int, _frame: object) -> NoReturn:
    signal.signal(number, signal.SIG_IGN)  # a terminal that closes sends its signal twice
    sys.exit(128 + number)


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """These signals would leave unfinished files behind. One that is ignored, as under nohup, stays so."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _TERMINATING if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
