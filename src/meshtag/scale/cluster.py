"""Running pure functions on Ray: on this machine, or on a cluster."""

import logging
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from unittest.mock import patch

from meshtag.errors import MeshtagError, needs_extra

Shard = TypeVar("Shard")
Shared = TypeVar("Shared")
Result = TypeVar("Result")

RETRIES = 3  # of a shard whose worker dies
_AHEAD = 4  # shards waiting for each core; finished results wait in Ray's store for their turn


@contextmanager
def cluster(address: str | None = None, jobs: int = 1) -> Iterator[None]:
    """Connect to the cluster at `address`, or start a private instance with `jobs` cores.

    A connection that the caller has already made is used, and left open.
    """
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        # Ray's own switch for a single machine: it then uses the loopback address.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    with needs_extra("ray"):
        import ray

    if ray.is_initialized():
        yield
        return
    local: dict[str, Any] = {} if address else {"num_cpus": jobs, "num_gpus": 0, "include_dashboard": False}
    try:
        # Even with the dashboard and usage statistics off, Ray starts a process that asks cloud metadata
        # addresses where it is running. It has no setting for that, and tasks do not need the process.
        with (
            patch("ray._private.services.start_api_server", return_value=("", None)),
            warnings.catch_warnings(action="ignore", category=FutureWarning),
        ):
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local)
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        raise MeshtagError(f"Ray{f' at {address}' if address else ''}: {_first_line(error)}") from error
    try:
        yield
    finally:
        ray.shutdown()


def map_shards(
    function: Callable[[Shard, Shared], Result], shards: Iterable[Shard], shared: Shared
) -> Iterator[Result]:
    """`function(shard, shared)` for each shard, in order. Call it inside `cluster`.

    `shared` is stored once a machine; its numpy arrays reach the function read-only and uncopied. A shard
    whose worker dies is run again, so the function must give the same result twice.
    """
    import ray

    task, stored = ray.remote(max_retries=RETRIES)(_call), ray.put(shared)
    pending: deque[Any] = deque()
    try:
        for shard in shards:
            pending.append(task.remote(function, shard, stored))
            if len(pending) > _AHEAD * ray.cluster_resources().get("CPU", 1):
                yield ray.get(pending.popleft())
        while pending:
            yield ray.get(pending.popleft())
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise MeshtagError(f"Ray: {_first_line(error)}") from error


def _call(function: Callable[[Any, Any], Any], shard: Any, shared: Any) -> Any:
    return function(shard, shared)


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
