"""One profile's networks and cuts: from what the panel says to probabilities and details."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from meshtag.arrays import Array, from_columns, sigmoid, top_entries
from meshtag.citation import Evidence
from meshtag.models.stack.context import links
from meshtag.models.stack.details import Cuts, Setting
from meshtag.models.stack.panel import Panel, Sitting
from meshtag.models.stack.reranker import Network, Reranker
from meshtag.models.storage import load_arrays, save_arrays
from meshtag.models.witness import Testimony


class _Stored(msgspec.Struct):
    features: list[str]
    cuts: Cuts


@dataclass(frozen=True)
class Judge:
    features: list[str]  # the evidence that the reranker was fitted on, in its order
    reranker: Reranker
    qualifiers: Network | None
    type_scaling: Array  # a slope and an intercept for each publication type's margin
    cuts: Cuts

    @property
    def members(self) -> set[str]:
        return {name.removesuffix(".rank") for name in self.features if name.endswith(".rank")}

    def setting(self, panel: Panel, sitting: Sitting) -> Setting:
        hearing = sitting.hearing
        evidence = hearing.evidence
        if hearing.names != self.features:  # the members have learned to say more since this was trained
            evidence = evidence[:, [hearing.names.index(name) for name in self.features]]
        verdict = self.reranker.judge(hearing.candidates, evidence, panel.priors, panel.vectors)
        finalists, final = verdict.shortlist.finalists, verdict.final
        if self.cuts.implications:
            source, target, _ = links(panel.priors.implications, finalists)
            np.maximum(final, finalists.most(target, finalists.read(final, source)), out=final)
        final *= sitting.meaningful[:, None]
        return Setting(verdict, sitting.qualifier_margins, panel.aspects, panel.priors)

    def type_chances(self, sitting: Sitting) -> Array:
        slopes, intercepts = self.type_scaling
        chances: Array = sigmoid(sitting.type_margins * slopes + intercepts) * sitting.meaningful[:, None]
        return chances

    def testify(self, panel: Panel, sitting: Sitting, depth: int) -> Testimony:
        setting = self.setting(panel, sitting)
        scores = from_columns(
            sitting.hearing.candidates.descriptors,
            setting.verdict.chances() * sitting.meaningful[:, None],
            len(panel.priors),
        )
        types: list[list[str]] = [[] for _ in sitting.meaningful]
        for row, column in np.argwhere(self.type_chances(sitting) >= self.cuts.publication_type).tolist():
            types[row].append(panel.aspects.names.types[column])

        def explain(row: int, descriptor: int) -> Evidence:
            parts = [member.explain(row, descriptor) for member in sitting.testimonies.values()]
            return Evidence(
                matches=tuple(match for part in parts for match in part.matches),
                words=tuple(words for part in parts for words in part.words),
                similar=tuple(dict.fromkeys(pmid for part in parts for pmid in part.similar)),
            )

        details = partial(setting.details, self.qualifiers, self.cuts)
        return Testimony(
            top_entries(scores, depth), explain=explain, details=details, publication_types=types.__getitem__
        )

    def save(self, folder: Path, name: str) -> None:
        arrays = self.reranker.first.arrays("first") | self.reranker.second.arrays("second")
        arrays |= self.qualifiers.arrays("qualifiers") if self.qualifiers else {}
        save_arrays(folder, name, arrays | {"type_scaling": self.type_scaling})
        (folder / f"{name}.json").write_bytes(
            msgspec.json.format(msgspec.json.encode(_Stored(self.features, self.cuts)))
        )

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        arrays = load_arrays(folder, name)
        stored = msgspec.json.decode((folder / f"{name}.json").read_bytes(), type=_Stored)
        reranker = Reranker(Network.from_arrays(arrays, "first"), Network.from_arrays(arrays, "second"))
        qualifiers = Network.from_arrays(arrays, "qualifiers") if "qualifiers.kinds" in arrays else None
        return cls(stored.features, reranker, qualifiers, arrays["type_scaling"], stored.cuts)
