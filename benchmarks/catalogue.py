"""How well the abstracts of PDF files are found, and what MARC and a long thesis cost.

python -m benchmarks.catalogue documents valid.jsonl.gz
python -m benchmarks.catalogue marc valid.jsonl.gz
python -m benchmarks.catalogue thesis valid.jsonl.gz
"""

import io
import json
import random
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import click
import pymarc
import pypdfium2
from rapidfuzz import fuzz

from benchmarks.measure import markdown_table, measure, meshtag_command
from benchmarks.typesetting import LAYOUTS, WRITERS, blocks_of
from meshtag import Citation, Indexer, read

SAME = 97  # of 100, the similarity at which a text counts as found
corpus_argument = click.argument("corpus", type=click.Path(exists=True, path_type=Path))


def with_abstracts(corpus: Path) -> list[Citation]:
    return [citation for citation in read(corpus) if len(citation.abstract) > 250 and citation.headings]


def micro_f(indexer: Indexer, texts: Sequence[Citation], truths: Sequence[Citation]) -> float:
    found = [{heading.ui for heading in headings} for _, headings in indexer.index(texts)]
    true = [{heading.ui for heading in citation.headings} for citation in truths]
    return 2 * sum(len(a & b) for a, b in zip(found, true, strict=True)) / sum(map(len, found + true))


@click.group(help=__doc__)
def main() -> None: ...


@main.command()
@corpus_argument
@click.option("--records", default=100)
@click.option("--seed", default=0)
def documents(corpus: Path, records: int, seed: int) -> None:
    """Set each record as an article and as a thesis, taking layouts and PDF writers in turn."""
    rng, everything, indexer = random.Random(seed), with_abstracts(corpus), Indexer.load()
    sample = rng.sample(everything, records)
    clean = micro_f(indexer, [Citation(title=c.title, abstract=c.abstract) for c in sample], sample)
    rows = []
    for kind in ("article", "thesis"):
        layouts = [layout for layout in LAYOUTS if ("thesis" in layout) == (kind == "thesis")]
        settings = cycle((layout, writer) for layout in layouts for writer in ("ReportLab", "fpdf2"))
        found, missed = [], defaultdict(list)
        for citation, (layout, writer) in zip(sample, settings, strict=False):
            body = [other.abstract for other in rng.sample(everything, 3)]
            content = WRITERS[writer](
                blocks_of(layout, citation.title, citation.abstract, body), "Author et al."
            )
            found += read(io.BytesIO(content))
            for part in ("title", "abstract"):
                if fuzz.ratio(getattr(found[-1], part).lower(), getattr(citation, part).lower()) < SAME:
                    missed[part].append(f"{citation.id} ({layout}, {writer})")
        counts = [records - len(missed[part]) for part in ("abstract", "title")]
        rows.append([kind, records, *counts, f"{micro_f(indexer, found, sample):.3f}", f"{clean:.3f}"])
        click.echo(f"{kind}, missed: {dict(missed)}", err=True)
    click.echo(
        markdown_table(["Set as", "Files", "Abstract found", "Title found", "Micro-F", "Clean text"], rows)
    )


def as_marc(citation: Citation) -> bytes:
    """A record of 20 fields, as a catalogue might hold for a thesis."""
    record = pymarc.Record(force_utf8=True)
    record.add_field(
        pymarc.Field("001", data=citation.id), pymarc.Field("008", data="200101s2020" + " " * 29)
    )
    texts = {
        "100": "Author, Ann.",
        "245": citation.title,
        "520": citation.abstract[:4000],
        "650": "Medicine.",
    }
    for tag in "020 035 035 040 082 100 245 264 300 336 337 338 502 504 520 650 710 952".split():  # noqa: SIM905
        subfields = [pymarc.Subfield("a", texts.get(tag, "A value")), pymarc.Subfield("2", "source")]
        record.add_field(pymarc.Field(tag, pymarc.Indicators("0", "0"), subfields))
    return record.as_marc()


def as_json(citation: Citation) -> bytes:
    return (
        json.dumps({"id": citation.id, "title": citation.title, "abstract": citation.abstract}).encode()
        + b"\n"
    )


@main.command()
@corpus_argument
@click.option("--records", default=20_000)
def marc(corpus: Path, records: int) -> None:
    """Index the same records from and to JSON Lines and MARC, and a fifth as many to compare memory."""
    citations, rows = with_abstracts(corpus), []
    with tempfile.TemporaryDirectory() as folder:
        for format, count in (("jsonl", records), ("marc", records), ("marc", records // 5)):
            encoded = list(map(as_json if format == "jsonl" else as_marc, citations))
            (path := Path(folder, format)).write_bytes(b"".join(islice(cycle(encoded), count)))
            run = measure(meshtag_command("index", path, "--format", format))
            rows.append(
                [format, f"{count:,}", f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}"]
            )
    click.echo(markdown_table(["Format", "Records", "Seconds", "CPU seconds", "Peak MB"], rows))


@main.command()
@corpus_argument
def thesis(corpus: Path) -> None:
    """Index a thesis of about 300 pages from a cold start, with its abstract and without."""
    first, *others = with_abstracts(corpus)
    body, rows = [citation.abstract for citation in islice(cycle(others), 640)], []
    with tempfile.TemporaryDirectory() as folder:
        for label, abstract in (("With an abstract", first.abstract), ("Without", "")):
            content = WRITERS["fpdf2"](blocks_of("thesis", first.title, abstract, body), "A running head")
            (path := Path(folder, "thesis.pdf")).write_bytes(content)
            run = measure(meshtag_command("index", path), memory=False)
            rows.append(
                [label, len(pypdfium2.PdfDocument(content)), f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}"]
            )
    click.echo(markdown_table(["Thesis", "Pages", "Seconds", "CPU seconds"], rows))


if __name__ == "__main__":
    main()
