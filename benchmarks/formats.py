"""Memory against file size for each streamed format, and PubMed XML's speed beside pubmed_parser.

python -m benchmarks.formats PUBMED_XML [--records 3000] [--index]

The records of PUBMED_XML are repeated to fill the files. By default a process that only reads is
measured, where any growth shows best; with --index, the whole `meshtag index` command.
"""

import argparse
import gzip
import importlib.util
import io
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from html import escape
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measure import markdown_table, measure, meshtag_command
from meshtag.citation import Citation, Headings
from meshtag.formats import corpus_line, read, write
from meshtag.formats.record import original_in

READ_ONLY = "import sys, meshtag; sum(1 for _ in meshtag.read(sys.argv[1]))"


def _written(format: str, citation: Citation) -> str:
    stream = io.BytesIO()
    write([(citation, Headings())], stream, format)
    return stream.getvalue().decode()


def _pubmed(citation: Citation) -> str:
    original = original_in("pubmed-xml", citation)
    if original is None:
        raise SystemExit("the sample must be PubMed XML")
    return f"{original.text}\n"


def _row(citation: Citation) -> str:
    cells = (citation.id or "", citation.title, citation.abstract)
    return ",".join('"{}"'.format(cell.replace('"', '""')) for cell in cells) + "\n"


# For each format: what opens a file, one record, and what closes the file.
LAYOUTS: dict[str, tuple[str, Callable[[Citation], str], str]] = {
    "pubmed-xml": ("<PubmedArticleSet>\n", _pubmed, "</PubmedArticleSet>\n"),
    "medline": ("", lambda c: _written("medline", c), ""),
    "ris": ("", lambda c: _written("ris", c), ""),
    "bibtex": ("", lambda c: _written("bibtex", c), ""),
    "jsonl": ("", lambda c: corpus_line(c).decode(), ""),
    "csv": ("pmid,title,abstract\n", _row, ""),
    "bioasq": (
        '{"articles": [\n',
        lambda c: json.dumps({"pmid": c.id, "title": c.title, "abstractText": c.abstract}) + ",\n",
        '{"title": ""}]}',
    ),
    "endnote-xml": (
        "<xml><records>",
        lambda c: (
            f"<record><titles><title>{escape(c.title)}</title></titles>"
            f"<abstract>{escape(c.abstract)}</abstract></record>"
        ),
        "</records></xml>",
    ),
    "jats": (
        "<pmc-articleset>",
        lambda c: (
            f"<article><front><article-meta><title-group><article-title>{escape(c.title)}</article-title>"
            f"</title-group><abstract><p>{escape(c.abstract)}</p></abstract></article-meta></front></article>"
        ),
        "</pmc-articleset>",
    ),
    "wos": ("FN Web of Science\nVR 1.0\n", lambda c: f"PT J\nTI {c.title}\nAB {c.abstract}\nER\n\n", "EF\n"),
    "oclc": ("", lambda c: f"[pmid:{c.id}]\t[title:{c.title}]\t[abstract:{c.abstract}]\n", ""),
    "annif-tsv": ("", lambda c: f"{c.title} {c.abstract}\t<http://id.nlm.nih.gov/mesh/D006801>\n", ""),
}


def fill(path: Path, format: str, sample: list[Citation], count: int) -> Path:
    start, record, end = LAYOUTS[format]
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(start)
        stream.writelines(islice(cycle(map(record, sample)), count))
        stream.write(end)
    return path


def memory_row(format: str, sample: list[Citation], count: int, path: Path, index: bool) -> list[str]:
    command = [sys.executable, "-c", READ_ONLY, str(path)]
    if index:
        command = meshtag_command("index", path, "--format", "jsonl")
    runs = []
    for size in (count, 10 * count):
        fill(path, format, sample, size)
        runs.append(measure(command))
    small, large = runs
    growth = f"{large.peak_mb / small.peak_mb - 1:+.0%}"
    return [
        format,
        f"{small.peak_mb:.0f}",
        f"{large.peak_mb:.0f}",
        growth,
        f"{10 * count / large.seconds:,.0f}",
    ]


def rate(records: Iterable[object]) -> float:
    """Records a second of CPU time."""
    started = time.process_time()
    return sum(1 for _ in records) / (time.process_time() - started)


def compare_speed(path: Path) -> None:
    """The best pass of each. They take turns, so that a slow spell of the machine does not hit only one."""
    if importlib.util.find_spec("pubmed_parser") is None:
        print("\nTo compare PubMed XML's speed with pubmed_parser's: pip install pubmed-parser")
        return
    parser = importlib.import_module("pubmed_parser")
    passes = [(rate(read(path)), rate(parser.parse_medline_xml(str(path)))) for _ in range(9)]
    ours, theirs = map(max, zip(*passes, strict=True))
    print(f"\nPubMed XML, records a CPU second: meshtag {ours:,.0f}")
    print(f"pubmed_parser {theirs:,.0f}; meshtag is {ours / theirs:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sample", type=Path, metavar="PUBMED_XML")
    parser.add_argument(
        "--records", type=int, default=3000, help="in the small files; the large have 10 times"
    )
    parser.add_argument("--index", action="store_true")
    parser.add_argument("--formats", nargs="*", choices=list(LAYOUTS), default=list(LAYOUTS))
    options = parser.parse_args()
    sample, count = list(islice(read(options.sample), options.records)), options.records
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "records"
        rows = [memory_row(name, sample, count, path, options.index) for name in options.formats]
        header = ["Format", f"MB, {count:,} records", f"MB, {10 * count:,}", "Growth", "Records a second"]
        print(markdown_table(header, rows))
        packed = path.with_suffix(".xml.gz")  # as NLM ships it, and as pubmed_parser needs it
        packed.write_bytes(gzip.compress(fill(path, "pubmed-xml", sample, count).read_bytes(), 6))
        compare_speed(packed)


if __name__ == "__main__":
    main()
