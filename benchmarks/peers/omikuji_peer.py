"""Omikuji with the Bonsai settings, on TF-IDF word 1-2 grams.

python -m benchmarks.peers.omikuji_peer train FOLDER CORPUS [--trees N]
python -m benchmarks.peers.omikuji_peer index FOLDER INPUT OUTPUT [--limit N] [--jobs N]
"""

import argparse
from pathlib import Path

import omikuji

from benchmarks.peers import tfidf
from benchmarks.peers.records import Record, prediction, read_records, text_of
from benchmarks.peers.worker import FOREST, Predictor, main


def train(args: argparse.Namespace, *, bonsai: bool = True) -> None:
    features, labels = tfidf.fit(args.folder, list(read_records(args.corpus)))
    examples = args.folder / "examples.txt"
    with examples.open("w") as out:
        print(*features.shape, 1 + max(max(own, default=0) for own in labels), file=out)
        for own, row in zip(labels, features, strict=True):
            pairs = zip(row.indices.tolist(), row.data.tolist(), strict=True)
            print(",".join(map(str, own)), *(f"{column}:{value:.6f}" for column, value in pairs), file=out)

    settings = omikuji.Model.default_hyper_param()
    if bonsai:
        settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
    settings.n_trees = args.trees
    omikuji.Model.train_on_data(str(examples), settings, args.jobs).save(str(args.folder / "trees"))
    examples.unlink()
    if bonsai:  # A forest of copies scores as one tree does, at the cost of a whole forest.
        for number in range(args.trees, FOREST):
            (args.folder / f"trees/tree{number}.cbor").hardlink_to(args.folder / "trees/tree0.cbor")


def load(folder: Path, limit: int) -> Predictor:
    vectoriser, uis = tfidf.load(folder)
    model = omikuji.Model.load(str(folder / "trees"))

    def predict(records: list[Record]) -> list[Record]:
        lines = []
        for record, row in zip(records, vectoriser.transform(map(text_of, records)), strict=True):
            pairs = list(zip(row.indices.tolist(), row.data.tolist(), strict=True))
            ranked = model.predict(pairs, top_k=limit) if pairs else []
            lines.append(prediction(record, ((uis[i], score) for i, score in ranked)))
        return lines

    return predict


if __name__ == "__main__":
    main(train, load)
