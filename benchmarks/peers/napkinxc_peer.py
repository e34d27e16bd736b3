"""napkinXC's probabilistic label tree with its default settings, on TF-IDF word 1-2 grams."""

import argparse
from pathlib import Path

import numpy as np
from napkinxc.models import PLT
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.peers import tfidf
from benchmarks.peers.records import Record, prediction, read_records, text_of
from benchmarks.peers.worker import Predictor, main


def train(args: argparse.Namespace) -> None:
    features, numbers = tfidf.fit(args.folder, list(read_records(args.corpus)))
    # napkinXC crashes when the labels are lists.
    labels = MultiLabelBinarizer(sparse_output=True).fit_transform(numbers).astype(np.float32)
    PLT(str(args.folder / "tree"), threads=args.jobs, seed=0).fit(features, labels)


def load(folder: Path, limit: int) -> Predictor:
    vectoriser, uis = tfidf.load(folder)
    model = PLT(str(folder / "tree"), threads=1)
    model.load()

    def predict(records: list[Record]) -> list[Record]:
        rankings = model.predict_proba(vectoriser.transform(map(text_of, records)), top_k=limit)
        return [
            prediction(record, ((uis[label], score) for label, score in ranked))
            for record, ranked in zip(records, rankings, strict=True)
        ]

    return predict


if __name__ == "__main__":
    main(train, load, batch_size=1024)
