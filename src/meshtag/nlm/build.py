"""From an empty folder to a trained stack: MeSH, a corpus from PubMed, and training.

Each step's result gets its name only when it is whole, so the files in the folder say where to resume.
"""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from meshtag.corpus.labelled import Files
from meshtag.errors import InputError, OutputError, UsageError, needs_extra
from meshtag.files import atomic_file, remove_drafts, writing
from meshtag.mesh import load_vocabulary
from meshtag.models.options import parse_options
from meshtag.models.registry import method_class
from meshtag.models.stack.options import StackOptions
from meshtag.models.storage import MANIFEST_FILE, Manifest, check_replaceable, read_manifest
from meshtag.nlm import disk
from meshtag.nlm.corpus import DownloadRequest, download_corpus
from meshtag.nlm.mesh import download_mesh
from meshtag.progress import SILENT, Progress
from meshtag.training import train

FORMAT_VERSION = 1
LEAST_RECORDS = 50  # the stack's own minimum, and some for validation
MODEL = "model"
_STATE, _LOCK = "build.json", ".build.lock"
_MESH, _TRAIN, _VALID = "mesh", "train.jsonl.gz", "valid.jsonl.gz"
_DOWNLOADS, _CHECKPOINTS = f".{_TRAIN}.download", f".{MODEL}.checkpoints"


class BuildState(msgspec.Struct, kw_only=True):
    """The content of `build.json`."""

    format_version: int
    corpus_options: str = ""  # as they would be typed
    mesh_year: int | None = None  # once every file of that year is there


def build_model(
    request: DownloadRequest,
    folder: Path,
    *,
    settings: Mapping[str, Any] | None = None,
    check_disk: bool = True,
    jobs: int = 1,
    progress: Progress = SILENT,
) -> Manifest:
    """Do the steps that `folder` still lacks, and return the manifest of the model in it."""
    options = parse_options(StackOptions, settings or {})
    if request.newest and request.newest < LEAST_RECORDS:
        raise UsageError(f"--newest {request.newest}: a model needs at least {LEAST_RECORDS} records")
    _check_needs(options)
    corpus, valid, model = folder / _TRAIN, folder / _VALID, folder / MODEL
    with _claimed(folder):
        state = _state_for(request, folder)
        check_replaceable(model)
        if (model / MANIFEST_FILE).exists() and corpus.exists():
            manifest = read_manifest(model)
            if manifest.options == msgspec.json.decode(msgspec.json.encode(asdict(options))):
                shutil.rmtree(folder / _CHECKPOINTS, ignore_errors=True)
                progress.note(f"{model} is already built")
                return manifest
        has_corpus = corpus.exists() and valid.exists()
        if check_disk and not has_corpus:
            disk.require(disk.for_request(request), folder, [folder / _MESH, folder / _DOWNLOADS], progress)

        progress.note("Step 1 of 3: MeSH and its supplementary concepts")
        if not (state.mesh_year and (folder / _MESH).exists()):
            state.mesh_year = download_mesh(
                folder / _MESH, state.mesh_year, progress, supplementary=True, keep_existing=True
            )
            _save(state, folder)

        progress.note(f"Step 2 of 3: the corpus{', already downloaded' if has_corpus else ''}")
        if not has_corpus:
            download_corpus(request, corpus, valid, jobs=jobs, progress=progress)
        shutil.rmtree(folder / _DOWNLOADS, ignore_errors=True)

        progress.note("Step 3 of 3: training")
        if check_disk:
            disk.require(disk.for_training(corpus), folder, [folder / _CHECKPOINTS], progress)
        vocabulary = load_vocabulary(folder / _MESH, progress=progress)
        files = Files([corpus]), Files([valid])
        return train(
            "stack", *files, vocabulary, model, settings=settings, jobs=jobs, progress=progress
        ).manifest


def _check_needs(options: StackOptions) -> None:
    """Training would find these out only after hours of downloading."""
    members = options.members + options.accurate
    _require("train", "numba", "sklearn", "torch")
    if "encoder" in members:
        _require("accurate", "huggingface_hub", "onnxruntime", "tokenizers")
    for name in members:
        method_class(name)
    for trained in options.trained:
        read_manifest(Path(trained))


def _require(extra: str, *modules: str) -> None:
    with needs_extra(extra):
        for name in modules:
            if find_spec(name) is None:
                raise ModuleNotFoundError(name=name)


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Hold a new folder, or that of an earlier build, which is cleared of half-written files."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder}: is a file; name a folder")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        others = sorted(
            path.name for path in folder.iterdir() if not path.name.startswith((".", "lost+found"))
        )
        if others and _STATE not in others:
            raise OutputError(
                f"{folder}: holds {others[0]}, which is no part of a build; name another folder"
            )
        try:
            lock = FileLock(folder / _LOCK, blocking=False).acquire()
        except Timeout as error:
            raise OutputError(f"{folder}: another build is running in it") from error
    with lock:
        remove_drafts(folder)
        remove_drafts(folder / _CHECKPOINTS, recursive=True)
        yield


def _state_for(request: DownloadRequest, folder: Path) -> BuildState:
    """The limits and filters may change until the corpus is written."""
    state, path = BuildState(format_version=FORMAT_VERSION), folder / _STATE
    if path.exists():
        try:
            state = msgspec.json.decode(path.read_bytes(), type=BuildState)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(path, f"damaged, or not written by meshtag build: {error}") from error
        if state.format_version > FORMAT_VERSION:
            raise InputError(
                path, f"format {state.format_version} is newer than this meshtag reads; upgrade it"
            )
    asked = _as_typed(request)
    if (folder / _TRAIN).exists() and state.corpus_options != asked:
        raise UsageError(
            f"{folder} has the corpus of {state.corpus_options}; give those options, or name another folder"
        )
    if not (folder / _TRAIN).exists() and (folder / MODEL).exists():
        raise OutputError(f"{folder}: has a model but no longer its corpus; name another folder")
    state.corpus_options = asked
    _save(state, folder)
    return state


def _as_typed(request: DownloadRequest) -> str:
    selection, years = request.selection, request.selection.years
    words = [
        request.newest and f"--newest {request.newest}",
        request.every_file and "--all",
        years and f"--years {years[0] or ''}-{years[-1] if years[-1] < 9999 else ''}",
        *(f"--indexing-method {method}" for method in sorted(set(selection.indexing_methods))),
        selection.require_abstract and "--require-abstract",
        not request.updates and "--no-updates",
        request.valid_size != DownloadRequest.valid_size and f"--valid-size {request.valid_size}",
        request.seed and f"--seed {request.seed}",
    ]
    return " ".join(word for word in words if isinstance(word, str))


def _save(state: BuildState, folder: Path) -> None:
    with atomic_file(folder / _STATE) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(state)) + b"\n")
