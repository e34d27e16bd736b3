"""Made-up corpora of any size. They show cost, never accuracy."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.peers.data import Data
from benchmarks.peers.records import Record, read_records, write_records


def _half(text: str, first: bool) -> str:
    middle = text.find(" ", len(text) // 2) + 1
    return text[:middle] if first else text[middle:]


def mixtures(real: list[Record], count: int, source: str) -> Iterator[Record]:
    """Each record has the first half of one real record's text and headings, and the second of another's."""
    rng = random.Random(0)
    for number in range(1, count + 1):
        one, other = rng.sample(real, 2)
        headings = one["headings"][: len(one["headings"]) // 2 + 1]
        headings += other["headings"][len(other["headings"]) // 2 + 1 :]
        yield one | {
            "id": str(number),
            "source": source,
            "title": _half(one["title"], True) + _half(other["title"], False),
            "abstract": _half(one["abstract"], True) + _half(other["abstract"], False),
            "headings": list({heading["ui"]: heading for heading in headings}.values()),
        }


def corpus(data: Data, count: int) -> Path:
    """Records with abstracts that share the validation records' source, as those of one download do."""
    path = data.cache / "data" / f"synthetic-{count}.jsonl"
    if not path.exists():
        real = [record for record in read_records(data.split("train")) if record["abstract"]]
        write_records(path, mixtures(real, count, next(read_records(data.split("valid")))["source"]))
    return path
