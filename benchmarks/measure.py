"""Wall time and peak memory of a command and of every process that it starts."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

MEGABYTE = 1_000_000
SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Run:
    """What one run of a command cost."""

    seconds: float
    peak_mb: float
    cpu_seconds: float


def meshtag_command(*arguments: object) -> list[str]:
    """A call of the `meshtag` that is installed beside this interpreter."""
    program = shutil.which("meshtag", path=Path(sys.executable).parent) or "meshtag"
    return [program, *map(str, arguments)]


def tree_memory_mb(pid: int) -> float:
    """The resident memory of a process and its descendants, now.

    Where the system reports proportional set sizes, pages shared between them count once.
    """
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        family = [parent, *parent.children(recursive=True)]
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info() if len(family) > 1 else process.memory_info()
                total += getattr(memory, "pss", memory.rss)
    return total / MEGABYTE


def measure(
    command: Sequence[object],
    *,
    memory: bool = True,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
) -> Run:
    """Run a command to its end, discarding its output; raise with its messages if it fails.

    Sampling a large family of processes takes CPU time from it: pass `memory=False` for a pure
    timing, and `peak_mb` is 0.
    """
    peak = 0.0
    finished = threading.Event()

    def watch(pid: int) -> None:
        nonlocal peak
        while not finished.wait(SAMPLE_SECONDS):
            peak = max(peak, tree_memory_mb(pid))

    words = [str(word) for word in command]
    start, before = time.perf_counter(), os.times()
    with subprocess.Popen(
        words, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        if memory:
            threading.Thread(target=watch, args=(process.pid,), daemon=True).start()
        _, messages = process.communicate()
        seconds = time.perf_counter() - start
        finished.set()
    if process.returncode:
        raise RuntimeError(f"{' '.join(words)} ended with {process.returncode}:\n{messages[-2000:]}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(seconds, peak, cpu)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table to paste into the docs."""
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
