"""Working on batches in parallel. The kernels release the interpreter's lock, so threads share one model."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import numpy  # noqa: F401  (the controller finds only libraries that are loaded)
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


class _SingleThreadedBlas:
    """Holds BLAS to one thread while any batch is being scored; its own threads only get in the way."""

    def __init__(self) -> None:
        self._controller = ThreadpoolController()
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


_BLAS = _SingleThreadedBlas()


def map_in_order(function: Callable[[T], R], items: Iterable[T], jobs: int, ahead: int = 1) -> Iterator[R]:
    """Like `map`, on `jobs` threads, with `ahead` more items waiting.

    If `items` fails, the results of the items before come first.
    """

    def call(item: T) -> R:
        with _BLAS.held():
            return function(item)

    if jobs == 1:
        yield from map(call, items)
        return
    pool = ThreadPoolExecutor(jobs)
    running: deque[Future[R]] = deque()
    remaining = iter(items)
    try:
        while True:
            try:
                running.append(pool.submit(call, next(remaining)))
            except Exception as error:
                while running:
                    yield running.popleft().result()
                if isinstance(error, StopIteration):
                    return
                raise
            if len(running) >= jobs + ahead:
                yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
