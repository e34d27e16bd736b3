"""The stack as a `Model`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.mesh import Vocabulary
from meshtag.models.base import Task
from meshtag.models.stack.aspects import Aspects
from meshtag.models.stack.judge import Judge
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.panel import Panel, load_member
from meshtag.models.stack.priors import Priors
from meshtag.models.witness import Testimony
from meshtag.text import Batch


@dataclass(frozen=True)
class Stack:
    """Speaks in one profile. The default profile loads none of the members that only `accurate` hears."""

    Options: ClassVar = StackOptions

    options: StackOptions
    panel: Panel
    judges: dict[str, Judge]
    profile: str = "default"
    folder: Path | None = None

    @classmethod
    def train(cls, task: Task, options: StackOptions) -> Self:
        from meshtag.models.stack.fit import fit

        return cls(options, *fit(task, options))

    @property
    def threshold(self) -> float:
        return self.judges[self.profile].cuts.heading

    def in_profile(self, profile: str) -> Self:
        members = dict(self.panel.members)
        for name in self.options.profiles[profile]:
            if name not in members and self.folder:
                members[name] = load_member(self.folder, name, self.panel.vocabulary, self.options)
        return replace(self, panel=replace(self.panel, members=members), profile=profile)

    def scores(self, batch: Batch) -> csr_array:
        return self.testify(batch, self.options.candidates).scores

    def testify(self, batch: Batch, depth: int) -> Testimony:
        sitting = self.panel.sit(batch, self.options.profiles[self.profile], self.options.candidates)
        return self.judges[self.profile].testify(self.panel, sitting, depth)

    def commonest_qualifiers(self) -> Array:
        """For each descriptor, the qualifier that it is likeliest to take whatever the text, or -1."""
        everything = np.arange(len(self.panel.priors))
        aspects = self.panel.aspects
        if not aspects.names.qualifiers:
            return np.full(len(everything), -1)
        return np.where(aspects.allowed(everything).any(axis=1), aspects.odds.argmax(axis=1), -1)

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        return replace(self, panel=self.panel.with_vocabulary(vocabulary))

    def save(self, folder: Path) -> None:
        self.panel.save(folder)
        for profile, judge in self.judges.items():
            judge.save(folder, profile)

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: StackOptions) -> Self:
        members = {name: load_member(folder, name, vocabulary, options) for name in options.members}
        panel = Panel(members, Priors.load(folder), Aspects.load(folder, vocabulary), vocabulary)
        judges = {profile: Judge.load(folder, profile) for profile in options.profiles}
        for profile, judge in judges.items():
            if judge.members != set(options.profiles[profile]):
                raise ValueError(f"the {profile} reranker hears {', '.join(sorted(judge.members))}")
        return cls(options, panel, judges, folder=folder)
