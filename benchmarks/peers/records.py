"""JSON Lines in and out, with the standard library alone so that both environments can use it."""

import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def read_records(path: Path) -> Iterator[Record]:
    """Stream the objects of a plain or gzipped file."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Write a plain file that appears only when complete, so that a cache never holds half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(record) + "\n" for record in records)
    partial.replace(path)


def training_examples(corpus: Path, descriptors: Path | None) -> list[Record]:
    """The citations, and one example for each descriptor whose text is its terms.

    That is the only way in which a classifier of text can use the terms.
    """
    examples = list(read_records(corpus))
    for descriptor in read_records(descriptors) if descriptors else ():
        terms = "; ".join(descriptor["entry_terms"])
        examples.append({"title": descriptor["name"], "abstract": terms, "headings": [descriptor]})
    return examples


def text_of(record: Record) -> str:
    """The text that the peers see: the title twice, which gives it more weight, then the abstract."""
    title = record["title"] or ""
    return f"{title} {title} {record['abstract'] or ''}"


def prediction(record: Record, scores: Iterable[tuple[str, float]]) -> Record:
    """A line as `meshtag index --format jsonl` writes it, less the names."""
    headings = [{"ui": ui, "score": round(float(score), 5)} for ui, score in scores]
    return {"id": record["id"], "title": record["title"], "headings": headings}
