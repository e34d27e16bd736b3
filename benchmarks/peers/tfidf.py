"""The peers' features and label numbers, stored without pickle."""

import json
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers.records import Record, text_of

MIN_DOCUMENT_FREQUENCY = 4
TFIDF = {"ngram_range": (1, 2), "sublinear_tf": True, "dtype": np.float32}


def numbered_labels(records: list[Record]) -> tuple[list[str], list[list[int]]]:
    """The UIs in use, and each record's places among them."""
    uis = sorted({heading["ui"] for record in records for heading in record["headings"]})
    label_of = {ui: label for label, ui in enumerate(uis)}
    return uis, [[label_of[heading["ui"]] for heading in record["headings"]] for record in records]


def fit(folder: Path, records: list[Record]) -> tuple[csr_matrix, list[list[int]]]:
    """Store a vectoriser and the UIs, and return the records' features and labels."""
    uis, labels = numbered_labels(records)
    tfidf = TfidfVectorizer(min_df=MIN_DOCUMENT_FREQUENCY, **TFIDF)
    features = tfidf.fit_transform(map(text_of, records))
    features.sort_indices()
    np.save(folder / "idf.npy", tfidf.idf_)
    names = {"uis": uis, "terms": tfidf.get_feature_names_out().tolist()}
    (folder / "names.json").write_text(json.dumps(names))
    return features, labels


def load(folder: Path) -> tuple[TfidfVectorizer, list[str]]:
    names = json.loads((folder / "names.json").read_text())
    tfidf = TfidfVectorizer(vocabulary=names["terms"], **TFIDF)
    tfidf.idf_ = np.load(folder / "idf.npy")
    return tfidf, names["uis"]
