"""The disk that a build needs. These are the measured sizes of docs/scale.md, with a margin."""

import shutil
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from meshtag.errors import OutputError
from meshtag.nlm.corpus import DownloadRequest
from meshtag.progress import Progress

_FIXED = 500_000_000  # MeSH, PubMed's files while they are read, and the model with its checkpoints
_CORPUS_A_RECORD = 1000  # gzipped
_TRAINING_A_CORPUS_BYTE = 8.5
_RECORDS_A_YEAR, _RECORDS, _FIRST_YEAR = 1_200_000, 38_000_000, 1946  # generous counts of MEDLINE


def for_request(request: DownloadRequest) -> int:
    """Bytes for the whole of a build. Training, with the corpus beside it, takes more than the download."""
    records = min(request.newest or _RECORDS, _RECORDS)
    if years := request.selection.years:
        span = range(max(years.start, _FIRST_YEAR), min(years.stop, date.today().year + 1))
        records = min(records, len(span) * _RECORDS_A_YEAR)
    return _FIXED + int(records * _CORPUS_A_RECORD * (1 + _TRAINING_A_CORPUS_BYTE))


def for_training(corpus: Path) -> int:
    """Bytes for training on a gzipped corpus."""
    return _FIXED + int(corpus.stat().st_size * _TRAINING_A_CORPUS_BYTE)


def require(needed: int, folder: Path, begun: Iterable[Path], progress: Progress) -> None:
    """Refuse to go on without room in `folder`. The folders in `begun` already hold a part of `needed`."""
    held = sum(path.stat().st_size for own in begun for path in own.rglob("*") if path.is_file())
    more, free = max(needed - held, 0), shutil.disk_usage(folder).free
    figures = f"needs about {more / 1e9:,.1f} GB of disk, and {free / 1e9:,.1f} GB is free"
    if more > free:
        raise OutputError(
            f"{folder}: {figures}; make room, ask for fewer records, or give --no-disk-check to try anyway"
        )
    progress.note(f"{folder}: {figures}")
