"""The files that every system is trained, scored and timed on."""

import itertools
import random
from dataclasses import dataclass
from pathlib import Path

from benchmarks.peers.records import read_records, write_records

LEFT_OUT_SOURCE = "ELares/cancer_research"
LEFT_OUT_SAMPLE = 2000
SEED = 0


@dataclass(frozen=True)
class Data:
    """The given corpus, and the files derived from it, each made once in the cache."""

    shared: Path
    cache: Path

    def split(self, name: str) -> Path:
        """One of train, valid, test and unlabelled, or `left-out` and the `reduced` train."""
        if name not in ("left-out", "reduced"):
            return self.shared / "corpus" / f"{name}.jsonl.gz"
        path = self.cache / "data" / f"{name}.jsonl"
        if not path.exists():
            records = list(read_records(self.split("train")))
            if name == "reduced":
                write_records(path, (r for r in records if r["source"] != LEFT_OUT_SOURCE))
            else:
                pool = [r for r in records if r["source"] == LEFT_OUT_SOURCE and r["abstract"]]
                write_records(path, random.Random(SEED).sample(pool, min(len(pool), LEFT_OUT_SAMPLE)))
        return path

    def unlabelled(self, count: int) -> Path:
        """The first `count` unlabelled records, starting over when they run out."""
        path = self.cache / "data" / f"unlabelled-{count}.jsonl"
        if not path.exists():
            records = itertools.cycle(read_records(self.split("unlabelled")))
            write_records(path, itertools.islice(records, count))
        return path
