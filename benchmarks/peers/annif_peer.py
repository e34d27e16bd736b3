"""Annif's ensemble of its `omikuji` (Bonsai) and `mllm` backends.

python -m benchmarks.peers.annif_peer train FOLDER CORPUS --valid FILE --descriptors FILE
python -m benchmarks.peers.annif_peer index FOLDER INPUT OUTPUT [--limit N] [--jobs N]

FOLDER is an ordinary Annif directory, with `projects.cfg` and `data/`.
"""

import argparse
import itertools
import os
import random
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.records import Record, prediction, read_records, text_of, training_examples
from benchmarks.peers.worker import Predictor, main

URI = "http://id.nlm.nih.gov/mesh/"
MLLM_RECORDS = 3000  # It learns a few lexical features, so more records add little.
PUNKT_RECORDS = 3000

# The analyzer's default drops words of under three letters, and with them the D of Vitamin D.
PROJECTS = """\
[DEFAULT]
language=en
vocab=mesh
limit=100

[mesh-bonsai]
backend=omikuji
analyzer=snowball(english,token_min_length=2)
cluster_balanced=False
cluster_k=100
max_depth=3
ngram=2
min_df=4

[mesh-mllm]
backend=mllm
analyzer=snowball(english,token_min_length=1)

[mesh]
backend=ensemble
sources=mesh-bonsai:{bonsai:.2f},mesh-mllm:{mllm:.2f}
"""


def configure(folder: Path, mllm_weight: float) -> None:
    (folder / "projects.cfg").write_text(PROJECTS.format(bonsai=1 - mllm_weight, mllm=mllm_weight))


def write_sentence_model(folder: Path, abstracts: Iterable[str]) -> None:
    """Fit NLTK's unsupervised sentence splitter, which Annif would otherwise download."""
    from nltk.tokenize.punkt import PunktTrainer, save_punkt_params

    target = folder / "nltk_data/tokenizers/punkt_tab/english"
    target.mkdir(parents=True)
    save_punkt_params(PunktTrainer("\n\n".join(abstracts)).get_params(), str(target))


def write_skos(path: Path, descriptors: list[Record]) -> None:
    """MeSH with the alternative labels and the hierarchy that MLLM's features are made from."""
    from rdflib import RDF, SKOS, Graph, Literal, URIRef

    uri_at = {number: URIRef(URI + d["ui"]) for d in descriptors for number in d["tree_numbers"]}
    graph = Graph()
    for descriptor in descriptors:
        concept = URIRef(URI + descriptor["ui"])
        graph.add((concept, RDF.type, SKOS.Concept))
        graph.add((concept, SKOS.prefLabel, Literal(descriptor["name"], lang="en")))
        for term in descriptor["entry_terms"]:
            graph.add((concept, SKOS.altLabel, Literal(term, lang="en")))
        for number in descriptor["tree_numbers"]:
            if parent := uri_at.get(number.rpartition(".")[0]):
                graph.add((concept, SKOS.broader, parent))
                graph.add((parent, SKOS.narrower, concept))
    graph.serialize(path, format="nt", encoding="utf-8")


def write_corpus(path: Path, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8") as out:
        for record in records:
            subjects = " ".join(f"<{URI}{heading['ui']}>" for heading in record["headings"])
            print(" ".join(text_of(record).split()), subjects, sep="\t", file=out)


def open_registry(folder: Path) -> Any:
    import nltk.data
    from annif.registry import AnnifRegistry

    nltk.data.path.insert(0, str(folder / "nltk_data"))
    return AnnifRegistry(str(folder / "projects.cfg"), str(folder / "data"), init_projects=False)


def documents(records: list[Record]) -> list[Any]:
    from annif.corpus import Document

    return [Document(text=text_of(record)) for record in records]


def best_mllm_weight(folder: Path, valid: list[Record]) -> float:
    """The weight that gives the highest micro-F, each weight having its own best threshold."""
    registry = open_registry(folder)
    projects = [registry.get_project(name) for name in ("mesh-bonsai", "mesh-mllm")]
    bonsai, mllm = (project.suggest(documents(valid)).array for project in projects)
    gold = np.zeros(bonsai.shape, dtype=bool)
    for row, record in enumerate(valid):
        gold[row, [projects[0].subjects.by_uri(URI + h["ui"]) for h in record["headings"]]] = True

    def micro_f(weight: float) -> float:
        scores = ((1 - weight) * bonsai + weight * mllm).tocoo()
        hits = np.cumsum(gold[scores.row, scores.col][np.argsort(-scores.data)])
        return float(np.max(2 * hits / (np.arange(1, len(hits) + 1) + gold.sum())))

    return max((step / 20 for step in range(1, 20)), key=micro_f)


def annif(folder: Path, *arguments: str) -> None:
    environment = {**os.environ, "NLTK_DATA": str(folder / "nltk_data")}
    subprocess.run(
        [Path(sys.executable).with_name("annif"), *arguments], cwd=folder, env=environment, check=True
    )


def train(args: argparse.Namespace) -> None:
    folder = args.folder.resolve()
    records, valid = list(read_records(args.corpus)), list(read_records(args.valid))
    # MLLM's few records are best spent on the kind of citation that it will be scored on.
    sources = {record["source"] for record in valid}
    with_abstract = [record for record in records if record["abstract"]]
    random.Random(0).shuffle(with_abstract)
    with_abstract.sort(key=lambda record: record["source"] not in sources)

    configure(folder, mllm_weight=0.5)
    abstracts = (record["abstract"] for record in with_abstract)
    write_sentence_model(folder, itertools.islice(abstracts, PUNKT_RECORDS))
    write_skos(folder / "mesh.nt", list(read_records(args.descriptors)))
    write_corpus(folder / "few.tsv", with_abstract[:MLLM_RECORDS])
    write_corpus(folder / "all.tsv", training_examples(args.corpus, args.descriptors))
    annif(folder, "load-vocab", "mesh", "mesh.nt")
    annif(folder, "train", "mesh-mllm", "few.tsv", f"--jobs={args.jobs}")
    annif(folder, "train", "mesh-bonsai", "all.tsv", f"--jobs={args.jobs}")
    configure(folder, best_mllm_weight(folder, valid))


def load(folder: Path, limit: int) -> Predictor:
    project = open_registry(folder).get_project("mesh")
    project.initialize(parallel=True)
    subjects = project.subjects

    def predict(records: list[Record]) -> list[Record]:
        results = project.suggest(documents(records)).filter(limit=limit)
        return [
            prediction(record, ((subjects[s.subject_id].uri[len(URI) :], s.score) for s in result))
            for record, result in zip(records, results, strict=True)
        ]

    return predict


if __name__ == "__main__":
    main(train, load)
