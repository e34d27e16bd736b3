"""PECOS's XR-Linear with its default settings, on TF-IDF word 1-2 grams from its own compiled vectoriser."""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from pecos.utils.featurization.text.vectorizers import Tfidf
from pecos.xmc import Indexer, LabelEmbeddingFactory
from pecos.xmc.xlinear.model import XLinearModel
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.peers.records import Record, prediction, text_of, training_examples
from benchmarks.peers.tfidf import MIN_DOCUMENT_FREQUENCY, numbered_labels
from benchmarks.peers.worker import Predictor, main

PUNCTUATION = re.compile(r"[^\w ]+")


def texts(records: list[Record]) -> list[str]:
    """The vectoriser only splits at spaces."""
    return [PUNCTUATION.sub(" ", text_of(record).lower()) for record in records]


def train(args: argparse.Namespace) -> None:
    records = training_examples(args.corpus, args.descriptors)
    uis, numbers = numbered_labels(records)
    corpus = texts(records)
    settings = {"ngram_range": (1, 2), "min_df_cnt": MIN_DOCUMENT_FREQUENCY, "sublinear_tf": True}
    vectoriser = Tfidf.train(corpus, settings | {"threads": args.jobs})
    features = vectoriser.predict(corpus, threads=args.jobs)
    labels = MultiLabelBinarizer(sparse_output=True).fit_transform(numbers).astype(np.float32)
    embedded = LabelEmbeddingFactory.create(labels, features, method="pifa", threads=args.jobs)
    clusters = Indexer.gen(embedded, threads=args.jobs)
    XLinearModel.train(features, labels, C=clusters, threads=args.jobs).save(str(args.folder / "tree"))
    vectoriser.save(str(args.folder / "tfidf"))
    (args.folder / "uis.json").write_text(json.dumps(uis))


def load(folder: Path, limit: int) -> Predictor:
    uis = json.loads((folder / "uis.json").read_text())
    vectoriser = Tfidf.load(str(folder / "tfidf"))
    model = XLinearModel.load(str(folder / "tree"), is_predict_only=True)

    def predict(records: list[Record]) -> list[Record]:
        scores = model.predict(vectoriser.predict(texts(records), threads=1), only_topk=limit, threads=1)
        return [
            prediction(record, zip((uis[label] for label in row.indices), row.data, strict=True))
            for record, row in zip(records, scores, strict=True)
        ]

    return predict


if __name__ == "__main__":
    main(train, load, batch_size=256)
