"""Adapting a stack to a library's own records, from the checks to the stored folder."""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np
from scipy.sparse import csr_array, vstack

from meshtag.arrays import Array, batched, row_of_entries, top_entries, values_at
from meshtag.citation import AssignedHeading, Citation
from meshtag.corpus.labelled import Files, Labelled, label_matrix
from meshtag.errors import InputError, ModelError, UsageError
from meshtag.formats import reviewed_headings
from meshtag.mesh import Vocabulary
from meshtag.models.base import RANKING_DEPTH
from meshtag.models.stack import Stack
from meshtag.models.stack.adaptation import ScoredRecords
from meshtag.models.stack.adaptation.fit import fit_adapter
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.storage import StoredModel, TrainedOn, check_replaceable
from meshtag.models.validation_scores import ValidationScores, at_least
from meshtag.progress import SILENT, Progress, counted

LEAST_RECORDS = 50
MOST_RECORDS = 4000  # the adapter stores a number for each pair of records
_FOLDS = 5
_ENOUGH_HELD_BACK = 800
_BATCH = 192
_ABOVE_CHANCE = 1.2  # times as many right suggestions as another record's headings would give
_RESAMPLES, _CONFIDENCE = 1000, 0.9


@dataclass(frozen=True)
class Figures:
    """Micro-averaged, at the model's threshold."""

    precision: float
    recall: float
    micro_f1: float


@dataclass(frozen=True)
class AdaptationReport:
    records: int
    held_back: int
    before: Figures
    after: Figures
    gained: bool  # by more than chance; if not, the stored model has no adapter


def adapt(
    citations: Iterable[Citation], model: Path, output: Path, progress: Progress = SILENT
) -> AdaptationReport:
    """Store in `output` the stack of the folder `model`, adapted to these indexed or reviewed citations."""
    if output.resolve().is_relative_to(model.resolve()):
        raise UsageError(f"-o {output} would change the model that is being adapted; name another folder")
    check_replaceable(output)
    stored, stack = _unadapted_stack(model)
    vocabulary, threshold = stored.vocabulary, stored.manifest.threshold
    local = _local_records(citations, vocabulary, progress)
    labels, records = label_matrix(local, vocabulary), _scored(stored, stack, local, progress)
    if _seem_misplaced(records.scores, labels, threshold):
        progress.note(
            "warning: the headings fit their own records hardly better than any others; if a column was "
            "sorted or pasted out of step, the figures below mislead, and the model should not be used"
        )

    rows, scores = _cross_validated(records, labels, stack.base, progress)
    before, after = (_counts(own, labels[rows], threshold) for own in (records.scores[rows], scores))
    report = AdaptationReport(
        len(local), len(rows), _figures(before), _figures(after), _gained(before, after)
    )
    if report.gained:
        names = [path.name for path in citations.paths] if isinstance(citations, Files) else []
        hits = values_at(labels[rows], top_entries(scores, 5)).sum()
        manifest = msgspec.structs.replace(
            stored.manifest,
            adapted_on=TrainedOn(len(local), sum(bool(citation.abstract) for citation in local), names),
            validation={
                "records": len(rows),
                "micro_f1": round(report.after.micro_f1, 4),
                "p@5": round(float(hits) / (5 * len(rows)), 4),
            },
        )
        stored = replace(
            stored,
            model=replace(stack, adapter=fit_adapter(records, labels, stack.base)),
            manifest=manifest,
            validation_scores=ValidationScores.of_matrices(scores, labels[rows], threshold, vocabulary),
        )
    stored.save(output)
    return report


def _unadapted_stack(folder: Path) -> tuple[StoredModel, Stack]:
    stored = StoredModel.load(folder)
    if not isinstance(stored.model, Stack):
        raise ModelError(folder, f"holds a {stored.manifest.method} model, and only a stack can be adapted")
    if stored.model.adapter:
        raise ModelError(
            folder, "is adapted already; adapt the model that it came from, with the old and the new files"
        )
    return stored, stored.model


def _with_decisions(citations: Iterable[Citation], vocabulary: Vocabulary) -> Iterator[Citation]:
    for citation in citations:
        if (reviewed := reviewed_headings(citation, vocabulary)) is None:
            yield citation
        else:
            headings = tuple(AssignedHeading(heading.ui, heading.name) for heading in reviewed)
            yield msgspec.structs.replace(citation, headings=headings)


