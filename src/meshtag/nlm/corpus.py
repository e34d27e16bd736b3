"""Building a training corpus from PubMed's baseline and update files."""

import gzip
import hashlib
import os
import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np
from filelock import FileLock, Timeout

from meshtag import __version__
from meshtag.arrays import Array
from meshtag.corpus.filters import Selection
from meshtag.errors import MeshtagError, OutputError
from meshtag.files import atomic_file, check_unprotected, writing
from meshtag.nlm.http import Client
from meshtag.nlm.pubmed_files import Extract, list_files
from meshtag.nlm.versions import LatestVersions
from meshtag.nlm.workers import in_order
from meshtag.progress import SILENT, Progress

_VALID_POOL = 100_000  # validation records are drawn from this many of the newest
_UPDATE_WINDOW = 10
_OLD_FILES_IN_A_ROW = 20
_IN_ORDER_SINCE = 2000  # before this, a PMID says little of the year: back issues were loaded in blocks


@dataclass(frozen=True, kw_only=True)
class DownloadRequest:
    """What to download. Only records with text and headings count."""

    selection: Selection
    newest: int | None = None
    every_file: bool = False
    updates: bool = True
    valid_size: int = 2000
    seed: int = 0


def download_corpus(
    request: DownloadRequest,
    output: Path,
    valid: Path | None = None,
    *,
    jobs: int = 1,
    progress: Progress = SILENT,
) -> tuple[int, int]:
    """Write the corpus, less the records set aside in `valid`, and return the two counts.

    Work in hand stays in a hidden folder beside `output` until the end, so the same call resumes.
    """
    paths = [output, valid] if valid else [output]
    for path in paths:
        _check_writable(path)
    with _workspace(output, request.selection) as folder:
        with Client(progress) as client:
            extracts = [Extract(file, folder) for file in list_files(client, updates=request.updates)]
        progress.note(f"PubMed has {len(extracts):,} files; reading from {extracts[0].file.name} back")
        make = partial(Extract.make, selection=request.selection, progress=progress)
        latest = LatestVersions()
        with closing(in_order(make, extracts, jobs)) as made:
            read = _enter(made, latest, request, progress)
        lowest = latest.lowest_of_newest(request.newest) if request.newest else 0
        total = latest.count(lowest)
        if total < (2 if valid else 1):
            raise MeshtagError(f"{total} indexed records of PubMed pass the filters; nothing was written")
        if request.newest and total < request.newest:
            progress.note(f"warning: only {total:,} indexed records pass the filters")
        aside: set[int] = set()
        if valid:
            size = min(request.valid_size, max(total // 5, 1))
            pool = latest.pmids(max(lowest, latest.lowest_of_newest(max(_VALID_POOL, 5 * size))))
            aside = set(np.random.default_rng(request.seed).choice(pool, size, replace=False).tolist())
        with ExitStack() as stack:
            # Unwinding closes both streams, so a full disk shows before either file is replaced.
            files = [stack.enter_context(atomic_file(path)) for path in paths]
            streams = [stack.enter_context(_packed(*pair)) for pair in zip(files, paths, strict=True)]
            stack.enter_context(writing(output))
            for number, extract in enumerate(progress.track(extracts[:read], "writing")):
                pmids = latest.standing(number, extract.records()).tolist()
                with gzip.open(extract.lines) as lines:
                    for pmid, line in zip(pmids, lines, strict=True):
                        if pmid >= lowest:
                            streams[pmid in aside].write(line)
    return total - len(aside), len(aside)


def _enter(
    extracts: Iterator[Extract], latest: LatestVersions, request: DownloadRequest, progress: Progress
) -> int:
    """Enter files until the older ones can add nothing, and return how many that was."""
    rule, years = _StoppingRule(), request.selection.years
    read = too_old = 0
    with progress.task("downloading", request.newest) as advance:
        for read, extract in enumerate(extracts, 1):
            records, before = extract.records(), latest.count()
            latest.add(read - 1, records)
            advance(latest.count() - before)
            progress.note(f"{extract.file.name}: {latest.count():,} indexed records so far")
            lowest = rule.after(records["pmid"], extract.file.is_update)
            if request.newest and lowest is not None and latest.count(lowest) >= request.newest:
                break
            if years and not (request.every_file or extract.file.is_update):
                last_year = records["year"].max(initial=0)
                too_old = 0 if last_year >= years.start else too_old + int(last_year >= _IN_ORDER_SINCE)
                if too_old >= _OLD_FILES_IN_A_ROW:
                    break
    return read


class _StoppingRule:
    """The PMID from which the files still to come, being older, bring nothing new."""

    def __init__(self) -> None:
        self._highest: deque[int] = deque(maxlen=_UPDATE_WINDOW)

    def after(self, pmids: Array, is_update: bool) -> int | None:
        if not is_update:
            return int(pmids.min()) if len(pmids) else None
        # An update file may hold only revisions of old records, so one alone does not show that bound.
        self._highest.append(int(pmids.max(initial=0)))
        return max(self._highest) if len(self._highest) == _UPDATE_WINDOW else None


def _check_writable(path: Path) -> None:
    if path.is_dir():
        raise OutputError(f"{path}: is a folder; name a file, such as train.jsonl.gz")
    check_unprotected(path)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()


@contextmanager
def _workspace(output: Path, selection: Selection) -> Iterator[Path]:
    """A folder that outlives a failure. Extracts depend on the filters, so each set has its own."""
    root = output.with_name(f".{output.name}.download")
    folder = root / hashlib.sha256(repr((__version__, selection)).encode()).hexdigest()[:16]
    with writing(output):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(root / "lock", blocking=False):
                yield folder
        except Timeout as error:
            raise OutputError(f"{output}: another download is writing it") from error
        except BaseException:
            if not any(root.glob("*/*")):
                shutil.rmtree(root, ignore_errors=True)
            raise
        shutil.rmtree(root)


@contextmanager
def _packed(stream: BinaryIO, path: Path) -> Iterator[BinaryIO | gzip.GzipFile]:
    """The stream, gzipped if the name says so, and on disk at the end."""
    with writing(path):
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 3, stream, mtime=0) as packed:
                yield packed
        else:
            yield stream
        stream.flush()
        os.fsync(stream.fileno())
