"""Options that several commands share."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from meshtag.errors import InputError, UsageError


class _Path(click.Path):
    """Refuses the two paths that pathlib mishandles: it takes "" for ".", and cannot resolve a loop."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the path is empty", param, ctx)
        if os.name == "nt":  # its shells leave ~ to the program
            value = os.path.expanduser(value)  # noqa: PTH111 (pathlib raises for an unknown user)
        try:
            Path(value).resolve()
        except RuntimeError as error:
            raise InputError(value, "its symbolic links form a loop") from error
        return super().convert(value, param, ctx)


PATH = _Path(path_type=Path, readable=False)


def expanded(_context: click.Context, _option: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """The callback of a list of paths. Windows' shells leave * and ? to the program."""

    def matches(path: Path) -> list[Path]:
        if os.path.lexists(path):
            return [path]
        found = glob.glob(str(path).replace("[", "[[]"), recursive=True)  # noqa: PTH207 (it may be absolute)
        return sorted(map(Path, found)) or [path]

    return tuple(match for path in paths for match in matches(path))


def named_values(settings: Sequence[str]) -> dict[str, str]:
    """The values of `--set`, by name."""
    for setting in settings:
        if "=" not in setting:
            raise UsageError(f"--set {setting}: write it as NAME=VALUE")
    return dict(setting.split("=", 1) for setting in settings)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


model = click.option("--model", type=PATH, metavar="DIR", help="A trained model.  [default: the bundled one]")
mesh = click.option(
    "--mesh", type=PATH, help="Another MeSH: NLM's descriptor file, or a folder that holds one."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    default=lambda: min(available_cores(), 4),
    help="Cores to use.  [default: all, up to 4]",
)
threshold = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="T",
    help="Keep headings that score at least this.  [default: the model's own]",
)
