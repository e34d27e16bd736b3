"""Training a stack: base models on everything and on folds, then a meta-model on the folds' held-out records.

Each base model is stored in the workspace when it is finished, so a killed run resumes there.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.sparse import vstack

from meshtag.arrays import batched
from meshtag.errors import UsageError
from meshtag.files import atomic_folder
from meshtag.models.base import DEFAULT_PROFILE, Capability, Model, Task
from meshtag.models.common.tokenized_corpus import TokenizedCorpus
from meshtag.models.registry import method_class
from meshtag.models.stack.base_models import BaseModels
from meshtag.models.stack.label_network import LabelNetwork
from meshtag.models.stack.members import load_member, trained_members
from meshtag.models.stack.meta_model import MetaModel
from meshtag.models.stack.options import StackOptions
from meshtag.models.stack.priors import ERAS, LabelPriors
from meshtag.models.stack.record_classifiers import RecordClassifiers
from meshtag.models.stack.training.folds import Fold, folds
from meshtag.models.stack.training.label_network import LEAST_RECORDS, MOST_RECORDS, fit_label_network
from meshtag.models.stack.training.mention_contexts import fit_context_classifiers
from meshtag.models.stack.training.meta_model import fit_meta_model
from meshtag.models.stack.training.out_of_fold import (
    BATCH_SIZE,
    OutOfFoldBatch,
    RecordFacts,
    predict_batch,
    predict_out_of_fold,
)
from meshtag.models.stack.training.record_classifiers import fit_record_classifiers
from meshtag.models.stack.training.tuning import tuned
from meshtag.models.storage import StoredModel

_LEAST_RECORDS = 30
_ACCURATE_NETWORKS = 3
_MOST_VALIDATION_RECORDS = 10_000


def fit(task: Task, options: StackOptions) -> tuple[BaseModels, dict[str, MetaModel]]:
    trained = trained_members(options, task.vocabulary)
    corpus = TokenizedCorpus.of(task)
    if len(corpus) < _LEAST_RECORDS:
        raise UsageError(
            f"stack needs {_LEAST_RECORDS} indexed records or more, not {len(corpus)}; try dictionary"
        )
    parts = folds(corpus, options)
    fit_base = partial(fit_base_models, task, options, trained, _label_network(task, corpus, parts, options))
    task.progress.note("Members")
    final = fit_base(corpus if len(parts) > 1 else parts[0].training, task.workspace / "all")
    of_folds = [final] if len(parts) == 1 else []
    for number, fold in enumerate(parts[len(of_folds) :], start=1):
        task.progress.note(f"Members, without fold {number} of {len(parts)}")
        of_folds.append(
            fit_base(fold.training, task.workspace / f"fold-{number}", final.classifiers.types.names)
        )
    meta_models = {}
    for profile, members in options.profiles.items():
        task.progress.note(f"Reranker of the {profile} profile")
        batches = [
            batch
            for base, fold in zip(of_folds, parts, strict=True)
            for batch in predict_out_of_fold(base, fold.held_out, members, options.candidates, task.progress)
        ]
        valid = predict_validation(task, final, members, options.candidates)
        networks = 1 if profile == DEFAULT_PROFILE else _ACCURATE_NETWORKS
        meta_models[profile] = tuned(fit_meta_model(batches, options, task.progress, networks), valid)
    return final, meta_models


def _label_network(
    task: Task, corpus: TokenizedCorpus, parts: Sequence[Fold], options: StackOptions
) -> LabelNetwork | None:
    """One serves every fold, since it learns from no record that any of them holds out."""
    folder = task.workspace / "label-network"
    if not folder.exists():
        held_out = np.any([fold.held_out.chosen for fold in parts], axis=0)
        rest = corpus.only(~held_out & (corpus.indexing_years >= ERAS[1])).heaviest(MOST_RECORDS)
        sets = vstack(
            [corpus.heading_sets()[:MOST_RECORDS], *(shard.labels for shard in rest.shards())], format="csr"
        )
        with atomic_folder(folder) as draft:
            if sets.shape[0] >= LEAST_RECORDS:
                fit_label_network(sets, task.vocabulary, options.seed, task.progress).save(draft)
    return LabelNetwork.load(folder)


def predict_validation(
    task: Task, base: BaseModels, members: Sequence[str], size: int
) -> list[OutOfFoldBatch]:
    return [
        predict_batch(base, citations, members, size, RecordFacts(*np.ones((3, len(citations)))))
        for citations in batched(islice(task.valid, _MOST_VALIDATION_RECORDS), BATCH_SIZE)
    ]


def fit_base_models(
    task: Task,
    options: StackOptions,
    trained: Mapping[str, StoredModel],
    label_network: LabelNetwork | None,
    corpus: TokenizedCorpus,
    folder: Path,
    types: list[str] | None = None,
) -> BaseModels:
    vocabulary = task.vocabulary

    def checkpoint(name: str, train: Callable[[], Model | LabelPriors | RecordClassifiers]) -> Path:
        if not (folder / name).exists():
            model = train()
            with atomic_folder(folder / name) as draft:
                model.save(draft)
        return folder / name

    def member(name: str) -> Model:
        if name in trained:
            return trained[name].model
        workspace = folder / f"{name}.workspace"
        workspace.mkdir(parents=True, exist_ok=True)
        own = replace(task, corpus=corpus, workspace=workspace)
        stored = checkpoint(name, partial(method_class(name).train, own, options.of_member(name)))
        return load_member(stored, vocabulary, options)

    def classifiers() -> RecordClassifiers:
        matchers = (own for own in generators.values() if Capability.TERM_MATCHING in own.capabilities)
        matcher = next(matchers, None)
        of_contexts = (
            fit_context_classifiers(task, corpus, matcher, priors, options.seed) if matcher else None
        )
        return fit_record_classifiers(task, corpus, options.seed, of_contexts, types)

    folder.mkdir(exist_ok=True)
    generators = {name: member(name) for name in options.members + options.accurate}
    priors = LabelPriors.load(checkpoint("priors", lambda: LabelPriors.of(corpus, vocabulary)))
    return BaseModels(
        generators,
        priors,
        RecordClassifiers.load(checkpoint("classifiers", classifiers), vocabulary),
        vocabulary,
        label_network,
        {name: stored.manifest.options for name, stored in trained.items()},
    )
