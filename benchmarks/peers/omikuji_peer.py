"""Omikuji with the Bonsai settings, on TF-IDF word 1-2 grams.

python -m benchmarks.peers.omikuji_peer train FOLDER CORPUS [--trees N]
python -m benchmarks.peers.omikuji_peer index FOLDER INPUT OUTPUT [--limit N] [--jobs N]
"""

import argparse
import json
from pathlib import Path

import numpy as np
import omikuji
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers.records import Record, prediction, read_records, text_of
from benchmarks.peers.worker import Predictor, main

MIN_DOCUMENT_FREQUENCY = 4
TFIDF = {"ngram_range": (1, 2), "sublinear_tf": True, "dtype": np.float32}


def train(args: argparse.Namespace) -> None:
    """Fit the vectoriser and the trees, and store both without pickle."""
    records = list(read_records(args.corpus))
    uis = sorted({heading["ui"] for record in records for heading in record["headings"]})
    label_of = {ui: label for label, ui in enumerate(uis)}
    tfidf = TfidfVectorizer(min_df=MIN_DOCUMENT_FREQUENCY, **TFIDF)
    features = tfidf.fit_transform(map(text_of, records))
    features.sort_indices()

    examples = args.folder / "examples.txt"
    with examples.open("w") as out:
        print(*features.shape, len(uis), file=out)
        for record, row in zip(records, features, strict=True):
            labels = ",".join(str(label_of[heading["ui"]]) for heading in record["headings"])
            pairs = zip(row.indices.tolist(), row.data.tolist(), strict=True)
            print(labels, *(f"{column}:{value:.6f}" for column, value in pairs), file=out)

    settings = omikuji.Model.default_hyper_param()
    settings.cluster_balanced = False
    settings.cluster_k = 100
    settings.max_depth = 3
    settings.n_trees = args.trees
    omikuji.Model.train_on_data(str(examples), settings, args.jobs).save(str(args.folder / "trees"))
    examples.unlink()
    np.save(args.folder / "idf.npy", tfidf.idf_)
    names = {"uis": uis, "terms": tfidf.get_feature_names_out().tolist()}
    (args.folder / "names.json").write_text(json.dumps(names))


def load(folder: Path, limit: int) -> Predictor:
    names = json.loads((folder / "names.json").read_text())
    tfidf = TfidfVectorizer(vocabulary=names["terms"], **TFIDF)
    tfidf.idf_ = np.load(folder / "idf.npy")
    model = omikuji.Model.load(str(folder / "trees"))

    def predict(records: list[Record]) -> list[Record]:
        lines = []
        for record, row in zip(records, tfidf.transform(map(text_of, records)), strict=True):
            pairs = list(zip(row.indices.tolist(), row.data.tolist(), strict=True))
            ranked = model.predict(pairs, top_k=limit) if pairs else []
            lines.append(prediction(record, ((names["uis"][i], score) for i, score in ranked)))
        return lines

    return predict


if __name__ == "__main__":
    main(train, load)
