"""Stars, qualifiers and publication types for the headings that the reranker has scored."""

from dataclasses import dataclass

import msgspec
import numpy as np

from meshtag.arrays import Array, sigmoid
from meshtag.citation import Qualifier
from meshtag.models.stack.aspects import Aspects
from meshtag.models.stack.priors import Priors
from meshtag.models.stack.reranker import Network, Verdict
from meshtag.models.witness import Details

NEVER = 2.0  # a cut that no probability reaches
_MOST_QUALIFIERS = 3  # indexers seldom give a heading more
_LEADERS = 12  # the headings whose usual qualifiers describe the record


class Cuts(msgspec.Struct):
    """Chosen on validation data. `major` and `pair` apply to the chance that the heading is right as well."""

    heading: float = 0.5
    major: float = NEVER
    pair: float = NEVER
    publication_type: float = NEVER
    implications: bool = False


@dataclass(frozen=True)
class Setting:
    """All that the details of a batch's headings depend on. `margins` is records by qualifiers."""

    verdict: Verdict
    margins: Array
    aspects: Aspects
    priors: Priors

    def qualifier_inputs(self, rows: Array, places: Array) -> tuple[Array, Array, Array]:
        """For some finalists: the qualifier network's inputs, their kinds, and offsets to its outputs."""
        finalists, chance = self.verdict.shortlist.finalists, self.verdict.final
        usual = sigmoid(self.aspects.log_odds(finalists.descriptors[:, :_LEADERS]))
        company = np.log1p((usual * chance[:, :_LEADERS, None]).sum(axis=1))
        descriptors = finalists.descriptors[rows, places]
        odds, margins = self.aspects.log_odds(descriptors), np.clip(self.margins[rows], -1.5, 2)
        own = np.stack([chance[rows, places], self.verdict.major[rows, places]], axis=1)
        inputs = np.concatenate([sigmoid(odds) ** 0.5, margins, company[rows], own], axis=1)
        return (
            inputs,
            self.priors.kinds[descriptors],
            np.concatenate([0.8 * odds + 1.8 * margins + 0.6, 0 * odds], axis=1),
        )

    def qualifier_chances(self, network: Network, rows: Array, places: Array) -> tuple[Array, Array]:
        """The chance of each qualifier if the heading is right, and of its star if it is right too."""
        inputs, kinds, offsets = self.qualifier_inputs(rows, places)
        # In double precision, the rounding that depends on the number of rows is lost in the final cast.
        outputs = sigmoid((network(inputs.astype(np.float64), kinds) + offsets).astype(np.float32))
        chances, stars = np.split(outputs, 2, axis=1)
        chances = chances * self.aspects.allowed(self.verdict.shortlist.finalists.descriptors[rows, places])
        least = np.sort(chances, axis=1)[:, -_MOST_QUALIFIERS:][:, :1]
        return chances * (chances >= least), stars

    def major_chances(self) -> Array:
        """For each finalist, the chance that it is both right and a major topic."""
        kinds = self.priors.kinds[self.verdict.shortlist.finalists.descriptors, 0]
        chances: Array = self.verdict.final * self.verdict.major * ~self.priors.is_check_tag(kinds)
        return chances

    def details(self, network: Network | None, cuts: Cuts, rows: Array, descriptors: Array) -> Details:
        finalists, final = self.verdict.shortlist.finalists, self.verdict.final
        cells = finalists.cells(rows, descriptors)
        major = finalists.read(self._majors(cuts), cells)
        chance = finalists.read(final, cells)
        qualifiers: list[tuple[Qualifier, ...]] = [()] * len(rows)
        asked = np.flatnonzero(chance >= cuts.pair)
        if network is not None and len(asked):
            chances, stars = self.qualifier_chances(
                network, rows[asked], cells[asked] % (final.shape[1] + 1) - 1
            )
            kept = chances * chance[asked, None] >= cuts.pair
            # MEDLINE puts a major topic's star on its qualifiers, if it has any: here, on the one likeliest
            # to be both right and starred, and on any other that is likely starred.
            both = stars * chances * kept
            stars = ((stars >= 0.5) | (both == both.max(axis=1, keepdims=True))) & major[asked, None]
            which, columns = np.nonzero(kept)
            order = np.argsort(-chances[kept], kind="stable")
            which, columns, names = which[order], columns[order], self.aspects.names.qualifiers
            scores = chances[which, columns].astype(np.float64).round(4).tolist()
            for heading, column, score, star in zip(
                asked[which].tolist(), columns.tolist(), scores, stars[which, columns].tolist(), strict=True
            ):
                qualifiers[heading] += (Qualifier(names[column], score, star),)
        return Details(major.tolist(), qualifiers)

    def _majors(self, cuts: Cuts) -> Array:
        """Those above the cut or, as every MEDLINE record has a major topic, the likeliest heading given."""
        if cuts.major == NEVER:
            return np.zeros(self.verdict.final.shape, bool)
        chances = self.major_chances()
        best = (chances * (self.verdict.final >= cuts.heading)).max(axis=1, keepdims=True)
        majors: Array = (chances >= cuts.major) | ((chances == best) & (best > 0))
        return majors
