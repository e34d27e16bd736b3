"""Ariadne's training cost, and its neighbour search against exact search.

python -m benchmarks.ariadne [--model DIR] [--synthetic N]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import markdown_table, measure, meshtag_command
from meshtag import read
from meshtag.arrays import Array, batched
from meshtag.models.ariadne import Ariadne
from meshtag.models.ariadne.cells import InvertedIndex, quantise
from meshtag.models.ariadne.space import unit_rows
from meshtag.models.storage import StoredModel
from meshtag.text import Batch


def mixtures(vectors: Array, count: int) -> Array:
    """Made-up documents, each the mean of two real ones."""
    pairs = np.random.default_rng(0).integers(len(vectors), size=(count, 2))
    blocks = np.array_split(pairs, count // 10_000 + 1)
    return np.concatenate([quantise(unit_rows(vectors[b].sum(axis=1, dtype=np.float32))) for b in blocks])


def compare(name: str, cells: InvertedIndex, queries: Array, model: Ariadne) -> list[str]:
    found, costs = [], []
    for probes in (model.options.probes, len(cells.centres)):
        started = time.process_time()
        groups = map(np.array, batched(queries, 64))
        found.append(
            np.vstack([cells.search(group, model.options.neighbours, probes)[0] for group in groups])
        )
        costs.append(f"{(time.process_time() - started) * 1000 / len(queries):.1f}")
    recall = np.mean([np.isin(exact, probed).mean() for probed, exact in zip(*found, strict=True)])
    return [f"{len(cells.vectors):,} {name}", f"{len(cells.centres):,}", f"{recall:.3f}", *costs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus"))
    parser.add_argument("--model", type=Path, help="a trained Ariadne; otherwise one is trained and timed")
    parser.add_argument("--synthetic", type=int, default=1_000_000, metavar="N", help="0 for none")
    arguments = parser.parse_args()
    train, valid = (arguments.corpus / f"{part}.jsonl.gz" for part in ("train", "valid"))
    with TemporaryDirectory() as scratch:
        folder = arguments.model or Path(scratch, "model")
        if not arguments.model:
            run = measure(meshtag_command("train", "ariadne", train, "--valid", valid, "-o", folder))
            print(f"Training: {run.seconds:.0f} s, {run.peak_mb:.0f} MB\n")
        model = StoredModel.load(folder).model
    assert isinstance(model, Ariadne)
    queries = quantise(model.space.documents(Batch(list(read(valid)))))
    rows = [compare("real", model.cells, queries, model)]
    if arguments.synthetic:
        cells, _ = InvertedIndex.build(
            mixtures(model.cells.vectors, arguments.synthetic), exact_up_to=1, seed=0
        )
        rows.append(compare("synthetic", cells, queries[:128], model))
    print(markdown_table(["Documents", "Cells", "Recall", "CPU ms a query", "Exact search, ms"], rows))


if __name__ == "__main__":
    main()
