"""`linear` beside Omikuji, napkinXC and PECOS XR-Linear: time to train, records a second, and P@5.

python -m benchmarks.linear [--shared DIR] [--cache DIR] [--jobs N]

Every time is that of a whole process, from text to its result on disk. A peer that the cache holds keeps the
time of its first training; delete its folder to time it again.
"""

import argparse
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.measure import markdown_table, measure, meshtag_command
from benchmarks.peers.accuracy import accuracy
from benchmarks.peers.data import Data
from benchmarks.peers.stages import Settings, speed
from benchmarks.peers.systems import REPOSITORY, SECONDS, Meshtag, Peer, System

PEERS = {"parabel": "Omikuji, one Parabel tree", "napkinxc": "napkinXC PLT", "pecos": "PECOS XR-Linear"}


def row(label: str, system: System, seconds: float, jobs: int) -> list[str]:
    rate = speed(system, Settings(jobs))["rate"]
    precision = accuracy(system.data, system.predictions())["test"]["p@5"]
    return [label, f"{seconds:.0f}", f"{rate:,.0f}", f"{precision:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    parser.add_argument("--cache", type=Path, default=user_cache_path("meshtag") / "benchmarks")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()
    data = Data(args.shared.resolve(), args.cache.resolve())

    folder = data.cache / "linear"
    files = [data.split("train"), "--valid", data.split("valid"), "-o", folder, "--jobs", args.jobs]
    seconds = measure(meshtag_command("train", "linear", *files), memory=False).seconds
    rows = [row("meshtag `linear`", Meshtag(data, folder), seconds, args.jobs)]
    for name, label in PEERS.items():
        peer = Peer(name, data, args.jobs, plain=True)
        rows.append(row(label, peer, float((peer.trained() / SECONDS).read_text()), args.jobs))
    print(markdown_table(["System", "Training, seconds", "Records a second", "P@5"], rows))


if __name__ == "__main__":
    main()
