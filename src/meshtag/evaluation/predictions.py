"""Getting what is to be scored: from a model, or from the file that `meshtag index` wrote."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec

from meshtag.citation import Citation, Heading, Headings, Qualifier
from meshtag.errors import InputError
from meshtag.evaluation.ranking import DEPTH
from meshtag.formats.reading import opened
from meshtag.formats.source import ReadOptions
from meshtag.indexer import Indexer
from meshtag.labels import DESCRIPTORS, LABEL_SPACES, LabelSpace


@dataclass(frozen=True)
class PredictedRecord:
    """One record's candidates, best first, and the headings among them that passed the threshold."""

    citation: Citation
    ranking: Sequence[Heading]
    chosen: Headings


def from_model(
    indexer: Indexer, citations: Sequence[Citation], threshold: float | None = None, jobs: int = 1
) -> Iterator[PredictedRecord]:
    """Index twice, so that the chosen headings are exactly those that `meshtag index` gives."""
    chosen = [headings for _, headings in indexer.index(citations, threshold=threshold, jobs=jobs)]
    rankings = indexer.index(citations, limit=DEPTH, threshold=0, jobs=jobs)
    for (citation, ranking), headings in zip(rankings, chosen, strict=True):
        yield PredictedRecord(citation, ranking, headings)


class _Scored(msgspec.Struct, gc=False):
    score: Annotated[float, msgspec.Meta(ge=0, le=1)]
    ui: str = ""
    name: str = ""
    major: bool = False
    qualifiers: tuple[Qualifier, ...] = ()

    def __post_init__(self) -> None:
        if not (self.ui or self.name):
            raise ValueError("a heading needs a ui or a name")


class _PredictionLine(msgspec.Struct):
    """It has a field for each label space."""

    headings: list[_Scored]
    supplementary: list[_Scored] | None = None
    id: str | int | None = None
    title: str | None = None
    publication_types: list[str] | None = None

    def labels(self, space: LabelSpace, threshold: float) -> list[Heading]:
        listed: list[_Scored] = getattr(self, space.key) or []
        return [Heading(h.ui, h.name, h.score, h.major, h.qualifiers) for h in listed if h.score >= threshold]


def _identity(record: Citation | _PredictionLine) -> str:
    given = "" if record.id is None else str(record.id).strip()
    return f"id {given}" if given else f"title {' '.join((record.title or '').split())!r}"


def _read(path: Path) -> Iterator[tuple[int, _PredictionLine]]:
    decoder = msgspec.json.Decoder(_PredictionLine, strict=False)
    with opened(path, ReadOptions(), None, None) as source:
        if not source.start:
            raise source.error("is empty")
        for number, text in source.lines():
            if text.strip():
                try:
                    yield number, decoder.decode(text)
                except msgspec.DecodeError as error:
                    cause = f"not a line of `meshtag index --format jsonl`: {error}"
                    raise InputError(path, cause, number) from error


def from_file(
    path: Path, citations: Sequence[Citation], threshold: float, warn: Callable[[str], None]
) -> Iterator[PredictedRecord]:
    """Pair lines with citations by id, or by title where there is none; repeats pair up in order."""
    waiting: defaultdict[str, deque[Citation]] = defaultdict(deque)
    for citation in citations:
        waiting[_identity(citation)].append(citation)
    unmatched = []
    for number, line in _read(path):
        identity = _identity(line)
        if identity not in waiting:
            unmatched.append(identity)
        elif not waiting[identity]:
            raise InputError(path, f"another prediction for the record with {identity}", number)
        else:
            chosen = Headings(publication_types=line.publication_types or ())
            for space in LABEL_SPACES:
                getattr(chosen, space.key).extend(line.labels(space, threshold))
            yield PredictedRecord(waiting[identity].popleft(), line.labels(DESCRIPTORS, 0), chosen)

    missing = [identity for identity, left in waiting.items() for citation in left if citation.headings]
    if missing:
        raise InputError(
            path,
            f"no prediction for {len(missing):,} of the {len(citations):,} records, such as the one with "
            f"{missing[0]}; make the predictions from the file that is being scored",
        )
    if unmatched:
        warn(f"{path}: ignored {len(unmatched):,} predictions for other records, such as {unmatched[0]}")
