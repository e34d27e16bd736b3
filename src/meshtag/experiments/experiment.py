"""Carrying out a recipe in a folder.

Each trained run has a folder `runs/NAME` with its `model`, a fingerprint of what that was trained from, and
its scores for the test records. Work is repeated only where a fingerprint has changed.
"""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, batched
from meshtag.citation import Citation
from meshtag.corpus.filters import with_headings
from meshtag.corpus.labelled import label_matrix
from meshtag.errors import InputError, UsageError
from meshtag.experiments.data import DataFile, Subset
from meshtag.experiments.figures import RunScores
from meshtag.experiments.recipe import DataSpec, Recipe, check_names
from meshtag.files import atomic_file, writing
from meshtag.indexer.mesh_filter import MeshFilter
from meshtag.mesh import Vocabulary, load_vocabulary
from meshtag.mesh.vocabulary import FILE_NAME as VOCABULARY_FILE
from meshtag.models.options import parse_options
from meshtag.models.registry import method_class
from meshtag.models.storage import StoredModel
from meshtag.progress import SILENT, Progress
from meshtag.training import train

FORMAT_VERSION = 1  # part of every fingerprint


def _fingerprint(*parts: Any) -> bytes:
    return hashlib.sha256(msgspec.json.encode([FORMAT_VERSION, parts], order="sorted")).hexdigest().encode()


def kept_vocabulary(folder: Path, mesh: Path | None, progress: Progress = SILENT) -> Vocabulary:
    """The vocabulary that `mesh` names, or else the one that the experiment was begun with."""
    kept = folder if (folder / VOCABULARY_FILE).is_file() else None
    return load_vocabulary(mesh or kept, progress=progress)


class Experiment:
    def __init__(
        self, recipe: Recipe, folder: Path, vocabulary: Vocabulary, files: tuple[Path, Path, Path]
    ) -> None:
        self.recipe, self.folder, self.vocabulary = recipe, folder, vocabulary
        self.train, self.valid, self.test = (DataFile(path, vocabulary) for path in files)
        self._subsets: dict[DataSpec, Subset] = {}

    def subset(self, data: DataSpec) -> Subset:
        return self._subsets.setdefault(data, Subset(self.train, data))

    @cached_property
    def test_citations(self) -> list[Citation]:
        if citations := list(self.test.citations):
            return citations
        raise InputError(self.test.path, "no record has both text and a heading of the vocabulary")

    def run(self, names: Iterable[str], *, jobs: int = 1, progress: Progress = SILENT) -> None:
        """Train and score what these runs still need. Options and the test file are checked first."""
        names = list(names)
        check_names("run", names, self.recipe.runs)
        waiting = [name for name in dict.fromkeys(map(self.recipe.trainer, names)) if not self.finished(name)]
        for name in waiting:
            try:
                parse_options(method_class(self._method(name)).Options, self.recipe.settings(name))
            except UsageError as error:
                raise UsageError(f"run {name}: {error}") from error
        citations = self.test_citations
        self.test.warn(progress)
        self._keep_vocabulary()
        for number, name in enumerate(waiting, 1):
            if not self.finished(name):  # another process may have done it meanwhile
                progress.note(f"{name} (run {number} of {len(waiting)})")
                self._score(name, self._model(name, jobs, progress), citations)

    def finished(self, name: str) -> bool:
        return self._stored_scores(self.recipe.trainer(name)) is not None

    def result(self, name: str) -> RunScores | None:
        """None until the run has finished."""
        arrays = self._stored_scores(self.recipe.trainer(name))
        if arrays is None:
            return None
        run, gold = self.recipe.runs[name], label_matrix(self.test_citations, self.vocabulary)
        scores = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape=gold.shape)
        if run.without_head:
            tail = ~np.isin(self.vocabulary.uis, list(self._head(name)))
            gold, scores = _only_columns(gold, tail), _only_columns(scores, tail)
            scored = np.flatnonzero(np.diff(gold.indptr))
            if not len(scored):
                raise InputError(self.test.path, f"has only head headings, so run {name} cannot be scored")
            gold, scores = gold[scored], scores[scored]
        result = RunScores(
            gold, scores, arrays["threshold"].item(), arrays["counts"], arrays["records"].item()
        )
        if run.mesh_filter:
            return replace(result, refine=MeshFilter(self.vocabulary, result.counts, result.records))
        return result

    def _keep_vocabulary(self) -> None:
        """So that finished runs outlast an upgrade of the bundled one."""
        path = self.folder / VOCABULARY_FILE
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                draft = path.with_suffix(f".{os.getpid()}.tmp")
                self.vocabulary.save(draft)
                draft.replace(path)

    def _method(self, name: str) -> str:
        return self.recipe.runs[name].method or ""

    def _head(self, name: str) -> set[str]:
        return self.subset(self.recipe.data_of(name)).statistics.head

    def _path(self, name: str, file: str) -> Path:
        return self.folder / "runs" / name / file

    def _trained_from(self, name: str) -> bytes:
        recipe = self.recipe
        how = self._method(name), recipe.settings(name), recipe.data_of(name), recipe.runs[name].without_head
        return _fingerprint(how, self.train.digest, self.valid.digest, self.vocabulary.uis)

    def _scored_from(self, name: str) -> bytes:
        return _fingerprint(self._trained_from(name), self.test.digest)

    def _model(self, name: str, jobs: int, progress: Progress) -> StoredModel:
        folder, mark = self._path(name, "model"), self._path(name, "fingerprint")
        if mark.is_file() and folder.is_dir():
            if mark.read_bytes() == self._trained_from(name):
                return StoredModel.load(folder)
            progress.note(f"{name}: its options or data have changed, so it is trained again")
        without_head = self.recipe.runs[name].without_head
        corpus = self.subset(self.recipe.data_of(name)).training(without_head=without_head)
        self.train.warn(progress)
        valid: Iterable[Citation] = self.valid.file
        if without_head:
            valid = with_headings(self.valid.citations, self.vocabulary.numbers.keys() - self._head(name))
        settings = self.recipe.settings(name)
        mark.unlink(missing_ok=True)
        stored = train(
            self._method(name),
            corpus,
            valid,
            self.vocabulary,
            folder,
            settings=settings,
            jobs=jobs,
            progress=progress,
        )
        with atomic_file(mark) as stream:
            stream.write(self._trained_from(name))
        return stored

    def _score(self, name: str, stored: StoredModel, citations: list[Citation]) -> None:
        scores = vstack(
            [stored.model.scores(stored.batch(group)) for group in batched(citations, 64)], format="csr"
        )
        arrays = {
            "fingerprint": np.frombuffer(self._scored_from(name), np.uint8),
            "data": scores.data,
            "indices": scores.indices,
            "indptr": scores.indptr,
            "counts": stored.counts,
            "records": np.array([stored.manifest.trained_on.records]),
            "threshold": np.array([stored.manifest.threshold]),
        }
        with atomic_file(self._path(name, "scores.safetensors")) as stream:
            stream.write(save(arrays))

    def _stored_scores(self, name: str) -> dict[str, Array] | None:
        """None if they are missing, damaged or out of date: all are mended by scoring again."""
        try:
            arrays = load_file(self._path(name, "scores.safetensors"))
            return arrays if arrays["fingerprint"].tobytes() == self._scored_from(name) else None
        except (FileNotFoundError, SafetensorError, KeyError):
            return None


def _only_columns(matrix: csr_array, wanted: Array) -> csr_array:
    kept = csr_array(matrix.multiply(wanted[None]))
    kept.eliminate_zeros()
    return kept
