"""A model folder: `model.json`, the vocabulary, and the method's safetensors arrays."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from meshtag.arrays import Array
from meshtag.citation import Citation
from meshtag.errors import ModelError, OutputError, UsageError
from meshtag.files import atomic_folder, check_unprotected, writing
from meshtag.mesh import Vocabulary
from meshtag.mesh.vocabulary import FILE_NAME as VOCABULARY_FILE
from meshtag.models import version_1
from meshtag.models.base import DEFAULT_PROFILE, Model
from meshtag.models.options import Fraction, parse_options
from meshtag.models.registry import method_class
from meshtag.models.validation_scores import NAME as VALIDATION_SCORES
from meshtag.models.validation_scores import ValidationScores
from meshtag.text import Batch
from meshtag.text.tokens import TEXT_VERSION

FORMAT_VERSION = 2
MANIFEST_FILE = "model.json"


def save_arrays(folder: Path, name: str, arrays: Mapping[str, Array]) -> None:
    contiguous = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
    (folder / f"{name}.safetensors").write_bytes(save(contiguous))


def load_arrays(folder: Path, name: str) -> dict[str, Array]:
    return version_1.array_names(load_file(folder / f"{name}.safetensors"))


class TrainedOn(msgspec.Struct):
    records: int
    with_abstract: int
    files: list[str] = []
    sources: dict[str, int] = {}


class Manifest(msgspec.Struct, kw_only=True):
    """The content of `model.json`."""

    format_version: int = FORMAT_VERSION
    text_version: Annotated[int, msgspec.Meta(ge=1, le=TEXT_VERSION)] = 1  # see `text/tokens.py`
    method: str
    options: dict[str, Any]
    mesh_year: int | None
    threshold: Fraction  # of descriptors, in the default profile
    profile_thresholds: dict[str, Fraction] = {}  # the same in any other
    trained_on: TrainedOn
    adapted_on: TrainedOn | None = None  # of a stack that has an adapter
    validation: dict[str, float]
    checksums: dict[str, int] = {}  # the CRC-32 of every other file

    def threshold_in(self, profile: str) -> float:
        return self.threshold if profile == DEFAULT_PROFILE else self.profile_thresholds[profile]


class _ManifestVersion(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class StoredModel:
    """A trained model and all that is kept with it. `counts` gives each descriptor's training records."""

    model: Model
    vocabulary: Vocabulary
    manifest: Manifest
    counts: Array
    validation_scores: ValidationScores | None = None

    def batch(self, citations: Sequence[Citation]) -> Batch:
        """The citations, tokenised as the model's training records were."""
        return Batch(citations, self.manifest.text_version)

    def save(self, path: Path) -> None:
        with atomic_folder(path) as folder:
            self.model.save(folder)
            self.vocabulary.save(folder / VOCABULARY_FILE)
            save_arrays(folder, "counts", {"counts": self.counts.astype(np.int32)})
            if self.validation_scores:
                save_arrays(folder, VALIDATION_SCORES, self.validation_scores.to_arrays())
            checksums = {name: _checksum(folder / name) for name in _files(folder)}
            manifest = msgspec.json.encode(
                msgspec.structs.replace(self.manifest, format_version=FORMAT_VERSION, checksums=checksums)
            )
            (folder / MANIFEST_FILE).write_bytes(msgspec.json.format(manifest) + b"\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        _verify(folder, manifest.checksums)
        vocabulary = Vocabulary.load(folder / VOCABULARY_FILE)
        try:
            if manifest.format_version == 1:
                manifest.profile_thresholds = version_1.profile_thresholds(folder)
            method = method_class(manifest.method)
            model = method.load(folder, vocabulary, parse_options(method.Options, manifest.options))
            counts = load_arrays(folder, "counts")["counts"]
            return cls(model, vocabulary, manifest, counts, read_validation_scores(folder))
        except UsageError as error:
            raise ModelError(folder / MANIFEST_FILE, str(error)) from error
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise ModelError(folder, f"its files do not match {MANIFEST_FILE}: {error}") from error


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not folder.is_dir():
        raise ModelError(folder, "not a model folder" if folder.exists() else "no such model folder")
    try:
        content = path.read_bytes()
        version = msgspec.json.decode(content, type=_ManifestVersion).format_version
        if version > FORMAT_VERSION:
            raise ModelError(
                path,
                f"model format {version} is newer than this meshtag reads ({FORMAT_VERSION}); upgrade it",
            )
        return msgspec.json.decode(content, type=Manifest)
    except OSError as error:
        inner = folder / "model"  # as in the folder of a build
        hint = f"did you mean {inner}?" if inner.is_dir() else f"is {folder} a model folder?"
        raise ModelError(path, f"{error.strerror}; {hint}") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ModelError(path, f"damaged: {error}") from error


def read_validation_scores(folder: Path) -> ValidationScores | None:
    """Those that `model.json` lists, so that another model's are never taken for this one's."""
    name, checksums = f"{VALIDATION_SCORES}.safetensors", read_manifest(folder).checksums
    if name not in checksums:
        return None
    _verify(folder, {name: checksums[name]})
    try:
        return ValidationScores.from_arrays(load_file(folder / name))
    except (SafetensorError, LookupError, ValueError) as error:
        raise ModelError(folder / name, f"damaged: {error}") from error


def check_replaceable(output: Path) -> None:
    """Refuse to store a model where that would destroy anything but a model, or a protected one."""
    target = output.resolve()
    with writing(output):
        if target.exists() and any(target.iterdir()) and (strangers := foreign_files(target)):
            raise OutputError(
                f"{output}: holds {strangers[0]}, which is no part of a model; name another folder"
            )
    check_unprotected(output)


def foreign_files(folder: Path) -> list[str]:
    """The files that replacing this folder would destroy, besides those of a model."""
    try:
        own = {MANIFEST_FILE, *read_manifest(folder).checksums}
    except ModelError:
        own = set()
    return [name for name in _files(folder) if name not in own]


def _files(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def _verify(folder: Path, checksums: Mapping[str, int]) -> None:
    for name, expected in checksums.items():
        path = folder / name
        if not path.is_file():
            raise ModelError(path, "missing from the model folder")
        if _checksum(path) != expected:
            raise ModelError(path, f"damaged: its checksum differs from that in {MANIFEST_FILE}")


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
