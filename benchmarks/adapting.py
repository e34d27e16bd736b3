"""What `meshtag adapt` gains on a source that the model never saw, and what it costs on `valid`.

python -m benchmarks.adapting DIR [--shared DIR]

DIR keeps the model, which is trained as the bundled one is but without these sources and with two folds.
"""

import argparse
import json
import os
import random
import subprocess
from pathlib import Path

from benchmarks.measure import markdown_table, measure, meshtag_command
from benchmarks.peers.accuracy import evaluate
from benchmarks.peers.data import TRAINING
from benchmarks.peers.records import read_records, write_records
from benchmarks.peers.systems import REPOSITORY

SOURCES = ("cmh32/otology-search", "dashnowlab/STRchive", "PKPDAI/PKDocClassifier")
ADAPTED_ON, SCORED = 500, 1400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    arguments = parser.parse_args()
    folder, corpus = arguments.folder, arguments.shared / "corpus"
    records = [record for name in TRAINING for record in read_records(corpus / f"{name}.jsonl.gz")]
    model, valid = folder / "model", corpus / "valid.jsonl.gz"
    if not model.exists():
        write_records(folder / "train.jsonl", (r for r in records if r["source"] not in SOURCES))
        options = ["--set", "folds=2"]
        subprocess.run(
            [REPOSITORY / "recipes/bundled.sh", folder / "train.jsonl", model, *options],
            check=True,
            env=os.environ | {"SHARED": str(arguments.shared)},
        )

    def micro_f(file: Path, of: Path) -> str:
        return f"{evaluate(file, '--model', of)['micro_f1']:.3f}"

    rows, unadapted = [], micro_f(valid, model)
    local, others, adapted = folder / "local.jsonl", folder / "others.jsonl", folder / "adapted"
    for source in SOURCES:
        own = sorted((r for r in records if r["source"] == source), key=json.dumps)
        random.Random(0).shuffle(own)
        write_records(local, own[:ADAPTED_ON])
        write_records(others, own[ADAPTED_ON:][:SCORED])
        run = measure(meshtag_command("adapt", local, "--model", model, "-o", adapted), memory=False)
        figures = micro_f(others, model), micro_f(others, adapted), unadapted, micro_f(valid, adapted)
        rows.append([source, *figures, f"{run.seconds:.0f}"])
    print(markdown_table(["Source", "Before", "After", "`valid` before", "`valid` after", "Seconds"], rows))


if __name__ == "__main__":
    main()
