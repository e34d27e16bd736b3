"""The command line that every peer shares: train into a folder, or index file to file."""

import argparse
import itertools
import multiprocessing
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.peers.records import Record, read_records, write_records

Predictor = Callable[[list[Record]], list[Record]]

BATCH_SIZE = 32  # Annif's own
TRAINED = "trained"  # The file that marks a folder as complete.

_predictor: Predictor


def _predict(batch: list[Record]) -> list[Record]:
    return _predictor(batch)


def _batches(path: Path, size: int) -> Iterator[list[Record]]:
    records = read_records(path)
    while batch := list(itertools.islice(records, size)):
        yield batch


def index(predictor: Predictor, batches: Iterator[list[Record]], target: Path, jobs: int) -> None:
    """Index in `jobs` processes, forked after loading so that they share one copy of the model."""
    global _predictor
    _predictor = predictor
    if jobs == 1:
        write_records(target, itertools.chain.from_iterable(map(_predict, batches)))
        return
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        write_records(target, itertools.chain.from_iterable(pool.imap(_predict, batches)))


def main(
    train: Callable[[argparse.Namespace], None],
    load: Callable[[Path, int], Predictor],
    batch_size: int = BATCH_SIZE,
) -> None:
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    training, indexing = commands.add_parser("train"), commands.add_parser("index")
    for command in (training, indexing):
        command.add_argument("folder", type=Path)
        command.add_argument("corpus", type=Path)
        command.add_argument("--jobs", type=int, default=1)
    training.add_argument("--valid", type=Path)
    training.add_argument("--descriptors", type=Path)
    training.add_argument("--annif", type=Path)
    indexing.add_argument("output", type=Path)
    indexing.add_argument("--limit", type=int, default=100)
    args = parser.parse_args()

    if args.command == "index":
        index(load(args.folder, args.limit), _batches(args.corpus, batch_size), args.output, args.jobs)
        return
    if args.folder.exists():
        shutil.rmtree(args.folder)
    args.folder.mkdir(parents=True)
    train(args)
    (args.folder / TRAINED).touch()
