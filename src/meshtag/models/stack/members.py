"""A stack's members on disk: each has a folder, named after its method."""

import shutil
from pathlib import Path
from typing import Any

import msgspec

from meshtag.errors import UsageError
from meshtag.mesh import Vocabulary
from meshtag.models.base import Model
from meshtag.models.options import parse_options
from meshtag.models.registry import method_class
from meshtag.models.stack.options import StackOptions
from meshtag.models.storage import StoredModel
from meshtag.text.tokens import TEXT_VERSION

_OPTIONS_FILE = "options.json"  # only of a member that was trained apart from the stack


def load_member(folder: Path, vocabulary: Vocabulary, options: StackOptions) -> Model:
    method = method_class(folder.name)
    if not (folder / _OPTIONS_FILE).exists():
        return method.load(folder, vocabulary, options.of_member(folder.name))
    settings = msgspec.json.decode((folder / _OPTIONS_FILE).read_bytes(), type=dict[str, Any])
    return method.load(folder, vocabulary, parse_options(method.Options, settings))


def trained_members(options: StackOptions, vocabulary: Vocabulary) -> dict[str, StoredModel]:
    """The models that the option `trained` names, by method."""
    members: dict[str, StoredModel] = {}
    for folder in options.trained:
        stored = StoredModel.load(Path(folder))
        method = stored.manifest.method
        if method not in options.members + options.accurate or method in members:
            raise UsageError(f"{folder} holds a {method} model; name that once, in members or accurate")
        if stored.vocabulary.uis != vocabulary.uis:
            raise UsageError(f"{folder} has another vocabulary than the stack; give --mesh {folder}")
        if stored.manifest.text_version != TEXT_VERSION:
            raise UsageError(f"{folder} has an older format, which a new stack cannot hold; train it again")
        members[method] = stored
    return members


def copy_member(source: Path, folder: Path) -> None:
    """Without permissions, which may forbid writing in an installed package."""
    for file in filter(Path.is_file, source.rglob("*")):
        target = folder / file.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)


def save_member(member: Model, folder: Path, settings: dict[str, Any] | None = None) -> None:
    member.save(folder)
    if settings is not None:
        (folder / _OPTIONS_FILE).write_bytes(msgspec.json.encode(settings))
