"""Recall and hits of searches drafted from ten papers of a real review, and the time that drafting takes.

python -m benchmarks.search [CORPUS_FOLDER] [--model DIR] [--draws N] [--first-draw N] [--speed]

The folder holds reviews.tsv, train.jsonl.gz and train-more.jsonl.gz. Each query is read back from its
PubMed text by the small evaluator here, which shares only the index of words with the product.
"""

import argparse
import csv
import gzip
import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import msgspec
import numpy as np

from benchmarks.measure import markdown_table, measure, meshtag_command
from meshtag import Indexer
from meshtag.arrays import Array
from meshtag.citation import AssignedHeading, Citation
from meshtag.search.checking import check_strategy
from meshtag.search.draft import Draft, lines_of, query_of
from meshtag.search.drafting import draft_search
from meshtag.search.reading import read_strategy
from meshtag.search.report import numbered
from meshtag.search.seeds import SeedSet, seeds_of
from meshtag.search.syntax import PARSERS, SYNTAXES
from meshtag.search.text_index import TextIndex, words_in
from meshtag.search.thesaurus import Thesaurus

SEEDS = 10
_TERM = re.compile(r'"([^"]*)"\[(mh|nm|tiab)\]')


class Record(msgspec.Struct):
    id: str | None
    title: str
    abstract: str
    headings: list[AssignedHeading]
    supplementary: list[AssignedHeading | str] = []


class Cached(msgspec.Struct):
    ids: list[str | None]
    words: list[str]
    postings: dict[str, list[int]]  # by UI
    included: dict[str, Record]


def records_in(folder: Path) -> Iterator[Record]:
    for name in ("train", "train-more"):
        with gzip.open(folder / f"{name}.jsonl.gz") as stream:
            yield from map(msgspec.json.Decoder(Record).decode, stream)


def build_cache(folder: Path, cache: Path, included: set[str]) -> None:
    records, postings = list(records_in(folder)), defaultdict(list)
    for number, record in enumerate(records):
        for label in (*record.headings, *record.supplementary):
            postings[label if isinstance(label, str) else label.ui].append(number)
    index = TextIndex.of(text for record in records for text in (record.title, record.abstract))
    cache.mkdir(exist_ok=True)
    np.save(cache / "tokens.npy", index.tokens)
    np.save(cache / "order.npy", index.order.astype(np.int32))
    wanted = {record.id: record for record in records if record.id in included}
    cached = Cached([record.id for record in records], list(index.words), dict(postings), wanted)
    (cache / "records.msgpack").write_bytes(msgspec.msgpack.encode(cached))


class Database:
    """The corpus, searched as PubMed would. Its index is kept in the temporary folder for the next run."""

    def __init__(self, folder: Path, included: set[str], indexer: Indexer) -> None:
        cache = Path(tempfile.gettempdir(), f"meshtag-search-{(folder / 'train.jsonl.gz').stat().st_size}")
        if not (cache / "records.msgpack").exists():
            build_cache(folder, cache, included)
        self.cached = msgspec.msgpack.decode((cache / "records.msgpack").read_bytes(), type=Cached)
        self.index = TextIndex(self.cached.words, np.load(cache / "tokens.npy"), np.load(cache / "order.npy"))
        self.rows = {pmid: row for row, pmid in enumerate(self.cached.ids)}
        self.vocabulary = indexer.vocabulary
        self.below = self.vocabulary.tree.ancestors.T.tocsr()

    def citation(self, pmid: str, with_mesh: bool) -> Citation:
        record = self.cached.included[pmid]
        headings = tuple(record.headings) if with_mesh else ()
        return Citation(id=pmid, title=record.title, abstract=record.abstract, headings=headings)

    def search(self, query: str, text_only: bool = False) -> Array:
        """A draft is an AND of ORs."""
        found = np.ones(len(self.cached.ids), bool)
        for block in query.split(" AND "):
            assert re.fullmatch(r"\(?(?: OR )*\)?", _TERM.sub("", block)), block
            in_block = np.zeros_like(found)
            for text, tag in _TERM.findall(block):
                if tag == "tiab" or not text_only:
                    in_block[self._rows(text, tag)] = True
            found &= in_block
        return found

    def _rows(self, text: str, tag: str) -> Array | list[int]:
        vocabulary = self.vocabulary
        if tag == "tiab":
            *leading, last = words_in(text)
            return self.index.text_at(self.index.starts((*leading, last + "*" * text.endswith("*")))) // 2
        if tag == "nm":
            number = vocabulary.supplementary.resolve(text)
            uis = [] if number is None else [vocabulary.supplementary.ui(number)]
        else:
            number = vocabulary.resolve(text)
            uis = [vocabulary.uis[n] for n in (number, *self.below[[number]].indices)]
        return [row for ui in uis for row in self.cached.postings.get(ui, ())]


