"""Evaluating a model or a predictions file against a file of indexed citations."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from meshtag.arrays import Array
from meshtag.citation import Citation
from meshtag.errors import InputError
from meshtag.evaluation.comparison import Comparison, compare
from meshtag.evaluation.predictions import PredictedRecord, from_file, from_model
from meshtag.evaluation.summary import Evaluation, TrainingCounts
from meshtag.formats import read
from meshtag.indexer import Indexer
from meshtag.mesh import BUNDLED_MODEL, Vocabulary, load_vocabulary
from meshtag.models.base import Capability
from meshtag.models.storage import Manifest, StoredModel, load_arrays, read_manifest
from meshtag.progress import counted

Warn = Callable[[str], None]


def read_gold(path: Path, reading: Mapping[str, Any], warn: Warn) -> list[Citation]:
    """The citations to score against. Those without headings stay, for predictions to be matched with."""
    citations = [replace(citation, original=None) for citation in read(path, **reading)]
    bare = sum(not citation.headings for citation in citations)
    if bare == len(citations):
        raise InputError(path, "no record has MeSH headings to compare with")
    if bare:
        warn(f"{path}: left out {bare:,} of {len(citations):,} records, which have no headings")
    return citations


def _training(manifest: Manifest, vocabulary: Vocabulary, counts: Array) -> TrainingCounts:
    return TrainingCounts(
        manifest.trained_on.records, dict(zip(vocabulary.uis, counts.tolist(), strict=True))
    )


def _commonest_qualifiers(stored: StoredModel) -> dict[str, str]:
    """By UI; empty for a model that learned no qualifiers."""
    if Capability.QUALIFIERS not in stored.model.capabilities:
        return {}
    numbers, vocabulary = stored.model.commonest_qualifiers().tolist(), stored.vocabulary
    return {vocabulary.uis[d]: vocabulary.qualifiers[q] for d, q in enumerate(numbers) if q >= 0}


def _compare(
    predictions: Iterable[PredictedRecord], vocabulary: Vocabulary, qualifiers: Mapping[str, str], warn: Warn
) -> Comparison:
    comparison = compare(predictions, vocabulary, qualifiers)
    if unknown := comparison.uis[len(vocabulary) :]:
        warn(
            f"{counted(len(unknown), 'heading')} not in the vocabulary (such as {'; '.join(unknown[:3])}): "
            "scored, with no place in the tree"
        )
    if len(vocabulary.supplementary) and (concepts := comparison.unknown_concepts):
        warn(
            f"{counted(len(concepts), 'supplementary concept')} not in the vocabulary "
            f"(such as {'; '.join(concepts[:3])}): scored as written"
        )
    return comparison


def evaluate_model(
    gold: list[Citation], indexer: Indexer, *, threshold: float | None = None, jobs: int = 1, warn: Warn
) -> Evaluation:
    """Index the citations and score the result."""
    stored = indexer.stored
    predictions = from_model(indexer, [c for c in gold if c.headings], threshold, jobs)
    return Evaluation(
        _compare(predictions, indexer.vocabulary, _commonest_qualifiers(stored), warn),
        indexer.vocabulary,
        _training(stored.manifest, stored.vocabulary, stored.counts),
        indexer.threshold if threshold is None else threshold,
    )


def evaluate_predictions(
    gold: list[Citation], predictions: Path, *, mesh: Path | None = None, threshold: float = 0, warn: Warn
) -> Evaluation:
    """Score a predictions file. It says nothing of training, so frequencies are the bundled model's."""
    bundled = load_vocabulary()
    vocabulary = load_vocabulary(mesh, base=bundled) if mesh else bundled
    return Evaluation(
        _compare(from_file(predictions, gold, threshold, warn), vocabulary, {}, warn),
        vocabulary,
        _training(read_manifest(BUNDLED_MODEL), bundled, load_arrays(BUNDLED_MODEL, "counts")["counts"]),
        threshold,
    )
