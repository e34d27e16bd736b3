"""How the cost of `meshtag build` grows: python -m benchmarks.build [--records N...] [--shared DIR]

Synthetic PubMed files are served on the loopback interface, downloaded and trained on with one job. As in a
large corpus, the members are trained once, and a twentieth of the records is held out for the reranker.
"""

import argparse
import gzip
import hashlib
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import psutil

from benchmarks.measure import MEGABYTE, markdown_table
from benchmarks.peers.records import Record, read_records
from benchmarks.synthetic import mixtures
from meshtag.arrays import batched
from meshtag.corpus.filters import Selection
from meshtag.corpus.labelled import Files
from meshtag.mesh import Vocabulary, load_vocabulary
from meshtag.nlm.corpus import DownloadRequest, download_corpus
from meshtag.progress import Progress
from meshtag.training import train

VALID = 200
PROJECTED = (1_000_000, 10_000_000)
# The size of corpus at which a stage stops growing, with the default options.
CAPS = {
    "Indexing neighbours": 4_000_000,
    "Label network": 1_000_000,
    "Embedding": 500_000,
    "Contexts of mentions": 1_000_000,  # with the labels' frequencies, which come just before
    "Qualifier classifiers": 200_000,
    "Publication type classifiers": 200_000,
    "Period classifiers": 200_000,
    "Reranker": 360_000,
}


class Stages(Progress):
    """Charges CPU time and memory to the task that ends next, and notes the folder's size at each end."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.seconds: dict[str, float] = {}
        self.memory: Counter[str] = Counter()
        self.disk: Counter[str] = Counter()
        self._since, self._peak, self._reranking = time.process_time(), 0, False

    def note(self, message: str) -> None:
        self._reranking |= message.startswith("Reranker")

    @contextmanager
    def task(self, description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        yield lambda steps: None
        self.end(description)

    def end(self, description: str) -> None:
        name = "Reranker" if self._reranking else description.capitalize()
        self.seconds[name] = self.seconds.get(name, 0) + time.process_time() - self._since
        size = sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())
        self.memory |= {name: max(self._peak, psutil.Process().memory_info().rss)}
        self.disk |= {name: size}
        self._since, self._peak = time.process_time(), 0

    def watch(self, finished: threading.Event) -> None:
        process = psutil.Process()
        while not finished.wait(0.25):
            self._peak = max(self._peak, process.memory_info().rss)


def article(record: Record) -> str:
    def element(tag: str, text: object, attributes: str = "") -> str:
        return f"<{tag}{attributes}>{escape(str(text))}</{tag}>"

    def starred(tag: str, term: Record) -> str:
        attributes = f' UI="{term.get("ui", "")}" MajorTopicYN="{"Y" if term.get("major") else "N"}"'
        return element(tag, term.get("name") or term["ui"], attributes)

    headings = "".join(
        f"<MeshHeading>{starred('DescriptorName', heading)}"
        f"{''.join(starred('QualifierName', own) for own in heading.get('qualifiers') or ())}</MeshHeading>"
        for heading in record["headings"]
    )
    uis = (own["ui"] for own in record["supplementary"])
    concepts = "".join(element("SupplMeshName", ui, f' UI="{ui}"') for ui in uis)
    types = "".join(element("PublicationType", name) for name in record["publication_types"] or ())
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{record["id"]}</PMID><Article><Journal>'
        f"<JournalIssue><PubDate>{element('Year', record['year'])}</PubDate></JournalIssue>"
        f"{element('Title', record['journal'])}</Journal>{element('ArticleTitle', record['title'])}"
        f"<Abstract>{element('AbstractText', record['abstract'])}</Abstract>"
        f"<PublicationTypeList>{types}</PublicationTypeList></Article>"
        f"<SupplMeshList>{concepts}</SupplMeshList><MeshHeadingList>{headings}</MeshHeadingList>"
        "</MedlineCitation></PubmedArticle>\n"
    )


def publish(records: Iterable[Record], folder: Path) -> None:
    folder.mkdir()
    for number, some in enumerate(batched(records, 30_000), 1):
        text = f"<PubmedArticleSet>\n{''.join(map(article, some))}</PubmedArticleSet>"
        content, name = gzip.compress(text.encode(), 1), f"pubmed26n{number:04}.xml.gz"
        (folder / name).write_bytes(content)
        (folder / f"{name}.md5").write_text(hashlib.md5(content).hexdigest())


def measure_build(real: list[Record], vocabulary: Vocabulary, records: int, scratch: Path) -> Stages:
    publish(mixtures(real, records + VALID, "synthetic"), scratch / "baseline")
    folder, finished = scratch / "build", threading.Event()
    corpus, valid = folder / "train.jsonl.gz", folder / "valid.jsonl.gz"
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=str(scratch))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        os.environ.update(MESHTAG_PUBMED_URL=f"http://127.0.0.1:{server.server_port}", no_proxy="127.0.0.1")
        stages = Stages(folder)
        threading.Thread(target=stages.watch, args=(finished,), daemon=True).start()
        request = DownloadRequest(selection=Selection(), every_file=True, updates=False, valid_size=VALID)
        download_corpus(request, corpus, valid, progress=stages)
        server.shutdown()
    settings = {"reranker_records": min(records // 21, 18_000)}
    files = Files([corpus]), Files([valid])
    train("stack", *files, vocabulary, folder / "model", settings=settings, progress=stages)
    stages.end("Reranker")
    finished.set()
    return stages


def projected(seconds: dict[int, float], records: int, cap: int | None) -> float:
    """On the line through the two largest sizes."""
    (small, before), (large, after) = sorted(seconds.items())[-2:]
    slope = max(after - before, 0) / (large - small)
    return after + slope * max(min(records, cap or records) - large, 0)


def table(runs: dict[int, Stages]) -> str:
    rows = []
    for name in runs[max(runs)].seconds:
        seconds = {records: run.seconds.get(name, 0) for records, run in runs.items()}
        cells = [
            f"{seconds[records]:.1f} s, {run.memory[name] / MEGABYTE:,.0f} MB, "
            f"{run.disk[name] / MEGABYTE:,.1f} MB"
            for records, run in runs.items()
        ]
        sizes = PROJECTED if len(runs) > 2 else ()  # the smallest run includes costs of starting
        rows.append([name, *cells, *(f"{projected(seconds, n, CAPS.get(name)) / 60:,.1f}" for n in sizes)])
    header = ["Stage", *(f"{records:,}: CPU, memory, disk" for records in runs)]
    return markdown_table(header + [f"{records:,}: CPU minutes, projected" for records in sizes], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared")
    parser.add_argument("--records", type=int, nargs="+", default=[2000, 30_000, 150_000], metavar="N")
    arguments = parser.parse_args()
    real = [
        record
        for name in ("train", "train-more")
        for record in read_records(arguments.shared / "corpus" / f"{name}.jsonl.gz")
        if record["abstract"] and record["title"] and "supplementary" in record
    ]
    vocabulary, runs = load_vocabulary(arguments.shared / "mesh"), {}
    for records in sorted(arguments.records):  # the smallest also pays for imports and compiling
        with TemporaryDirectory() as scratch:
            runs[records] = measure_build(real, vocabulary, records, Path(scratch))
        print(table(runs), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
