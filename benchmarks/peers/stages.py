"""Time and memory. Each stage takes one system and gives its figures."""

import functools
import itertools
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from benchmarks.measure import Run
from benchmarks.peers.accuracy import Figures
from benchmarks.peers.records import read_records
from benchmarks.peers.systems import Meshtag, Peer, System

SLOW_PEERS = ("omikuji", "annif")
REPEAT_SECONDS = 5  # A cold start is not repeated once this much time has gone on it.
SPEED_RUNS = 3
PEER_MEMORY_RECORDS = 256
ACCURATE_RECORDS = 3072


@dataclass(frozen=True)
class Settings:
    jobs: int
    repeats: int = 1
    records: int | None = None
    slow_records: int | None = None
    memory_records: int = 2000


def index(system: System, records: int, jobs: int, *, memory: bool = False, start: int = 0) -> Run:
    """Index so many records file to file, and check that each of them was written."""
    target = system.data.cache / f"timed-{start}.jsonl"
    run = system.index(system.data.unlabelled(records, start), target, jobs, memory=memory)
    with target.open("rb") as lines:
        written = sum(1 for _ in lines)
    target.unlink()
    if written != records:
        raise RuntimeError(f"{system.name} wrote {written} lines for {records} records")
    return run


def whole_input(system: System, settings: Settings) -> int:
    return settings.records or sum(1 for _ in read_records(system.data.split("unlabelled")))


@functools.cache
def cold(system: System, settings: Settings) -> Figures:
    """One abstract from a new process."""
    times: list[float] = []
    while len(times) < settings.repeats and sum(times) < REPEAT_SECONDS:
        times.append(index(system, 1, settings.jobs).seconds)
    return {"seconds": statistics.median(times), "runs": len(times)}


@functools.cache
def speed(system: System, settings: Settings) -> Figures:
    """Records a second after loading, and over the whole input with loading included."""
    whole = whole_input(system, settings)
    timed = min(settings.slow_records or whole, whole) if system.name in SLOW_PEERS else whole
    loading = cold(system, settings)["seconds"]
    runs = 1 if system.name in SLOW_PEERS else min(SPEED_RUNS, settings.repeats)
    seconds = statistics.median(index(system, timed, settings.jobs).seconds for _ in range(runs))
    if seconds <= loading:
        raise RuntimeError(f"{system.name} took longer for one record than for {timed}: time more records")
    loaded_rate = (timed - 1) / (seconds - loading)
    return {
        "records": whole,
        "timed": timed,
        "seconds": seconds,
        "loading": loading,
        "loaded_rate": loaded_rate,
        # Only the time after loading grows with the input. Scaling all of it would wrong the peer.
        "rate": whole / (loading + (whole - 1) / loaded_rate),
    }


def processes(system: System, settings: Settings) -> Figures:
    """meshtag with several jobs, against as many processes that each take one share of the input."""
    if not isinstance(system, Meshtag):
        return {}
    together, jobs = speed(system, settings), settings.jobs
    starts = [together["records"] * share // jobs for share in range(jobs + 1)]
    shares = {start: stop - start for start, stop in itertools.pairwise(starts)}
    for start, count in shares.items():
        system.data.unlabelled(count, start)

    def side_by_side() -> float:
        with ThreadPoolExecutor(jobs) as pool:
            return max(pool.map(lambda start: index(system, shares[start], 1, start=start).seconds, shares))

    apart = statistics.median(side_by_side() for _ in range(min(SPEED_RUNS, settings.repeats)))
    return {"records": together["records"], "jobs": jobs, "together": together["seconds"], "apart": apart}


def modes(system: System, settings: Settings) -> Figures:
    """meshtag's slower ways, each as `speed` measures the usual one."""
    if not isinstance(system, Meshtag):
        return {}
    once = replace(settings, repeats=1)
    few = replace(once, records=min(ACCURATE_RECORDS, whole_input(system, settings)))
    return {
        "Default": speed(system, settings),
        "Without the compiled kernels": speed(replace(system, kernels=False), once),
        "`--profile accurate`": speed(replace(system, profile="accurate"), few),
    }


def memory(system: System, settings: Settings) -> Figures:
    """Peak memory of all the system's processes, by the number of records."""
    ours = (settings.memory_records, 10 * settings.memory_records)
    sizes = (PEER_MEMORY_RECORDS,) if isinstance(system, Peer) else ours
    return {f"{size:,}": index(system, size, settings.jobs, memory=True).peak_mb for size in sizes}