@dataclass(frozen=True)
class Trial:
    review: str
    recall: float
    text_recall: float
    hits_per_screened: float
    passes_check: bool


def reviews_in(folder: Path) -> dict[str, dict[str, bool]]:
    """Whether each review included each paper that it screened."""
    reviews: dict[str, dict[str, bool]] = defaultdict(dict)
    with (folder / "reviews.tsv").open() as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            reviews[row["review"]][row["pmid"]] = row["included"] == "1"
    return reviews


def passes_check(draft: Draft, seeds: SeedSet) -> bool:
    """Whether every seed is found in both syntaxes. Only a seed that the draft names may ever be missed."""
    texts = (numbered(lines_of(draft.required), SYNTAXES[name]) for name in PARSERS)
    results = [check_strategy(read_strategy(text, "draft"), seeds) for text in texts]
    for result in results:
        assert not any(line.problems for line in result.lines), result.lines
        assert all(n in draft.misfits for n, seed in enumerate(result.seeds) if seed.failures), result.seeds
    return all(result.passed for result in results)


def run_trial(
    review: str, decisions: dict[str, bool], draw: int, with_mesh: bool, database: Database, indexer: Indexer
) -> Trial:
    included = sorted(pmid for pmid, decision in decisions.items() if decision)
    drawn = random.Random(draw).sample(included, SEEDS)
    thesaurus = Thesaurus(indexer.vocabulary)
    results = indexer.index(database.citation(pmid, with_mesh) for pmid in drawn)
    seeds = SeedSet(seeds_of(results, thesaurus), thesaurus)
    draft = draft_search(seeds)
    query = SYNTAXES["pubmed"].write(query_of(draft.required))
    others = [database.rows[pmid] for pmid in included if pmid not in drawn]
    found, by_text = database.search(query), database.search(query, text_only=True)
    hits = found.sum() / len(decisions)
    return Trial(review, found[others].mean(), by_text[others].mean(), hits, passes_check(draft, seeds))


def summary(name: str, trials: list[Trial]) -> list[str]:
    return [
        name,
        f"{mean(trial.recall for trial in trials):.3f}",
        f"{mean(trial.text_recall for trial in trials):.3f}",
        f"{median(trial.hits_per_screened for trial in trials):.2f}",
        f"{sum(trial.passes_check for trial in trials)} of {len(trials)}",
    ]


def report_recall(folder: Path, draws: range, model: Path | None) -> None:
    reviews, indexer = reviews_in(folder), Indexer.load(model)
    included = {pmid for decisions in reviews.values() for pmid, decision in decisions.items() if decision}
    database = Database(folder, included, indexer)
    for with_mesh in (True, False):
        trials = [
            run_trial(review, decisions, draw, with_mesh, database, indexer)
            for review, decisions in reviews.items()
            for draw in draws
        ]
        rows = [summary(review, [trial for trial in trials if trial.review == review]) for review in reviews]
        first = "Seeds with their MeSH" if with_mesh else "Seeds without it"
        header = [first, "Mean recall", "By text alone", "Median hits / screened", "Pass their own check"]
        print(markdown_table(header, [*rows, summary("All", trials)]), end="\n\n", flush=True)


def report_speed(folder: Path) -> None:
    screened = max(reviews_in(folder).values(), key=len)
    records = [record for record in records_in(folder) if record.id in screened]
    records.sort(key=lambda record: not screened[record.id or ""])
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        for count, target in ((10, 3), (1_000, 20)):
            seeds = Path(temporary, f"{count}.jsonl")
            seeds.write_bytes(msgspec.json.Encoder().encode_lines(records[:count]))
            run = measure(meshtag_command("search", seeds), memory=False)
            rows.append([f"{count:,}", f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", target])
    print(markdown_table(["Seeds", "Seconds", "CPU seconds", "Target"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("../shared/corpus"))
    parser.add_argument("--draws", type=int, default=3, help="of ten seeds, for each review")
    parser.add_argument("--first-draw", type=int, default=0, help="the random seed of the first draw")
    parser.add_argument("--model", type=Path, help="for the recall; by default the bundled one")
    parser.add_argument("--speed", action="store_true", help="time the command instead")
    arguments = parser.parse_args()
    if arguments.speed:
        report_speed(arguments.folder)
    else:
        draws = range(arguments.first_draw, arguments.first_draw + arguments.draws)
        report_recall(arguments.folder, draws, arguments.model)


if __name__ == "__main__":
    main()
