"""Indexing many files into a folder, a file of results for each, so that a run can stop and go on."""

import glob
import hashlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from meshtag import __version__
from meshtag.citation import Citation, Headings
from meshtag.errors import InputError, ModelError, OutputError, UsageError
from meshtag.files import atomic_file, check_unprotected, writing
from meshtag.formats import OUTPUTS, output_file, read, write
from meshtag.formats.reading import files_in
from meshtag.indexer import Indexer
from meshtag.progress import Progress
from meshtag.scale.cluster import cluster, map_shards

RECEIPTS = ".meshtag"
FORMAT_VERSION = 1
_LISTED_SKIPS = 20


class Job(msgspec.Struct, frozen=True, kw_only=True):
    """How to index. Workers open the paths themselves, so they must be absolute."""

    model: str | None = None
    mesh: str | None = None
    profile: str = "default"
    format: str = "jsonl"
    long: bool = False
    reading: dict[str, Any] = {}  # for `read`
    indexing: dict[str, Any] = {}  # for `Indexer.index`


class Outcome(msgspec.Struct):
    """What came of one file. Its receipt stores this, with the `key` of all that went into the result."""

    format_version: int
    key: str
    indexed: int = 0
    without_headings: int = 0
    skipped: int = 0
    skips: list[str] = []
    failure: str | None = None
    warnings: dict[str, int] = {}  # records, by each warning that they have
    notes: list[str] = []  # what reading doubted, and what the format had no place for


class FileTask(msgspec.Struct, frozen=True):
    source: Path
    result: Path
    key: str

    @property
    def receipt(self) -> Path:
        return self.result.parent / RECEIPTS / f"{self.result.name}.json"

    def finished(self) -> Outcome | None:
        try:
            outcome = msgspec.json.decode(self.receipt.read_bytes(), type=Outcome)
        except (OSError, msgspec.DecodeError):
            return None
        return outcome if outcome.key == self.key and self.result.is_file() else None


def plan(inputs: Sequence[Path], folder: Path, job: Job) -> list[FileTask]:
    """A task for each file, named or in a named folder. It checks the model, and creates `folder`."""
    sources: dict[str, tuple[Path, Path]] = {}  # each with its result, by that result's name in any case
    for path in inputs:
        if not path.exists():
            raise InputError(path, "no such file or folder")
        home = path.resolve()
        if (
            folder.resolve().is_relative_to(home)
            if path.is_dir()
            else folder.resolve() in (home, home.parent)
        ):
            raise UsageError(f"-o {folder} would mix results with the input {path}; name another folder")
        for source in files_in(path) if path.is_dir() else [path]:
            within = source.parent.relative_to(path) if path.is_dir() else Path()
            name = within / _result_name(source, job.format)
            other, _ = sources.setdefault(str(name).casefold(), (source, folder.resolve() / name))
            if not other.samefile(source):
                raise UsageError(f"{other} and {source} would both be written to {name}; rename one")
    if not sources:
        raise InputError(inputs[0], "holds no files")
    with writing(folder):
        for _, result in sources.values():
            (result.parent / RECEIPTS).mkdir(parents=True, exist_ok=True)
    _indexer.cache_clear()
    indexer = _indexer(job.model, job.mesh, job.profile)
    vocabulary = job.mesh and (indexer.vocabulary.year, list(indexer.vocabulary))
    placeless = msgspec.structs.replace(job, model=None, mesh=None)
    settings = _digest(__version__, placeless, indexer.stored.manifest, vocabulary)
    return [
        FileTask(
            source.resolve(),
            result,
            _digest(settings, source.name, source.stat().st_size, source.stat().st_mtime_ns),
        )
        for source, result in sources.values()
    ]


def run_locally(tasks: Iterable[FileTask], job: Job, jobs: int) -> Generator[Outcome, None, None]:
    """One file after another, each on all the cores."""
    return (index_file(task, job, jobs) for task in tasks)


def run_on_ray(
    tasks: Sequence[FileTask], job: Job, jobs: int, address: str | None
) -> Generator[Outcome, None, None]:
    """As many files at once as there are cores."""
    if tasks:
        _indexer.cache_clear()
        with cluster(address, jobs):
            yield from map_shards(index_file, tasks, job)


def index_file(task: FileTask, job: Job, jobs: int = 1) -> Outcome:
    """Write one file's results and then its receipt. A file that cannot be read gets neither."""
    indexer, outcome = _indexer(job.model, job.mesh, job.profile), Outcome(FORMAT_VERSION, task.key)

    def skip(error: InputError | OutputError) -> None:
        outcome.skipped += 1
        outcome.indexed -= isinstance(error, OutputError)
        if outcome.skipped <= _LISTED_SKIPS:
            outcome.skips.append(str(error))

    def note(message: str) -> None:
        if len(outcome.notes) < _LISTED_SKIPS:
            outcome.notes.append(message)

    def results() -> Iterator[tuple[Citation, Headings]]:
        citations = read(task.source, on_error=skip, on_warning=note, indexing=True, **job.reading)
        for result in indexer.index(citations, jobs=jobs, **job.indexing):
            outcome.indexed += 1
            outcome.without_headings += not result[1]
            for warning in result[1].warnings:
                outcome.warnings[warning] = outcome.warnings.get(warning, 0) + 1
            yield result

    check_unprotected(task.result)
    with writing(task.result):
        task.receipt.unlink(missing_ok=True)
        for draft in task.result.parent.glob(f".{glob.escape(task.result.name)}.????????.tmp"):
            draft.unlink(missing_ok=True)  # left by a worker that was killed
    try:
        with output_file(task.result) as stream:
            write(
                results(),
                stream,
                job.format,
                vocabulary=indexer.vocabulary,
                long=job.long,
                warn=outcome.notes.append,
                on_error=skip,
            )
    except ModelError:
        raise
    except InputError as error:
        return Outcome(FORMAT_VERSION, task.key, failure=str(error))
    with atomic_file(task.receipt) as stream:
        stream.write(msgspec.json.encode(outcome))
    return outcome


@lru_cache(maxsize=1)
def _indexer(model: str | None, mesh: str | None, profile: str) -> Indexer:
    """Loaded once in each worker."""
    return Indexer.load(model, mesh=mesh, profile=profile, progress=Progress(visible=True))


def _result_name(source: Path, format_name: str) -> str:
    """`a.ris` gives `a.ris.jsonl`; a gzipped file gives a gzipped result."""
    suffix = OUTPUTS[format_name].suffixes[0]
    packed = source.suffix.lower() == ".gz"
    name = source.stem if packed else source.name
    return (
        name.removesuffix(suffix)
        + suffix
        + (".gz" if packed and format_name not in ("xlsx", "parquet") else "")
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()
