"""The measurements. Each stage takes one system and gives its figures."""

import json
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.measure import Run, meshtag_command
from benchmarks.peers.records import read_records
from benchmarks.peers.systems import Meshtag, Peer, System
from benchmarks.peers.worker import TRAINED

Figures = dict[str, float]


@dataclass(frozen=True)
class Settings:
    jobs: int
    repeats: int
    records: int | None
    peer_records: int | None


def evaluate(gold: Path, *options: object) -> Figures:
    command = meshtag_command("evaluate", gold, "--json", *options)
    figures: Figures = json.loads(subprocess.check_output(command))
    return figures


def score_peer(peer: Peer, split: str) -> Figures:
    """Score a split at the threshold that is best on valid."""
    valid = evaluate(peer.data.split("valid"), "--predictions", peer.predictions("valid"))
    options = ["--predictions", peer.predictions(split), "--threshold", valid["best_threshold"]]
    how: Figures = json.loads((peer.trained() / TRAINED).read_text())
    return evaluate(peer.data.split(split), *options) | how


def accuracy(system: System, settings: Settings) -> Figures:
    if isinstance(system, Peer):
        return score_peer(system, "test")
    # Our models carry the threshold that their training chose on valid.
    return evaluate(system.data.split("test"), *(["--model", system.model] if system.model else []))


def left_out(system: System, settings: Settings) -> Figures:
    if isinstance(system, Meshtag):
        return evaluate(system.data.split("left-out"), "--model", system.reduced_model())
    return score_peer(replace(system, reduced=True), "left-out") if system.name == "omikuji" else {}


def index(system: System, records: int, jobs: int, *, memory: bool = False) -> Run:
    """Index so many records file to file, and check that each of them was written."""
    target = system.data.cache / "timed.jsonl"
    run = system.index(system.data.unlabelled(records), target, jobs, memory=memory)
    with target.open("rb") as lines:
        written = sum(1 for _ in lines)
    target.unlink()
    if written != records:
        raise RuntimeError(f"{system.name} wrote {written} lines for {records} records")
    return run


def whole_input(system: System, settings: Settings) -> int:
    return settings.records or sum(1 for _ in read_records(system.data.split("unlabelled")))


def speed(system: System, settings: Settings) -> Figures:
    """Records a second over the whole input, loading included."""
    whole = whole_input(system, settings)
    timed = min(settings.peer_records or whole, whole) if isinstance(system, Peer) else whole
    loading = index(system, 1, settings.jobs).seconds
    seconds = index(system, timed, settings.jobs).seconds
    # Only the time after loading grows with the input. Scaling all of it would wrong the peer.
    seconds = loading + (seconds - loading) * (whole - 1) / (timed - 1)
    return {
        "records": whole,
        "timed": timed,
        "loading": loading,
        "seconds": seconds,
        "rate": whole / seconds,
    }


def cold(system: System, settings: Settings) -> Figures:
    """One abstract from a new process."""
    return {"seconds": statistics.median(index(system, 1, 1).seconds for _ in range(settings.repeats))}


def memory(system: System, settings: Settings) -> Figures:
    """Peak memory of all the system's processes, on an input and on ten times as much."""
    records = whole_input(system, settings)
    if isinstance(system, Peer) and settings.peer_records:
        records = max(settings.peer_records // 10, 1)
    once, tenfold = (index(system, n * records, settings.jobs, memory=True) for n in (1, 10))
    return {"records": records, "once": once.peak_mb, "tenfold": tenfold.peak_mb}


STAGES: dict[str, Callable[[System, Settings], Figures]] = {
    "accuracy": accuracy,
    "left-out": left_out,
    "speed": speed,
    "cold": cold,
    "memory": memory,
}
