"""The tables of docs/scale.md.

python -m benchmarks.scale [training] [indexing] [neighbours] [curve] [--shared DIR] [--cache DIR]

training    the cost of `stack` on synthetic corpora, and the speed of the resulting models
indexing    memory and speed of the bundled model over a long input, with one job and with two
neighbours  the pruned neighbour search against exact search
curve       micro-F on `test` after training on parts of the real corpus
"""

import argparse
import itertools
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from platformdirs import user_cache_path
from scipy.sparse import csr_array

from benchmarks import synthetic
from benchmarks.measure import MEGABYTE, Run, markdown_table, measure, meshtag_command
from benchmarks.peers.accuracy import evaluate
from benchmarks.peers.data import Data
from benchmarks.peers.records import read_records, write_records
from benchmarks.peers.stages import index
from benchmarks.peers.systems import REPOSITORY, Meshtag, announce
from meshtag.arrays import batched, top_entries, values_at
from meshtag.corpus.labelled import Files, Labelled, label_matrix
from meshtag.mesh import load_vocabulary
from meshtag.models.base import Task
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.neighbours import Neighbours, NeighboursOptions
from meshtag.text import Batch

TIMED_RECORDS = 18_065


def train_stack(data: Data, corpus: Path, folder: Path, jobs: int) -> list[str]:
    files = ["--valid", data.split("valid"), "--unlabelled", data.split("unlabelled")]
    mesh = ["--mesh", data.shared / "mesh"]
    return meshtag_command("train", "stack", corpus, *files, *mesh, "-o", folder, "--jobs", jobs)


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / MEGABYTE


def synthetic_stack(data: Data, records: int) -> tuple[Path, Run]:
    """A stack trained with one job, and what that cost. Both are kept in the cache."""
    folder = data.cache / f"stack-{records}"
    cost = folder.with_suffix(".json")
    if not (folder.exists() and cost.exists()):
        # A run that resumed would seem faster than it is.
        shutil.rmtree(folder.with_name(f".{folder.name}.checkpoints"), ignore_errors=True)
        announce(f"Training {folder}")
        run = measure(train_stack(data, synthetic.corpus(data, records), folder, jobs=1))
        cost.write_bytes(msgspec.json.encode(run))
    return folder, msgspec.json.decode(cost.read_bytes(), type=Run)


def training(data: Data, args: argparse.Namespace) -> str:
    rows = []
    for records in args.records:
        folder, trained = synthetic_stack(data, records)
        indexed = index(Meshtag(data, folder), TIMED_RECORDS, args.jobs, memory=True)
        cost = [trained.cpu_seconds, trained.peak_mb, megabytes(folder)]
        figures = [records, *cost, TIMED_RECORDS / indexed.seconds, indexed.peak_mb]
        rows.append([f"{figure:,.0f}" for figure in figures])
    header = ["Records", "CPU seconds", "Peak MB", "Model MB", "Records indexed a second", "Peak MB then"]
    return markdown_table(header, rows)


def indexing(data: Data, args: argparse.Namespace) -> str:
    rows = []
    for records, jobs in [(args.records[0], 1), *((records, 2) for records in args.records)]:
        run = index(Meshtag(data, None), records, jobs, memory=True)
        rows.append([f"{number:,.0f}" for number in (records, jobs, records / run.seconds, run.peak_mb)])
    return markdown_table(["Records", "Jobs", "Records a second", "Peak MB"], rows)


def neighbours(data: Data, args: argparse.Namespace) -> str:
    """Exact search compares the whole TF-IDF vectors of the query and of every training record."""
    vocabulary = load_vocabulary()
    train, valid = (Labelled(Files([data.split(name)]), vocabulary) for name in ("train", "valid"))
    with TemporaryDirectory() as scratch:
        task, options = Task(train, valid, vocabulary, Path(scratch)), NeighboursOptions()
        model, corpus = Neighbours.train(task, options), TokenizedCorpus.of(task)
        space = corpus.frequencies().space(1_000_000, min_stem=2, min_pair=5)
        everything = corpus.vectors(space).T.tocsr()
    batches = [Batch(citations) for citations in batched(valid, 128)]
    records = sum(batch.counts.records for batch in batches)

    def exact(batch: Batch) -> csr_array:
        return top_entries(space.vectors(batch.counts) @ everything, options.voters)

    truths, rows = list(map(exact, batches)), []
    for name, search in [("Pruned", model.nearest), ("Exact", exact)]:
        start = time.process_time()
        found = list(map(search, batches))
        cost = (time.process_time() - start) * 1000 / records
        recalls = [
            np.concatenate(
                [values_at(f, top_entries(t, k)) > 0 for f, t in zip(found, truths, strict=True)]
            ).mean()
            for k in (1, 5, options.voters)
        ]
        labels = [label_matrix(citations, vocabulary) for citations in batched(valid, 128)]
        votes = (model.labels.vote(nearest, 5).scores for nearest in found)
        precision = sum(values_at(*pair).sum() for pair in zip(labels, votes, strict=True)) / (5 * records)
        rows.append([name, *(f"{recall:.2f}" for recall in recalls), f"{precision:.3f}", f"{cost:.2f}"])
    header = [
        "Search",
        "Recall of the nearest",
        "Of the 5 nearest",
        "Of the 32",
        "P@5 of the vote",
        "CPU ms a query",
    ]
    return markdown_table(header, rows)


def curve(data: Data, args: argparse.Namespace) -> str:
    """The corpus is shuffled, so its first records are a sample of it."""
    total, rows = sum(1 for _ in read_records(data.split("train"))), []
    for share in args.shares:
        records, folder = total // share, data.cache / f"stack-real-{share}"
        if not folder.exists():
            part = data.cache / "data" / f"train-{records}.jsonl"
            write_records(part, itertools.islice(read_records(data.split("train")), records))
            measure(train_stack(data, part, folder, args.jobs), memory=False)
        figures = evaluate(data.split("test"), "--model", folder)
        rows.append(
            [f"1/{share}", f"{records:,}", *(f"{figures[key]:.3f}" for key in ("micro_f1", "p@5", "r@100"))]
        )
    return markdown_table(["Share", "Records", "Micro-F", "P@5", "R@100"], rows)


PARTS = {part.__name__: part for part in (training, indexing, neighbours, curve)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="all four unless named")
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    parser.add_argument("--cache", type=Path, default=user_cache_path("meshtag") / "benchmarks")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--records", type=int, nargs="+", default=[100_000, 1_000_000], metavar="N")
    parser.add_argument("--shares", type=int, nargs="+", default=[16, 8, 4, 2, 1], metavar="N", help="1/N")
    args = parser.parse_args()
    if set(args.parts) - set(PARTS):
        parser.error(f"choose parts from {', '.join(PARTS)}")
    data = Data(args.shared.resolve(), args.cache.resolve())
    for name in args.parts or PARTS:
        print(PARTS[name](data, args), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
