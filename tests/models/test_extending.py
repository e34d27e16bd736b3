"""Adding a generator or a feature, and reusing a trained member."""

import json
from pathlib import Path

import numpy as np
import pytest

from meshtag import Indexer, MeshtagError
from meshtag.errors import UsageError
from meshtag.mesh import Vocabulary
from meshtag.models.base import Capability
from meshtag.models.dictionary import Dictionary
from meshtag.models.registry import METHODS, method_class
from meshtag.models.stack.features import extraction
from meshtag.training import train
from tests import toy

VERSION_1 = Path(__file__).parent.parent / "stored" / "model-v1"
QUICK = {"members": "dictionary,frequency", "folds": 2, "candidates": 24, "epochs": 1}


def train_stack(folder, vocabulary=toy.VOCABULARY, **settings):
    return train(
        "stack", toy.citations(90), toy.citations(30, 1), vocabulary, folder, settings=QUICK | settings
    )


def test_new_features_are_learned_and_leave_a_version_1_model_as_it_was(monkeypatch, tmp_path):
    def suggest(folder):
        return Indexer.load(folder).suggest("Aspirin treatment of malaria in mice", threshold=0)

    def more_text(inputs):
        return {"first_of_all": np.ones(1)} | extraction.text.text_features(inputs)

    before = suggest(VERSION_1)
    with monkeypatch.context() as patch:
        patch.setitem(extraction.FEATURE_GROUPS, "text", more_text)
        patch.setitem(extraction.FEATURE_GROUPS, "toy", lambda inputs: {"odd": inputs.candidates.labels % 2})
        patch.setitem(extraction.CONTEXT_GROUPS, "square", lambda inputs: {"p": inputs.probabilities**2})
        assert suggest(VERSION_1) == before
        reranker = train_stack(tmp_path / "m").model.meta_models["default"].reranker
        assert {"toy.odd", "text.first_of_all", "square.p"} <= {
            *reranker.features,
            *reranker.context_features,
        }
        assert "Malaria" in [heading.name for heading in suggest(tmp_path / "m")[:5]]
    with pytest.raises(MeshtagError, match=r"needs the feature text\.first_of_all"):
        suggest(tmp_path / "m")


@pytest.mark.parametrize("method", METHODS)
def test_a_method_declares_just_what_it_implements(method):
    kind = method_class(method)
    for capability, name in [
        (Capability.EXPLAIN, "explain"),
        (Capability.NEW_VOCABULARY, "with_vocabulary"),
        (Capability.QUALIFIERS, "annotate"),
        (Capability.LABEL_VECTORS, "label_vectors"),
    ]:
        overrides = not getattr(kind, name).__qualname__.startswith("Model.")
        assert (capability in kind.capabilities) == overrides, name


def test_a_trained_member_is_taken_with_its_own_options(tmp_path, monkeypatch):
    others, valid = toy.citations(80, seed=5), toy.citations(30, 1)
    train("neighbours", others, valid, toy.VOCABULARY, tmp_path / "knn", settings={"voters": 3})
    monkeypatch.setattr(method_class("neighbours"), "train", None)
    train_stack(tmp_path / "m", members="dictionary,neighbours", trained=str(tmp_path / "knn"))
    (tmp_path / "knn").rename(tmp_path / "elsewhere")
    generators = Indexer.load(tmp_path / "m").stored.model.base.generators
    assert (generators["neighbours"].options.voters, len(generators["neighbours"].labels)) == (3, 80)
    assert isinstance(generators["dictionary"], Dictionary)


def test_a_trained_member_must_fit_the_stack(tmp_path, toy_model):
    with pytest.raises(UsageError, match="holds a dictionary model"):
        train_stack(tmp_path / "m", members="frequency", trained=str(toy_model))
    with pytest.raises(UsageError, match="another vocabulary"):
        train_stack(tmp_path / "m", Vocabulary.of(toy.DESCRIPTORS[::-1], 2024), trained=str(toy_model))


def test_the_threshold_is_stored_once(toy_stack):
    threshold = json.loads((toy_stack / "model.json").read_text())["threshold"]
    assert [path.name for path in toy_stack.glob("*.json") if repr(threshold) in path.read_text()] == [
        "model.json"
    ]
