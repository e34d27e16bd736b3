"""Choosing a judge's cuts on validation data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import msgspec
import numpy as np

from meshtag.arrays import Array, batched
from meshtag.citation import Citation
from meshtag.models.stack.details import NEVER
from meshtag.models.stack.judge import Judge
from meshtag.models.stack.panel import Panel, Sitting
from meshtag.models.stack.truth import Truth
from meshtag.models.threshold import best_threshold
from meshtag.text import Batch

_MOST_RECORDS = 10_000
_USUAL_CUT = 0.3  # for what was learned but is missing from the validation records


@dataclass
class _Tally:
    scores: list[Array] = field(default_factory=list)
    right: list[Array] = field(default_factory=list)
    wanted: int = 0

    def add(self, scores: Array, right: Array, wanted: int) -> None:
        self.scores.append(scores[scores > 0.01])
        self.right.append(right[scores > 0.01])
        self.wanted += int(wanted)

    def best(self) -> tuple[float, float]:
        if not self.wanted:
            return _USUAL_CUT, 0.0
        return best_threshold(np.concatenate(self.scores), np.concatenate(self.right), self.wanted)


def tuned(judge: Judge, panel: Panel, members: Sequence[str], size: int, valid: Iterable[Citation]) -> Judge:
    """The judge with the cuts of the best micro-F, and with implications unless they lower it."""
    judges = [
        replace(judge, cuts=msgspec.structs.replace(judge.cuts, implications=on)) for on in (True, False)
    ]
    headings, types = [_Tally(), _Tally()], _Tally()
    heard = []
    for citations in batched(islice(valid, _MOST_RECORDS), 128):
        sitting, truth = panel.sit(Batch(citations), members, size), Truth.of(citations, panel)
        for variant, tally in zip(judges, headings, strict=True):
            chances = variant.setting(panel, sitting).verdict.chances()
            tally.add(chances, truth.among(sitting.hearing.candidates), len(truth.rows))
        known = truth.knows_types
        types.add(judge.type_chances(sitting)[known], truth.types[known], truth.types.sum())
        heard.append((replace(sitting, testimonies={}), truth))
    judge, tally = max(zip(judges, headings, strict=True), key=lambda pair: round(pair[1].best()[1], 3))
    heading = tally.best()[0]
    majors, pairs = _Tally(), _Tally()
    for sitting, truth in heard:
        _tally_details(judge, panel, sitting, truth, heading, majors, pairs)
    cuts = msgspec.structs.replace(
        judge.cuts,
        heading=heading,
        major=NEVER if judge.cuts.major == NEVER else majors.best()[0],
        pair=pairs.best()[0] if judge.qualifiers else NEVER,
        publication_type=types.best()[0],
    )
    return replace(judge, cuts=cuts)


def _tally_details(
    judge: Judge, panel: Panel, sitting: Sitting, truth: Truth, cut: float, majors: _Tally, pairs: _Tally
) -> None:
    setting = judge.setting(panel, sitting)
    finalists, final = setting.verdict.shortlist.finalists, setting.verdict.final
    given = final >= cut
    starred = given & truth.knows_stars[:, None]
    majors.add(
        setting.major_chances()[starred], truth.among(finalists, truth.major)[starred], truth.major.sum()
    )
    if judge.qualifiers:
        rows, places = np.nonzero(given & truth.knows_qualifiers[:, None])
        chances, _ = setting.qualifier_chances(judge.qualifiers, rows, places)
        right = np.zeros((*final.shape, chances.shape[1]), bool)
        headings, found = truth.qualified(finalists)
        right[truth.rows[headings], found] = truth.qualifiers[headings]
        pairs.add(chances * final[rows, places, None], right[rows, places], truth.qualifiers.sum())
