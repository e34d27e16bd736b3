"""Makes `src/meshtag/data/search.json.gz`, the background frequencies of `meshtag search`.

    python scripts/search_background.py CORPUS_FOLDER MESH_FOLDER

Frequencies come from records on every topic. Records from topical searches only show that a word exists.
Those that the search benchmark's reviews screened are not used at all.
"""

import csv
import gzip
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import msgspec

from meshtag.search.background import FILE, LEAST_PAIR, BackgroundTables, loose_key, plain
from meshtag.search.text_index import words_in
from meshtag.text.words import STOP_WORDS, american

BROAD_SOURCES = ("NCBI-Codeathons/", "zelliott/", "RohanNagar/", "jktjia/")
REVIEWS_SOURCE = "asreview/"
LEAST_WORD = 3


def rows(path: Path) -> Iterator[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as stream:
        yield from csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)


def count_words(corpus: Path) -> tuple[int, Counter[str], Counter[str], Counter[str]]:
    """The broad records, their words, their pairs, and the words of all records."""
    texts, broad, pairs, anywhere = 0, Counter[str](), Counter[tuple[str, str]](), Counter[str]()
    for name in ("unlabelled", "train", "train-more"):
        with gzip.open(corpus / f"{name}.jsonl.gz") as stream:
            for record in map(msgspec.json.decode, stream):
                source = record.get("source") or ""
                if source.startswith(REVIEWS_SOURCE):
                    continue
                words = words_in(f"{record['title']} {record['abstract']}")
                anywhere.update(set(words))
                if record["abstract"] and (name == "unlabelled" or source.startswith(BROAD_SOURCES)):
                    texts += 1
                    broad.update(set(words))
                    pairs.update(set(pairwise(words)))
    forms = {word: plain(word) for word in broad if word.isascii() and word not in STOP_WORDS}
    merged = Counter[str]()
    for (first, second), count in pairs.items():
        if first in forms and second in forms and not (first.isdigit() and second.isdigit()):
            merged[f"{forms[first]} {forms[second]}"] += count
    return texts, broad, merged, anywhere


def further_terms(mesh: Path, known: set[str]) -> dict[str, list[str]]:
    """MeSH's terms that the vocabulary lacks, if they are in natural order and their words are in use."""
    with gzip.open(mesh / "descriptors.jsonl.gz") as stream:
        records = list(map(msgspec.json.decode, stream))
    had = {(r["ui"], loose_key(term)) for r in records for term in (r["name"], *r["entry_terms"])}
    found = defaultdict(list)
    for row in rows(mesh / "terms.tsv.gz"):
        ui, term = row["DescriptorUI"], row["TermName"]
        if "," not in term and known.issuperset(words_in(term)) and (ui, loose_key(term)) not in had:
            had.add((ui, loose_key(term)))
            found[ui].append(term)
    return dict(found)


def main(corpus: Path, mesh: Path) -> None:
    texts, broad, pairs, anywhere = count_words(corpus)
    words = sorted(word for word, count in anywhere.items() if count >= LEAST_WORD and word.isascii())
    indexed = [row["uis"].split() for row in rows(corpus / "headings-only.tsv.gz")]
    classes = defaultdict(list)
    for row in rows(mesh / "pharmacological_actions.tsv.gz"):
        classes[row["PharmActionUI"]].append(row["DescriptorUI"])
    drugs = {member for members in classes.values() for member in members}
    substances = {row["ui"]: row["name"] for row in rows(mesh / "supplementary.tsv.gz") if row["ui"] in drugs}
    respelt = defaultdict(list)
    for word in words:
        if american(word) != word:
            respelt[american(word)].append(word)
    changes = rows(mesh / "changes_2024_2026.tsv")
    tables = BackgroundTables(
        texts=texts,
        words=words,
        word_counts=[broad[word] for word in words],
        respelt=dict(respelt),
        pairs={pair: count for pair, count in sorted(pairs.items()) if count >= LEAST_PAIR},
        indexed=len(indexed),
        headings=dict(sorted(Counter(ui for uis in indexed for ui in uis).items())),
        drug_classes=dict(classes),
        substances=substances,
        former_names={row["name_2024"]: row["ui"] for row in changes if row["kind"] != "new"},
        entry_terms=further_terms(mesh, set(words)),
    )
    FILE.write_bytes(gzip.compress(msgspec.json.encode(tables), mtime=0))
    print(
        f"{texts:,} texts, {len(words):,} words, {len(tables.pairs):,} pairs, {FILE.stat().st_size:,} bytes"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
