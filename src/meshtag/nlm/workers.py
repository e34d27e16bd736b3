"""Working through files in several processes, a little ahead of a reader who may stop at any point."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from meshtag.errors import MeshtagError

T = TypeVar("T")
R = TypeVar("R")


def in_order(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Generator[R, None, None]:
    """`map`, in `jobs` processes. They stop at once when the generator is closed or this process dies."""
    if jobs == 1:
        yield from map(function, items)
        return
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pending: deque[Future[R]] = deque()
    pool = ProcessPoolExecutor(jobs, context, initializer=_follow, initargs=(lifeline,))
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor as error:
        raise MeshtagError("a worker process was killed; run the same command to go on") from error
    finally:
        held.close()
        pool.shutdown()
        lifeline.close()


def _follow(lifeline: Connection) -> None:
    def leave() -> None:
        with suppress(OSError):  # Windows raises where other systems see the end of the pipe
            lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave, daemon=True).start()
