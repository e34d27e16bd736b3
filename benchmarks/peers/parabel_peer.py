"""Omikuji at its fastest, with one Parabel tree, on TF-IDF word 1-2 grams."""

import argparse
from pathlib import Path

import omikuji
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers import tfidf
from benchmarks.peers.records import Record, prediction, text_of, training_examples
from benchmarks.peers.worker import Predictor, main


def train(args: argparse.Namespace, **changes: int) -> None:
    features, labels = tfidf.fit(args.folder, training_examples(args.corpus, args.descriptors))
    examples = args.folder / "examples.txt"
    with examples.open("w") as out:
        print(*features.shape, 1 + max(max(own, default=0) for own in labels), file=out)
        for own, row in zip(labels, features, strict=True):
            pairs = zip(row.indices.tolist(), row.data.tolist(), strict=True)
            print(",".join(map(str, own)), *(f"{column}:{value:.6f}" for column, value in pairs), file=out)

    settings = omikuji.Model.default_hyper_param()
    for name, value in {"n_trees": 1, **changes}.items():
        setattr(settings, name, value)
    omikuji.Model.train_on_data(str(examples), settings, args.jobs).save(str(args.folder / "trees"))
    examples.unlink()


def predictor(folder: Path, vectoriser: TfidfVectorizer, uis: list[str], limit: int) -> Predictor:
    model = omikuji.Model.load(str(folder / "trees"))

    def predict(records: list[Record]) -> list[Record]:
        lines = []
        for record, row in zip(records, vectoriser.transform(map(text_of, records)), strict=True):
            pairs = list(zip(row.indices.tolist(), row.data.tolist(), strict=True))
            ranked = model.predict(pairs, top_k=limit) if pairs else []
            lines.append(prediction(record, ((uis[i], score) for i, score in ranked)))
        return lines

    return predict


def load(folder: Path, limit: int) -> Predictor:
    return predictor(folder, *tfidf.load(folder), limit)


if __name__ == "__main__":
    main(train, load)
