"""The bundled model's misses and false alarms on the first validation records, sorted by cause.

python -m benchmarks.errors [--shared DIR] [--records N]
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import meshtag
from benchmarks.measure import markdown_table
from benchmarks.peers.systems import REPOSITORY
from meshtag.citation import Citation

CANDIDATES = 100
CAUSES = {
    "tag": "A check tag",
    "relative": "Its parent or child was given instead",
    "named": "Named in the text",
    "unnamed": "Not named, but among the first 100 candidates",
    "absent": "Not among those",
}


def errors(indexer: meshtag.Indexer, citation: Citation) -> Iterator[tuple[str, bool]]:
    """For each error, the first cause that fits, and whether it is a miss."""
    vocabulary, text = indexer.vocabulary, (citation.title, citation.abstract)
    numbers, relatives = vocabulary.numbers, vocabulary.tree.parents + vocabulary.tree.children
    assigned = {numbers[heading.ui] for heading in citation.headings if heading.ui in numbers}
    given = {numbers[heading.ui] for heading in indexer.suggest(*text)}
    candidates = indexer.suggest(*text, threshold=0, limit=CANDIDATES, explain=True)
    named = {numbers[heading.ui]: bool(heading.evidence.matches) for heading in candidates}
    wrong = assigned ^ given
    for number in wrong:
        missed = number in assigned
        if vocabulary.is_check_tag[number]:
            yield "tag", missed
        elif wrong & (given if missed else assigned) & set(relatives[[number]].indices):
            yield "relative", missed
        else:
            yield {True: "named", False: "unnamed", None: "absent"}[named.get(number)], missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    parser.add_argument("--records", type=int, default=100)
    args = parser.parse_args()
    indexer = meshtag.Indexer.load()
    citations = islice(meshtag.read(args.shared / "corpus/valid.jsonl.gz"), args.records)
    counts = Counter(error for citation in citations for error in errors(indexer, citation))
    rows = [[label, counts[cause, True], counts[cause, False]] for cause, label in CAUSES.items()]
    print(markdown_table(["The heading", "Misses", "False alarms"], rows))


if __name__ == "__main__":
    main()
