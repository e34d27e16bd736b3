"""A recipe: the data to choose, the runs to train, and the tables and findings to report."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from meshtag.errors import InputError, UsageError, unknown
from meshtag.experiments.figures import check_metric
from meshtag.models.options import Count, Whole
from meshtag.models.registry import METHODS

BUNDLED = Path(__file__).parent / "recipes"
_RUN_NAME = re.compile(r"[a-z0-9][a-z0-9._-]*")  # it names a folder


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class DataSpec(_Strict, frozen=True, kw_only=True):
    """Which training records and headings to use."""

    since: Whole | None = None
    require_abstract: bool = False
    records: Count | None = None
    seed: Whole = 0
    min_records: Count = 1


class RunSpec(_Strict, frozen=True, kw_only=True):
    """Trains `method`, or scores the predictions of the run `scores_of` in another way."""

    label: str = ""
    method: str | None = None
    scores_of: str | None = None
    set: dict[str, Any] = {}
    data: DataSpec | None = None
    without_head: bool = False
    mesh_filter: bool = False
    published: dict[str, float] = {}


class TableSpec(_Strict, frozen=True, kw_only=True):
    title: str
    runs: Annotated[list[str], msgspec.Meta(min_length=1)]
    metrics: Annotated[list[str], msgspec.Meta(min_length=1)]
    note: str = ""
    plots: list[Literal["ranks", "confidence"]] = []


class Finding(_Strict, frozen=True, kw_only=True):
    """The claim that `run` scores more than `margin` above `against`."""

    claim: str
    run: str
    against: str
    metric: str = "p@5"
    margin: float = 0.0


class Recipe(_Strict, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    title: str = "Experiment"
    note: str = ""
    data: DataSpec = DataSpec()
    set: dict[str, dict[str, Any]] = {}
    runs: Annotated[dict[str, RunSpec], msgspec.Meta(min_length=1)]
    tables: list[TableSpec] = []
    findings: list[Finding] = []

    def trainer(self, name: str) -> str:
        """The run that trains the model whose predictions `name` scores."""
        return self.runs[name].scores_of or name

    def settings(self, name: str) -> dict[str, Any]:
        run = self.runs[name]
        return self.set.get(run.method or "", {}) | run.set

    def data_of(self, name: str) -> DataSpec:
        return self.runs[self.trainer(name)].data or self.data

    def metrics(self, name: str) -> list[str]:
        """What the tables show of a run."""
        return list(dict.fromkeys(m for table in self.tables if name in table.runs for m in table.metrics))

    def label(self, name: str) -> str:
        return self.runs[name].label or name


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def find_recipe(name: str) -> Path:
    """A recipe file, or else the bundled recipe of that name."""
    path = Path(name)
    if not path.is_file() and name.lower().removesuffix(".toml") in bundled_names():
        return (BUNDLED / name.lower()).with_suffix(".toml")
    if path.is_file() or path.suffix or path.parent != Path():
        return path
    raise unknown("recipe", name, bundled_names())


def read_recipe(path: Path) -> Recipe:
    try:
        recipe = msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), Recipe)
        _check(recipe)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    except UnicodeDecodeError as error:
        raise InputError(path, "not UTF-8 text, which a TOML file must be") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, UsageError) as error:
        raise InputError(path, str(error)) from error
    if recipe.tables:
        return recipe
    everything = TableSpec(
        title="Results", runs=list(recipe.runs), metrics=["p@1", "p@5", "r@10", "micro_f1"], plots=["ranks"]
    )
    return msgspec.structs.replace(recipe, tables=[everything])


def check_names(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = list(known)
    for name in names:
        if name not in choices:
            raise unknown(kind, name, choices)


def _check(recipe: Recipe) -> None:
    check_names("method", recipe.set, METHODS)
    for name, run in recipe.runs.items():
        _check_run(recipe, name, run)
    for table in recipe.tables:
        check_names("run", table.runs, recipe.runs)
        for metric in table.metrics:
            check_metric(metric)
    for finding in recipe.findings:
        check_names("run", [finding.run, finding.against], recipe.runs)
        check_metric(finding.metric)
        first, second = (
            recipe.runs[name].without_head and recipe.data_of(name) for name in (finding.run, finding.against)
        )
        if first != second:
            raise UsageError(f"{finding.run} and {finding.against} are not scored on the same headings")


def _check_run(recipe: Recipe, name: str, run: RunSpec) -> None:
    if not _RUN_NAME.fullmatch(name):
        raise UsageError(f"run {name!r}: name it with lower-case letters, digits and hyphens")
    if (run.method is None) == (run.scores_of is None):
        raise UsageError(f"run {name}: give either method or scores_of")
    if run.method is not None:
        check_names("method", [run.method], METHODS)
    if run.scores_of is not None:
        check_names("run", [run.scores_of], (other for other, source in recipe.runs.items() if source.method))
        if run.set or run.data:
            raise UsageError(f"run {name}: it trains nothing, so it takes neither set nor data")
    for metric in run.published:
        check_metric(metric)
