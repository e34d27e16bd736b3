"""How often each warning is given, on held-out texts and on MEDLINE records, and what that costs.

python -m benchmarks.screening MEDLINE_RECORDS
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import meshtag
from benchmarks.measure import markdown_table
from meshtag.arrays import batched
from meshtag.citation import Citation
from meshtag.indexer.screening import WARNINGS, Screening
from meshtag.text import Batch
from meshtag.text.lexicon import bundled_word_weights


def held_out(name: str) -> list[Citation]:
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    texts = (line.partition("\t") for line in lines if not line.startswith("#"))
    return [Citation(title=title, abstract=abstract) for title, _, abstract in texts]


def sets(medline: list[Citation]) -> Iterator[tuple[str, list[Citation]]]:
    yield "MEDLINE", medline
    yield "MEDLINE, titles alone", [Citation(title=citation.title) for citation in medline]
    yield "Clinical titles with a lay word", held_out("clinical.txt")
    other = held_out("other-fields.txt")
    yield "Other fields, with abstracts", [citation for citation in other if citation.abstract]
    yield "Other fields, titles alone", [Citation(title=citation.title) for citation in other]
    yield "Other languages", held_out("foreign.txt")


def measure(citations: list[Citation]) -> list[str]:
    warnings, seconds = [], 0.0
    for group in batched(citations, 192):
        batch = Batch(group)
        Screening.of(group, batch)  # tokenises, as the model must anyway, and loads the identifier
        start = time.process_time()
        warnings += Screening.of(group, batch).warnings()
        seconds += time.process_time() - start
    counts = Counter(name for each in warnings for name in each)
    flagged = [*(counts[name] for name in WARNINGS), sum(map(bool, warnings))]
    shares = [f"{count / len(citations):.1%}" for count in flagged]
    return [str(len(citations)), *shares, f"{1e6 * seconds / len(citations):.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("medline", type=Path)
    medline = list(meshtag.read(parser.parse_args().medline))
    start = time.process_time()
    bundled_word_weights()
    print(f"The lexicon loads in {1e3 * (time.process_time() - start):.0f} ms of CPU.\n")
    rows = [[name, *measure(citations)] for name, citations in sets(medline)]
    print(markdown_table(["Texts", "Number", *WARNINGS, "Any", "CPU µs a record"], rows))


if __name__ == "__main__":
    main()
