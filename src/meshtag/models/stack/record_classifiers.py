"""Linear classifiers of a whole record: its qualifiers, its publication types and its period."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from meshtag.arrays import Array, padded, sigmoid
from meshtag.citation import Citation
from meshtag.labels import is_ignored_type
from meshtag.mesh import Vocabulary
from meshtag.models import version_1
from meshtag.models.linear import Classifiers
from meshtag.models.storage import FORMAT_VERSION, load_arrays, save_arrays
from meshtag.text.features import FeatureSpace

ODDS_STEPS = 16  # log-odds are stored as one byte, with this many steps to the unit
PERIODS = {f"since_{year}": year for year in (1990, 2006, 2016, 2020, 2022)}
FORBIDDEN = -128  # the log-odds of a qualifier that the descriptor may not take
_UNKNOWN_ODDS = -3 * ODDS_STEPS
_PROBABILITIES = sigmoid(np.arange(256).astype(np.int8) / np.float32(ODDS_STEPS))  # by stored byte
_FILE = "record-classifiers"


def qualifiers_of(citation: Citation) -> set[str] | None:
    """The qualifiers on any of the record's headings, or None if the source did not keep them."""
    if all(heading.qualifiers is None for heading in citation.headings):
        return None
    return {qualifier.name for heading in citation.headings for qualifier in heading.qualifiers or ()}


def periods_of(citation: Citation) -> set[str] | None:
    year = citation.year
    return {name for name, first in PERIODS.items() if year >= first} if year else None


def types_of(citation: Citation) -> set[str] | None:
    """The publication types that can be learned, or None if the source did not keep them.

    None for a title alone too, or a model would take every record that lacks its abstract for a letter.
    """
    if citation.publication_types is None or not citation.abstract:
        return None
    return {name for name in citation.publication_types if not is_ignored_type(name)}


@dataclass(frozen=True)
class PublicationTypeModel:
    names: list[str]
    classifiers: Classifiers


@dataclass(frozen=True)
class QualifierModel:
    names: list[str]
    classifiers: Classifiers
    odds: Array  # int8, descriptors by qualifiers: the log-odds that the heading takes the qualifier
    of_contexts: Classifiers | None = None  # on `MentionContexts`; format 1 has none

    def log_odds(self, descriptors: Array) -> Array:
        return self.odds.take(descriptors, axis=0) / np.float32(ODDS_STEPS)

    def probabilities(self, descriptors: Array) -> Array:
        return _PROBABILITIES.take(self.odds.take(descriptors, axis=0).view(np.uint8))

    def allowed(self, descriptors: Array) -> Array:
        allowed: Array = self.odds.take(descriptors, axis=0) > FORBIDDEN
        return allowed

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        odds = padded(self.odds, len(vocabulary), FORBIDDEN)
        odds[odds == FORBIDDEN] = _UNKNOWN_ODDS
        for column, name in enumerate(self.names):
            known = name in vocabulary.qualifiers
            allowed = vocabulary.allowed_qualifiers[:, vocabulary.qualifiers.index(name)] if known else False
            odds[:, column] = np.where(allowed, odds[:, column], FORBIDDEN)
        return replace(self, odds=odds)


class _Names(msgspec.Struct):
    qualifiers: list[str]
    types: list[str]


@dataclass(frozen=True)
class RecordClassifiers:
    """All read the same TF-IDF vectors."""

    space: FeatureSpace
    qualifiers: QualifierModel
    types: PublicationTypeModel
    periods: Classifiers | None = None  # for each of PERIODS, whether the words are of it; not in format 1

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        return replace(self, qualifiers=self.qualifiers.with_vocabulary(vocabulary))

    def save(self, folder: Path) -> None:
        qualifiers, types = self.qualifiers, self.types
        (folder / f"{_FILE}.json").write_bytes(msgspec.json.encode(_Names(qualifiers.names, types.names)))
        arrays = qualifiers.classifiers.arrays("qualifiers") | types.classifiers.arrays("types")
        arrays |= qualifiers.of_contexts.arrays("contexts") if qualifiers.of_contexts else {}
        arrays |= self.periods.arrays("periods") if self.periods else {}
        odds = qualifiers.odds[qualifiers.odds > FORBIDDEN]
        save_arrays(folder, _FILE, self.space.arrays() | arrays | {"allowed_odds": odds})

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, version: int = FORMAT_VERSION) -> Self:
        file = version_1.RECORD_CLASSIFIERS_FILE if version == 1 else _FILE
        arrays = load_arrays(folder, file)
        names = msgspec.json.decode((folder / f"{file}.json").read_bytes(), type=_Names)
        odds = np.full(vocabulary.allowed_qualifiers.shape, FORBIDDEN, np.int8)
        odds[vocabulary.allowed_qualifiers] = arrays["allowed_odds"]
        of_contexts = Classifiers.from_arrays(arrays, "contexts") if "contexts.biases" in arrays else None
        return cls(
            FeatureSpace.from_arrays(arrays),
            QualifierModel(
                names.qualifiers, Classifiers.from_arrays(arrays, "qualifiers"), odds, of_contexts
            ),
            PublicationTypeModel(names.types, Classifiers.from_arrays(arrays, "types")),
            Classifiers.from_arrays(arrays, "periods") if "periods.biases" in arrays else None,
        )
