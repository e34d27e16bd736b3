"""Omikuji with three Bonsai trees, on TF-IDF of stems and pairs of stems.

python -m benchmarks.peers.omikuji_peer train FOLDER CORPUS --annif FOLDER
python -m benchmarks.peers.omikuji_peer index FOLDER INPUT OUTPUT [--limit N] [--jobs N]

Annif's `omikuji` backend grows just that forest, so `train` copies it and its features. `index` calls
Omikuji directly, and uses nothing of Annif but its analyzer.
"""

import argparse
import json
import shutil
from pathlib import Path

import nltk.data
import numpy as np
from annif.analyzer import get_analyzer
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.peers.annif_peer import URI, open_registry
from benchmarks.peers.parabel_peer import predictor
from benchmarks.peers.worker import Predictor, main


def train(args: argparse.Namespace) -> None:
    project = open_registry(args.annif).get_project("mesh-bonsai")
    backend, subjects = project.backend, project.subjects
    backend.initialize_vectorizer()
    names = {
        "uis": [subjects[number].uri.removeprefix(URI) for number in range(len(subjects))],
        "terms": backend.vectorizer.get_feature_names_out().tolist(),
        "analyzer": project.analyzer_spec,
    }
    (args.folder / "names.json").write_text(json.dumps(names))
    np.save(args.folder / "idf.npy", backend.vectorizer.idf_)
    shutil.copytree(Path(project.datadir) / backend.MODEL_FILE, args.folder / "trees")
    shutil.copytree(args.annif / "nltk_data", args.folder / "nltk_data")


def load(folder: Path, limit: int) -> Predictor:
    names = json.loads((folder / "names.json").read_text())
    nltk.data.path.insert(0, str(folder / "nltk_data"))
    words = get_analyzer(names["analyzer"]).tokenize_words
    vectoriser = TfidfVectorizer(
        vocabulary=names["terms"], tokenizer=words, token_pattern=None, ngram_range=(1, 2)
    )
    vectoriser.idf_ = np.load(folder / "idf.npy")
    return predictor(folder, vectoriser, names["uis"], limit)


if __name__ == "__main__":
    main(train, load)
