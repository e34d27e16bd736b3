"""The members of a stack and what it knows beside them, all learned from the same records."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from meshtag.arrays import Array, row_of_entries
from meshtag.mesh import Vocabulary
from meshtag.models.base import Model
from meshtag.models.embedding import Embedding
from meshtag.models.methods import method_class
from meshtag.models.stack.aspects import Aspects
from meshtag.models.stack.hearing import PROPOSALS, Hearing, hear
from meshtag.models.stack.meaning import meaningful
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.priors import Priors
from meshtag.models.vectors import Vectors
from meshtag.models.witness import Testimony, Witness, testimony
from meshtag.text import Batch

# These change how a record is indexed: a review, for one, seldom gets ages or sexes.
_TELLING_TYPES = ("Review", "Systematic Review", "Case Reports", "Randomized Controlled Trial")


@dataclass(frozen=True)
class Sitting:
    """What a panel makes of a batch. The margins are records by qualifiers and by publication types."""

    testimonies: dict[str, Testimony]
    hearing: Hearing
    qualifier_margins: Array
    type_margins: Array
    meaningful: Array


@dataclass(frozen=True)
class Panel:
    members: dict[str, Model]
    priors: Priors
    aspects: Aspects
    vocabulary: Vocabulary

    @property
    def vectors(self) -> Vectors | None:
        """The descriptors' vectors, if the embedding is a member."""
        member = self.members.get("embedding")
        return member.descriptors if isinstance(member, Embedding) else None

    def sit(self, batch: Batch, members: Sequence[str], size: int) -> Sitting:
        testimonies = {name: testimony(self.members[name], batch, PROPOSALS) for name in members}
        vectors = self.aspects.space.vectors(batch.counts)
        types = self.aspects.types.margins(vectors)
        of_record = {
            f"record.{name}": np.clip(types[:, [column]], -1.5, 1.5)
            for column, name in enumerate(self.aspects.names.types)
            if name in _TELLING_TYPES
        }
        is_word = self.aspects.space.keys[vectors.indices] & 1 == 0
        known = np.bincount(row_of_entries(vectors)[is_word], minlength=len(batch))
        return Sitting(
            testimonies,
            hear(batch, testimonies, self.priors, self.vocabulary, size, of_record),
            self.aspects.qualifiers.margins(vectors),
            types,
            meaningful(batch, known, testimonies, self.vocabulary.is_check_tag),
        )

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        members = {
            name: member.with_vocabulary(vocabulary) if isinstance(member, Witness) else member
            for name, member in self.members.items()
        }
        return type(self)(
            members,
            self.priors.with_vocabulary(vocabulary),
            self.aspects.with_vocabulary(vocabulary),
            vocabulary,
        )

    def save(self, folder: Path) -> None:
        self.priors.save(folder)
        self.aspects.save(folder)
        for name, member in self.members.items():
            (folder / name).mkdir()
            member.save(folder / name)


def load_member(folder: Path, name: str, vocabulary: Vocabulary, options: StackOptions) -> Model:
    return method_class(name).load(folder / name, vocabulary, options.of_member(name))
