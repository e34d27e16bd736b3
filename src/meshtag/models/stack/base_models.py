"""The first level of the stack: the candidate generators, and what is learned from the same records."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability, Model, Prediction
from meshtag.models.common.quantised_vectors import QuantisedVectors
from meshtag.models.stack.abstention import abstains
from meshtag.models.stack.label_network import LabelNetwork
from meshtag.models.stack.members import load_member, save_member
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.priors import LabelPriors
from meshtag.models.stack.record_classifiers import RecordClassifiers
from meshtag.models.stack.related import RelatedHeadings, related_headings
from meshtag.text import Batch
from meshtag.text.terms import Mentions

PROPOSALS = 80  # descriptors asked of each generator


@dataclass(frozen=True)
class BaseOutputs:
    predictions: dict[str, Prediction]  # by generator
    related: RelatedHeadings | None
    qualifier_margins: Array  # records by qualifiers
    type_margins: Array  # records by publication types
    period_margins: Array | None  # records by periods
    abstains: Array  # for each record: whether it is to get nothing

    @property
    def mentions(self) -> Mentions | None:
        """Where the text names descriptors, from the generator that finds them."""
        given = (prediction.mentions for prediction in self.predictions.values())
        return next((mentions for mentions in given if mentions is not None), None)

    @property
    def supplementary(self) -> csr_array | None:
        """The scores of supplementary concepts, from the generator that gives them."""
        given = (prediction.supplementary for prediction in self.predictions.values())
        return next((scores for scores in given if scores is not None), None)


@dataclass(frozen=True)
class BaseModels:
    generators: dict[str, Model]  # the stack's members, by method
    priors: LabelPriors
    classifiers: RecordClassifiers
    vocabulary: Vocabulary
    label_network: LabelNetwork | None  # None if there were too few records to learn it from
    own_options: dict[str, dict[str, Any]] = field(default_factory=dict)  # of members trained apart
    proposes_related: bool = True  # not in format 1

    @property
    def label_vectors(self) -> QuantisedVectors | None:
        able = (g for g in self.generators.values() if Capability.LABEL_VECTORS in g.capabilities)
        return next((generator.label_vectors() for generator in able), None)

    def predict(self, batch: Batch, names: Sequence[str]) -> BaseOutputs:
        """Run the named generators and the record classifiers."""
        predictions = {name: self.generators[name].predict(batch, PROPOSALS) for name in names}
        classifiers = self.classifiers
        vectors = classifiers.space.vectors(batch.counts)
        scored = [(self.generators[name].capabilities, own.scores) for name, own in predictions.items()]
        proposals = [own.scores for own in predictions.values()]
        return BaseOutputs(
            predictions,
            related_headings(proposals, self.priors, self.label_network, PROPOSALS)
            if self.proposes_related
            else None,
            classifiers.qualifiers.classifiers.margins(vectors),
            classifiers.types.classifiers.margins(vectors),
            classifiers.periods.margins(vectors) if classifiers.periods else None,
            abstains(batch, classifiers.space.known_words(vectors), scored, self.vocabulary.is_check_tag),
        )

    def with_vocabulary(self, vocabulary: Vocabulary) -> Self:
        return replace(
            self,
            generators={name: own.with_vocabulary(vocabulary) for name, own in self.generators.items()},
            priors=self.priors.with_vocabulary(vocabulary),
            classifiers=self.classifiers.with_vocabulary(vocabulary),
            vocabulary=vocabulary,
            label_network=self.label_network and self.label_network.widened(len(vocabulary)),
        )

    def save(self, folder: Path) -> None:
        self.priors.save(folder)
        self.classifiers.save(folder)
        if self.label_network:
            self.label_network.save(folder)
        for name, generator in self.generators.items():
            (folder / name).mkdir()
            save_member(generator, folder / name, self.own_options.get(name))

    @classmethod
    def load(cls, folder: Path, vocabulary: Vocabulary, options: StackOptions, version: int) -> Self:
        generators = {name: load_member(folder / name, vocabulary, options) for name in options.members}
        classifiers = RecordClassifiers.load(folder, vocabulary, version)
        return cls(generators, LabelPriors.load(folder), classifiers, vocabulary, LabelNetwork.load(folder))
