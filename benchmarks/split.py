"""The stratified split against a random one, and its cost on many records.

python -m benchmarks.split [FILE] [--records N]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import markdown_table
from meshtag.corpus.labelled import Files, Labelled, label_matrix
from meshtag.corpus.split import part_sizes, stratify
from meshtag.mesh import load_vocabulary

SHARES = (80, 10, 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path("../shared/corpus/train.jsonl.gz"))
    parser.add_argument("--records", type=int, default=1_000_000, help="drawn with replacement, for the cost")
    arguments = parser.parse_args()
    vocabulary, rng = load_vocabulary(), np.random.default_rng(0)
    labels = label_matrix(Labelled(Files([arguments.file]), vocabulary), vocabulary)
    frequent = labels[:, labels.sum(axis=0) >= 10]
    stratified = stratify(labels, part_sizes(labels.shape[0], SHARES))
    rows = []
    for name, parts in (("Stratified", stratified), ("Random", rng.permutation(stratified))):
        counts = np.array([frequent[parts == part].sum(axis=0) for part in range(len(SHARES))])
        rows.append([name, f"{(counts == 0).any(axis=0).mean():.1%}"])
    print(markdown_table(["Split", "Headings on 10 or more records that a part lacks"], rows))
    many = labels[rng.integers(labels.shape[0], size=arguments.records)]
    started = time.process_time()
    stratify(many, part_sizes(arguments.records, SHARES))
    print(f"\n{arguments.records:,} records: {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
