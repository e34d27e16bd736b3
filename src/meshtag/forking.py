"""Worker processes that share this one's memory, for work that the interpreter's lock would hold up."""

import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

CAN_FORK = sys.platform == "linux"  # Windows cannot, and on macOS the system's libraries may crash

Function = Callable[[bytes], bytes]


@contextmanager
def forked(function: Function, count: int) -> Iterator[Function]:
    """`function` as it runs in any idle one of `count` workers. Several threads may call it at once.

    No other thread may hold a lock that `function` needs. If a worker fails or cannot be started, its calls
    run in this process, which is thus the one to raise any error.
    """
    idle: SimpleQueue[Connection] = SimpleQueue()

    def call(request: bytes) -> bytes:
        connection = idle.get()
        try:
            connection.send_bytes(request)
            return connection.recv_bytes()
        except (EOFError, OSError):
            return function(request)
        finally:
            idle.put(connection)

    gc.freeze()  # a collection in a worker would copy every page that holds an object
    with ExitStack() as stack:
        stack.callback(gc.unfreeze)
        ours: list[Connection] = []
        for _ in range(count):
            our, their = multiprocessing.Pipe()
            ours.append(stack.enter_context(our))
            idle.put(our)
            context = multiprocessing.get_context("fork")
            worker = context.Process(target=_serve, args=(function, their, ours), daemon=True)
            with their, suppress(OSError):
                worker.start()
                stack.callback(worker.join)
                stack.callback(worker.kill)
        yield call


def _serve(function: Function, connection: Connection, parents: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends its workers
    for inherited in parents:  # or the parent's death would go unnoticed
        inherited.close()
    with suppress(Exception):
        while True:
            connection.send_bytes(function(connection.recv_bytes()))
