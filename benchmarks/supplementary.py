"""The size and speed of a model's supplementary concepts: python -m benchmarks.supplementary FILE [MODEL]"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import meshtag
from meshtag.arrays import batched
from meshtag.mesh import BUNDLED_MODEL, Concepts, load_vocabulary
from meshtag.models.supplementary import Supplementary, SupplementaryOptions
from meshtag.text import Batch


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="records with abstracts")
    parser.add_argument("model", type=Path, nargs="?", default=BUNDLED_MODEL)
    arguments = parser.parse_args()
    table = arguments.model / "vocabulary.supplementary.msgpack"
    weights = next(arguments.model.rglob("supplementary.safetensors"))
    vocabulary = load_vocabulary(arguments.model)

    def name_some() -> object:
        concepts = Concepts.load(table)
        some = range(0, len(concepts), len(concepts) // 10 + 1)
        return [(concepts.ui(number), concepts.name(number), concepts.mapped_to(number)) for number in some]

    def load() -> Supplementary:
        return Supplementary.load(weights.parent, vocabulary, SupplementaryOptions())

    tracemalloc.start()
    name_some()
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    model, batches = load(), [Batch(records) for records in batched(meshtag.read(arguments.file), 256)]
    seconds = cpu_seconds(lambda: [model.predict(batch, 80) for batch in batches])
    for name, value, target in [
        ("table, MB stored", table.stat().st_size / 1e6, 9),
        ("table, ms to open and name ten concepts", 1e3 * cpu_seconds(name_some), 80),
        ("table, MB of memory for that", memory / 1e6, 30),
        ("model, MB stored", weights.stat().st_size / 1e6, 7),
        ("model, ms to load", 1e3 * cpu_seconds(load), 40),
        ("model, microseconds for a tokenised record", 1e6 * seconds / sum(map(len, batches)), 60),
    ]:
        print(f"{name:<46}{value:>8.1f}   target {target}")


if __name__ == "__main__":
    main()
