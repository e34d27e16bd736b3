"""How close the counts of `meshtag summarize` are, and what it costs.

    python -m benchmarks.summarize accuracy test.jsonl.gz [--model DIR]
    python -m benchmarks.summarize scale valid.jsonl.gz [--model DIR] [--records 200000]

The corpus must be one that the model was neither trained nor calibrated on, if accuracy is measured.
The targets are a median error of at most 5% for the diseases of an unindexed file, with about nine intervals
in ten holding; and 200,000 records in under 30 seconds and 600 MB, with a report of under 10 MB.
"""

import argparse
import csv
import gzip
import json
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.measure import MEGABYTE, markdown_table, measure, meshtag_command
from meshtag import Mesh

COMMONEST = 20
DISEASES = ("C", "F03")  # with the mental disorders
Line = dict[str, Any]


def output_of(*arguments: object) -> str:
    return subprocess.run(meshtag_command(*arguments), check=True, capture_output=True, text=True).stdout


def lines_of(path: Path) -> list[Line]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as stream:
        return [json.loads(line) for line in stream]


def plain_count(records: Iterable[Line], mesh: Mesh, depth: int, tops: tuple[str, ...]) -> Counter[str]:
    """The records under each descriptor that stands at this depth, from tree numbers alone."""
    owners = {
        number: descriptor.ui
        for descriptor in mesh
        if any(n.count(".") == depth - 1 and n.startswith(tops) for n in descriptor.tree_numbers)
        for number in descriptor.tree_numbers
    }
    counts: Counter[str] = Counter()
    for record in records:
        known = filter(None, (mesh.get(heading["ui"]) for heading in record["headings"]))
        numbers = [number for descriptor in known for number in descriptor.tree_numbers]
        above = {number[:end] for number in numbers for end in range(3, len(number) + 1, 4)}
        counts.update({owners[number] for number in above if number in owners})
    return counts


def judged(estimates: dict[str, Line], truth: Counter[str]) -> list[str]:
    """The median error of the commonest categories, and how often and how widely the intervals hold."""
    commonest = [ui for ui, _ in truth.most_common(COMMONEST)]
    found = {ui: estimates.get(ui, {"count": 0, "low": 0, "high": 0}) for ui in {*truth, *estimates}}
    errors = [found[ui]["count"] / truth[ui] - 1 for ui in commonest]
    row = [f"{statistics.median(map(abs, errors)):.1%}", f"{statistics.mean(errors):+.1%}"]
    if not any("low" in estimate for estimate in estimates.values()):
        return [*row, "", "", ""]
    holds = {ui: estimate["low"] <= truth[ui] <= estimate["high"] for ui, estimate in found.items()}
    width = statistics.median((found[ui]["high"] - found[ui]["low"]) / truth[ui] / 2 for ui in commonest)
    listed = f"{statistics.mean(holds[ui] for ui in estimates):.0%} of {len(estimates):,}"
    return [*row, f"{sum(holds[ui] for ui in commonest)} of {len(commonest)}", f"±{width:.0%}", listed]


def accuracy(corpus: Path, model: Path | None, folder: Path) -> None:
    mesh, with_model = Mesh.load(model), ["--model", model] if model else []
    indexed, ranked = folder / "indexed.jsonl", folder / "ranked.jsonl"
    output_of("index", corpus, *with_model, "-o", indexed)
    output_of("index", corpus, *with_model, "--threshold", 0, "--limit", 100, "-o", ranked)
    cases = [
        ("Diseases, depth 1", 1, DISEASES, {"the unindexed file": corpus, "the indexed file": indexed}),
        ("All branches, depth 2", 2, ("",), {"--threshold 0": ranked, "the indexed file": indexed}),
    ]
    rows = []
    for name, depth, tops, files in cases:
        truth = plain_count(lines_of(corpus), mesh, depth, tops)
        options = [
            *with_model,
            "--depth",
            depth,
            *(["--branch", *tops] if any(tops) else []),
            "--format",
            "json",
        ]
        own = json.loads(output_of("summarize", corpus, *options, "--headings", "own"))
        if {row["ui"]: row["count"] for row in own} != truth:
            raise SystemExit(f"{name}: --headings own differs from the plain count")
        for label, path in files.items():
            estimates = {row["ui"]: row for row in json.loads(output_of("summarize", path, *options))}
            rows.append([name, f"Estimated from {label}", *judged(estimates, truth)])
        listed = {ui: {"count": n} for ui, n in plain_count(lines_of(indexed), mesh, depth, tops).items()}
        rows.append([name, "Suggested headings, counted as they stand", *judged(listed, truth)])
    header = ["Categories", "Count", "Median error", "Mean error", "Intervals that hold", "Median margin"]
    print(markdown_table([*header, "Of all listed categories"], rows))


def enlarged(indexed: Path, count: int) -> Path:
    """The indexed records over and over, each with an id, a title, a year and a cost of its own."""
    rng, path = random.Random(0), indexed.with_stem(str(count))
    is_csv = indexed.suffix == ".csv"
    with indexed.open(encoding="utf-8", newline="") as source, path.open("w", encoding="utf-8") as target:
        records = list(csv.DictReader(source) if is_csv else map(json.loads, source))
        writer = csv.DictWriter(target, {**records[0], "year": 0, "cost": 0})
        if is_csv:
            writer.writeheader()
        for number in range(count):
            record = records[number % len(records)]
            record = record | {"id": str(number), "title": f"{record['title']} ({number})"}
            record |= {"year": f"FY{rng.randrange(2005, 2025)}", "cost": f"${rng.randrange(10**4, 10**6):,}"}
            writer.writerow(record) if is_csv else target.write(json.dumps(record) + "\n")
    return path


def scale(corpus: Path, model: Path | None, folder: Path, count: int) -> None:
    with_model, rows = ["--model", model] if model else [], []
    for ending in ("jsonl", "csv"):
        indexed, report = folder / f"indexed.{ending}", folder / "report.html"
        output_of("index", corpus, *with_model, "-o", indexed)
        for size in (count // 4, count):
            path = enlarged(indexed, size)
            options = [*with_model, "--by", "year", "--weight", "cost", "-o", report]
            run = measure(meshtag_command("summarize", path, *options))
            sizes = (f"{file.stat().st_size / MEGABYTE:,.1f}" for file in (path, report))
            costs = f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{run.peak_mb:.0f}"
            rows.append([ending, f"{size:,}", *costs, *sizes])
            print(*rows[-1], file=sys.stderr)
            path.unlink()
    print(
        markdown_table(
            ["Input", "Records", "Seconds", "CPU seconds", "Peak MB", "Input MB", "Report MB"], rows
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["accuracy", "scale"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--records", type=int, default=200_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "accuracy":
            accuracy(options.corpus, options.model, Path(folder))
        else:
            scale(options.corpus, options.model, Path(folder), options.records)


if __name__ == "__main__":
    main()
