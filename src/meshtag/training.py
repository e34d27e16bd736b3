"""Training any method from start to stored model: checks, the fit, the threshold and the folder."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from scipy.sparse import vstack

from meshtag.arrays import Array, batched, top_entries, values_at
from meshtag.citation import Citation
from meshtag.corpus.labelled import Files, Labelled, label_matrix
from meshtag.errors import InputError, UsageError, needs_extra
from meshtag.files import writing
from meshtag.mesh import Vocabulary
from meshtag.models.base import DEFAULT_PROFILE, Model, ShardMapper, Task
from meshtag.models.common.threshold import best_threshold
from meshtag.models.options import parse_options
from meshtag.models.registry import method_class
from meshtag.models.storage import Manifest, StoredModel, TrainedOn, check_replaceable
from meshtag.models.validation_scores import ValidationScores
from meshtag.progress import SILENT, Progress
from meshtag.text import Batch
from meshtag.text.tokens import TEXT_VERSION


def train(
    method: str,
    corpus: Iterable[Citation],
    valid: Iterable[Citation],
    vocabulary: Vocabulary,
    output: Path,
    *,
    settings: Mapping[str, Any] | None = None,
    unlabelled: Iterable[Citation] = (),
    heading_sets: Iterable[Citation] = (),
    jobs: int = 1,
    progress: Progress = SILENT,
    map_shards: ShardMapper | None = None,
) -> StoredModel:
    """Train `method` and store it in the folder `output`. The citations must be iterable many times.

    Checkpoints stay in a hidden folder beside `output` until the model is stored, so the same call
    continues a run that was killed. Under `torchrun`, only the first process stores anything.
    """
    stores = "TORCHELASTIC_RUN_ID" not in os.environ or os.environ.get("RANK", "0") == "0"
    kind = method_class(method)
    options = parse_options(kind.Options, settings or {})
    checkpoints = _claim(output)
    try:
        labelled, held_out = Labelled(corpus, vocabulary), Labelled(valid, vocabulary)
        identity = hashlib.sha256(msgspec.json.encode([method, asdict(options), vocabulary.uis]))
        trained_on, counts = _survey(labelled, identity, progress)
        _survey(held_out, identity, progress)
        _warn_of_overlap(labelled, held_out, progress)
        for citation in unlabelled:
            identity.update(msgspec.json.encode([citation.title, citation.abstract]))
        for citation in heading_sets:
            identity.update(msgspec.json.encode(citation))
        workspace = checkpoints / identity.hexdigest()[:16]
        with writing(workspace), needs_extra("train"), _kept_unless_refused(workspace):
            model = kind.train(
                Task(
                    labelled,
                    held_out,
                    vocabulary,
                    workspace,
                    unlabelled,
                    jobs,
                    progress,
                    map_shards,
                    heading_sets,
                ),
                options,
            )
        threshold, figures = _validate(model, held_out, vocabulary)
        others = (profile for profile in model.profiles if profile != DEFAULT_PROFILE)
        thresholds = {name: _validate(model.in_profile(name), held_out, vocabulary)[0] for name in others}
        if not figures["micro_f1"]:
            progress.note("warning: the model found no heading of the validation records; it needs more data")
        manifest = Manifest(
            text_version=TEXT_VERSION,
            method=method,
            options=asdict(options),
            mesh_year=vocabulary.year,
            threshold=threshold,
            profile_thresholds=thresholds,
            trained_on=trained_on,
            validation=figures,
        )
        scores = ValidationScores.of(model, threshold, held_out, vocabulary)
        stored = StoredModel(model, vocabulary, manifest, counts, scores)
        if stores:
            stored.save(output)
            shutil.rmtree(checkpoints)
        return stored
    finally:
        if stores and not any(path.is_file() for path in checkpoints.rglob("*")):
            shutil.rmtree(checkpoints, ignore_errors=True)


def _claim(output: Path) -> Path:
    """Make sure that `output` can be written, and create the folder for checkpoints."""
    check_replaceable(output)
    target = output.resolve()
    with writing(output):
        checkpoints = target.with_name(f".{target.name}.checkpoints")
        checkpoints.mkdir(parents=True, exist_ok=True)
    return checkpoints


@contextmanager
def _kept_unless_refused(workspace: Path) -> Iterator[None]:
    """A new run that is refused has nothing to resume."""
    resumed = workspace.exists()
    workspace.mkdir(exist_ok=True)
    try:
        yield
    except UsageError:
        if not resumed:
            shutil.rmtree(workspace, ignore_errors=True)
        raise


def _survey(corpus: Labelled, identity: "hashlib._Hash", progress: Progress) -> tuple[TrainedOn, Array]:
    """Read a corpus once: describe it, count its headings, and add its content to `identity`."""
    counts = np.zeros(len(corpus.vocabulary), np.int64)
    sources: Counter[str] = Counter()
    with_abstract = 0
    for citations in batched(corpus, 2048):
        identity.update(msgspec.json.encode(citations))
        counts += np.bincount(label_matrix(citations, corpus.vocabulary).indices, minlength=len(counts))
        sources.update(citation.source or "unnamed" for citation in citations)
        with_abstract += sum(bool(citation.abstract) for citation in citations)
    files = corpus.citations if isinstance(corpus.citations, Files) else None
    if not sources:
        raise InputError(
            str(files or "the corpus"), "no record has both text and a heading of the vocabulary"
        )
    if warning := corpus.warning():
        progress.note(f"warning: {files or 'the corpus'}: {warning}")
    names = [path.name for path in files.paths] if files else []
    return TrainedOn(sources.total(), with_abstract, names, dict(sources.most_common())), counts


def _warn_of_overlap(corpus: Labelled, valid: Labelled, progress: Progress) -> None:
    """Thresholds and figures from records that the model was trained on are too hopeful."""

    def text(citation: Citation) -> int:
        return hash("".join(f"{citation.title}{citation.abstract}".casefold().split()))

    remaining = Counter(map(text, valid))
    if both := sum(remaining.pop(text(citation), 0) for citation in corpus):
        progress.note(
            f"warning: {both:,} of the {both + remaining.total():,} validation records are also in "
            "the training data, so the threshold and figures will be off; "
            "make the files with meshtag corpus split"
        )


def _validate(model: Model, valid: Labelled, vocabulary: Vocabulary) -> tuple[float, dict[str, float]]:
    scores = vstack([model.scores(Batch(citations)) for citations in batched(valid, 64)], format="csr")
    labels = label_matrix(valid, vocabulary)
    threshold, micro_f1 = best_threshold(scores.data, values_at(labels, scores) > 0, labels.nnz)
    hits = values_at(labels, top_entries(scores, 5)).sum()
    records = labels.shape[0]
    return threshold, {
        "records": records,
        "micro_f1": round(micro_f1, 4),
        "p@5": round(float(hits) / (5 * records), 4),
    }
