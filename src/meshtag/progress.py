"""Progress bars and notes on standard error. The library is silent unless given a visible `Progress`."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Progress:
    """Draws bars on a terminal; in a log, writes one line for each finished task."""

    def __init__(self, *, visible: bool = False) -> None:
        self.visible = visible

    def note(self, message: str) -> None:
        if self.visible:
            print(message, file=sys.stderr, flush=True)

    @contextmanager
    def task(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Yield a function to call with the number of steps just done."""
        if not (self.visible and sys.stderr.isatty()):
            started = time.monotonic()
            yield lambda steps: None
            self.note(f"{description}: {time.monotonic() - started:.0f} s")
            return
        from rich import console, progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(elapsed_when_finished=True),
            console=console.Console(stderr=True),
            redirect_stdout=False,
        ) as bars:
            bar = bars.add_task(description, total=total)
            yield lambda steps: bars.advance(bar, steps)

    def track(self, items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
        with self.task(description, len(items) if isinstance(items, Sized) else total) as advance:
            for item in items:
                yield item
                advance(1)


SILENT = Progress()
