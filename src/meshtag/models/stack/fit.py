"""Training a stack: panels on folds, a judge on what they say of unseen records, and the panel on everything.

Each member of each panel is stored in the workspace when it is finished, so a killed run resumes there.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from meshtag.errors import UsageError
from meshtag.files import atomic_folder
from meshtag.models.base import Task
from meshtag.models.methods import method_class
from meshtag.models.prepared import Prepared
from meshtag.models.stack.aspects import Aspects
from meshtag.models.stack.cuts import tuned
from meshtag.models.stack.folds import folds
from meshtag.models.stack.judge import Judge
from meshtag.models.stack.lessons import fit_judge, lessons
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.panel import Panel, load_member
from meshtag.models.stack.priors import Priors

_LEAST_RECORDS = 30


def fit(task: Task, options: StackOptions) -> tuple[Panel, dict[str, Judge]]:
    corpus = Prepared.of(task)
    if len(corpus) < _LEAST_RECORDS:
        raise UsageError(
            f"stack needs {_LEAST_RECORDS} indexed records or more, not {len(corpus)}; try dictionary"
        )
    parts = folds(corpus, options)
    task.progress.note("Members")
    whole = train_panel(task, corpus if len(parts) > 1 else parts[0].taught, options, task.workspace / "all")
    panels = [whole] if len(parts) == 1 else []
    for number, fold in enumerate(parts[len(panels) :], start=1):
        task.progress.note(f"Members, without fold {number} of {len(parts)}")
        folder = task.workspace / f"fold-{number}"
        panels.append(train_panel(task, fold.taught, options, folder, whole.aspects.names.types))
    judges = {}
    for profile, members in options.profiles.items():
        task.progress.note(f"Reranker of the {profile} profile")
        heard = [
            lesson
            for panel, fold in zip(panels, parts, strict=True)
            for lesson in lessons(panel, fold.heard, members, options.candidates, task.progress)
        ]
        judges[profile] = tuned(
            fit_judge(heard, options, task.progress), whole, members, options.candidates, task.valid
        )
    return whole, judges


def train_panel(
    task: Task, corpus: Prepared, options: StackOptions, folder: Path, types: list[str] | None = None
) -> Panel:
    vocabulary = task.vocabulary

    def stage(name: str, train: Callable[[], Callable[[Path], None]]) -> Path:
        if not (folder / name).exists():
            save = train()
            with atomic_folder(folder / name) as draft:
                save(draft)
        return folder / name

    def member(name: str) -> Callable[[Path], None]:
        workspace = folder / f"{name}.workspace"
        workspace.mkdir(parents=True, exist_ok=True)
        return (
            method_class(name)
            .train(replace(task, corpus=corpus, workspace=workspace), options.of_member(name))
            .save
        )

    names = options.members + options.accurate
    for name in names:
        stage(name, partial(member, name))
    return Panel(
        {name: load_member(folder, name, vocabulary, options) for name in names},
        Priors.load(stage("priors", lambda: Priors.of(corpus, vocabulary).save)),
        Aspects.load(
            stage("aspects", lambda: Aspects.train(task, corpus, options.seed, types).save), vocabulary
        ),
        vocabulary,
    )