def _local_records(
    citations: Iterable[Citation], vocabulary: Vocabulary, progress: Progress
) -> list[Citation]:
    """In the order of their texts' hashes, so that the files' order matters to neither sample nor folds.

    A copy would be held back while its twin is learned from, so only the last of each text is kept.
    """
    name = str(citations) if isinstance(citations, Files) else "the records"
    labelled = Labelled(_with_decisions(citations, vocabulary), vocabulary)
    by_text: dict[bytes, Citation] = {}
    read = 0
    for part in batched(labelled, MOST_RECORDS):
        read += len(part)
        by_text |= {_text_hash(citation): citation for citation in part}
        by_text = dict(sorted(by_text.items())[: MOST_RECORDS + 1])
    if not read:
        raise InputError(
            name,
            "no record has both text and MeSH headings from an indexer; automatic suggestions do not count. "
            "In a table, the headings go in a column named MeSH, with semicolons between them",
        )
    if warning := labelled.warning():
        progress.note(f"warning: {name}: {warning}")
    if len(by_text) < LEAST_RECORDS:
        raise InputError(
            name, f"adapting needs {LEAST_RECORDS} different indexed records or more, not {len(by_text)}"
        )
    if len(by_text) > MOST_RECORDS:
        progress.note(f"warning: adapting uses a sample of {MOST_RECORDS:,} of the {read:,} records")
    elif read > len(by_text):
        progress.note(
            f"warning: left out {counted(read - len(by_text), 'record')} whose text comes again later"
        )
    return list(by_text.values())[:MOST_RECORDS]


def _text_hash(citation: Citation) -> bytes:
    letters = filter(str.isalnum, f"{citation.title}{citation.abstract}".casefold())
    return hashlib.sha256("".join(letters).encode()).digest()


def _scored(
    stored: StoredModel, stack: Stack, citations: list[Citation], progress: Progress
) -> ScoredRecords:
    parts = []
    with progress.task("Indexing the records", len(citations)) as advance:
        for batch in map(stored.batch, batched(citations, _BATCH)):
            scores = stack.predict(batch, stack.options.candidates).scores
            parts.append(ScoredRecords.of(batch, stack.base.classifiers.space, scores))
            advance(len(batch))
    return ScoredRecords.joined(parts)


def _cross_validated(
    records: ScoredRecords, labels: csr_array, base: BaseModels, progress: Progress
) -> tuple[Array, csr_array]:
    """The rows that were held back, and their scores from adapters that did not learn from them."""
    every = np.arange(len(records))
    folds = np.array_split(every, _FOLDS)[: math.ceil(_FOLDS * _ENOUGH_HELD_BACK / len(records))]
    scores = []
    for fold in progress.track(folds, "Adapting with records held back"):
        others = np.setdiff1d(every, fold)
        adapter = fit_adapter(records[others], labels[others], base)
        scores += [adapter.scores(records[np.array(rows)], base.priors) for rows in batched(fold, _BATCH)]
    return np.concatenate(folds), top_entries(vstack(scores, format="csr"), RANKING_DEPTH)


def _counts(scores: csr_array, labels: csr_array, threshold: float) -> Array:
    """For each record: its right suggestions, its suggestions, and its true headings."""
    chosen = at_least(scores, threshold)
    right = np.bincount(row_of_entries(chosen), values_at(labels, chosen), labels.shape[0])
    return np.stack([right, np.diff(chosen.indptr), np.diff(labels.indptr)], axis=1)


def _seem_misplaced(scores: csr_array, labels: csr_array, threshold: float) -> bool:
    """Misplaced headings gain too, since the adapter learns which ones the collection often has."""
    others = labels[np.roll(np.arange(labels.shape[0]), 1)]
    own, by_chance = (_counts(scores, matrix, threshold)[:, 0].sum() for matrix in (labels, others))
    return bool(own < _ABOVE_CHANCE * by_chance)


def _figures(counts: Array) -> Figures:
    right, suggested, true = counts.sum(axis=0).tolist()
    return Figures(right / max(suggested, 1), right / true, 2 * right / (suggested + true))


def _gained(before: Array, after: Array) -> bool:
    """Whether micro-F rises in nine of ten bootstrap samples of the records."""
    samples = np.random.default_rng(0).integers(len(before), size=(_RESAMPLES, len(before)))
    rises = [_figures(after[rows]).micro_f1 > _figures(before[rows]).micro_f1 for rows in samples]
    return bool(np.mean(rises) >= _CONFIDENCE)
