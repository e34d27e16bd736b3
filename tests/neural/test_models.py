import json

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from scipy.sparse import vstack

from meshtag.citation import AssignedHeading, Citation
from meshtag.corpus.labelled import label_matrix
from meshtag.errors import MeshtagError, UsageError
from meshtag.models.registry import method_class
from meshtag.models.storage import StoredModel
from meshtag.neural.objective import frequency_weights
from meshtag.neural.records import stream
from meshtag.progress import Progress
from meshtag.text import Batch
from meshtag.training import train
from tests import toy
from tests.neural import small

ODD = [Citation(), Citation(title="zzz"), Citation(abstract="Asthma in mice. " * 40)]
NETWORKS = [
    ("xml-cnn", {"word_vectors": "ariadne", "qualifier_weight": 0.5, "frequency_power": 0.5}),
    ("hxml-cnn", {"hierarchy": "hac"}),
    ("hxml-cnn", {"hierarchy": "mesh", "layers": "top-down", "alpha": "one"}),
    ("hxml-cnn", {"hierarchy": "kmeans", "branching": 3, "alpha": "count-frequency"}),
    ("textcnn", {}),
    ("hgcn4mesh", {"gru_layers": 1}),
    ("hgcn4mesh", {"gru_layers": 1, "attention": "shortlist"}),
    ("hgcn4mesh", {"gru_layers": 1, "attention": "none", "gcn_layers": 0}),
]


@pytest.mark.parametrize(("method", "changes"), NETWORKS)
def test_overfits_50_records_and_survives_save_and_load(tmp_path, method, changes):
    task = small.task(tmp_path / "workspace")
    changes = changes | {"epochs": 25, "dropout": 0, "stop_words": False}
    model = small.trained(method, task, **changes)
    wrong = (model.scores(Batch(task.corpus)) > 0.5) != (label_matrix(task.corpus, toy.VOCABULARY) > 0)
    assert wrong.nnz <= 2

    model.save(tmp_path)
    loaded = method_class(method).load(tmp_path, toy.VOCABULARY, small.options(method, **changes))
    citations = toy.citations(5, seed=3) + ODD
    scores = model.scores(Batch(citations))
    assert np.array_equal(loaded.scores(Batch(citations)).toarray(), scores.toarray())
    assert scores.dtype == np.float32
    assert 0 < scores.data.min() <= scores.data.max() <= 1
    alone = vstack([loaded.scores(Batch([citation])) for citation in citations])
    assert alone.toarray() == pytest.approx(scores.toarray(), abs=1e-4)
    assert loaded.scores(Batch([])).shape == (0, len(toy.VOCABULARY))


def test_trains_and_indexes_from_the_command_line(run, tmp_path, toy_model):
    corpus = toy.write_corpus(tmp_path / "corpus.jsonl", toy.citations(200))
    settings = [f"--set={name}={value}" for name, value in small.settings("textcnn", epochs=12).items()]
    folder = tmp_path / "model"
    files = [corpus, "--valid", corpus, "--mesh", toy_model, "-o", folder]
    result = run("train", "textcnn", *files, "--jobs", 1, *settings)
    assert "epoch 12: validation loss" in result.stderr
    result = run("index", "--model", folder, corpus, "--format", "jsonl", "--jobs", 1)
    suggested = json.loads(result.stdout.splitlines()[0])["headings"]
    assert {heading["ui"] for heading in suggested} == {
        heading.ui for heading in toy.citations(1)[0].headings
    }


def test_xml_cnn_keeps_headings_with_ten_training_records(tmp_path):
    records = [
        Citation(title="a study", headings=(AssignedHeading(toy.UI[name]),))
        for name in ["Asthma"] * 10 + ["Mice"] * 9
    ]
    default = method_class("xml-cnn").Options().min_records
    model = small.trained("xml-cnn", small.task(tmp_path, records), min_records=default)
    assert model.scores(Batch(records[-1:])).indices.tolist() == [toy.VOCABULARY.resolve("Asthma")]
    with pytest.raises(UsageError, match="set min_records=10 or less"):
        small.trained("xml-cnn", small.task(tmp_path, records), min_records=11)


@pytest.mark.parametrize("method", small.SIZES)
def test_records_without_a_word_can_be_trained_on(tmp_path, method):
    records = [Citation(title="?!", headings=(AssignedHeading(toy.UI["Asthma"]),))] * 3
    assert small.trained(method, small.task(tmp_path, records)).scores(Batch(ODD)).nnz == len(ODD)


def test_qualifiers_are_learned_only_from_records_that_kept_them(tmp_path):
    known = toy.citations(1)[0]
    unknown = replace(known, headings=tuple(AssignedHeading(heading.ui) for heading in known.headings))
    corpus, objective = small.prepared("xml-cnn", small.task(tmp_path, [known, unknown]), qualifier_weight=1)
    raised = []
    for examples in stream(corpus.train, [np.array([0]), np.array([1])], objective.outputs, 0):
        (gradient,) = torch.autograd.grad(objective(examples), objective.auxiliary.bias)
        raised.append({name for name, g in zip(toy.VOCABULARY.qualifiers, gradient, strict=True) if g < 0})
    assert raised[0] == {qualifier.name for heading in known.headings for qualifier in heading.qualifiers}
    assert not gradient.any()
    with pytest.raises(UsageError, match="no training record has qualifiers"):
        small.prepared("xml-cnn", small.task(tmp_path / "other", [unknown]), qualifier_weight=1)


def test_frequency_weights_favour_rare_headings(tmp_path):
    assert frequency_weights(np.array([1, 4, 4]), 0.5) == pytest.approx([1.5, 0.75, 0.75])
    corpus, objective = small.prepared("xml-cnn", small.task(tmp_path), frequency_power=1)
    assert np.ptp(objective.weights.numpy() * corpus.counts) < 1e-4


def test_warns_when_alpha_leaves_the_headings_unlearned(tmp_path, capsys):
    small.prepared("hxml-cnn", small.task(tmp_path, progress=Progress(visible=True)), alpha="frequency")
    assert "gives 17 of 17 headings a weight of 0" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("method", "changes", "remedy"),
    [
        ("hxml-cnn", {"memory_gb": 1e-6}, "hierarchy"),
        ("hxml-cnn", {"memory_gb": 1e-6}, "min_records"),
        ("hgcn4mesh", {"memory_gb": 0.003, "chunk": 1024}, "chunk"),
        ("hgcn4mesh", {"memory_gb": 0.002}, "batch_size"),
    ],
)
def test_too_large_a_run_is_refused_with_an_option_that_fits(tmp_path, method, changes, remedy):
    with pytest.raises(UsageError, match=f"needs about .* GB.* {remedy}=") as refusal:
        small.trained(method, small.task(tmp_path / "first"), **changes)
    value = str(refusal.value).partition(f"{remedy}=")[2].split()[0]
    model = small.trained(method, small.task(tmp_path / "second"), **changes | {remedy: value, "epochs": 1})
    assert model.scores(Batch(ODD)).nnz


def test_cuda_is_refused_without_a_gpu_but_a_model_from_one_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    task = small.task(tmp_path / "workspace")
    with pytest.raises(UsageError, match="use device=cpu"):
        small.trained("textcnn", task, device="cuda")
    small.trained("textcnn", task).save(tmp_path)
    loaded = method_class("textcnn").load(tmp_path, toy.VOCABULARY, small.options("textcnn", device="cuda"))
    assert loaded.scores(Batch(ODD)).nnz


def test_a_network_that_cannot_be_allocated_is_reported(tmp_path):
    with pytest.raises(MeshtagError, match="out of memory; lower"):
        small.trained("xml-cnn", small.task(tmp_path), bottleneck=10**15)


def test_a_network_can_be_a_member_of_the_stack(tmp_path):
    settings = {f"textcnn.{name}": value for name, value in small.settings("textcnn", epochs=6).items()}
    settings["members"] = "dictionary,textcnn"
    train(
        "stack", toy.citations(200), toy.citations(40, 1), toy.VOCABULARY, tmp_path / "m", settings=settings
    )
    unseen = toy.citations(40, seed=2)
    scores = StoredModel.load(tmp_path / "m").model.scores(Batch(unseen)).toarray()
    gold = label_matrix(unseen, toy.VOCABULARY).toarray()
    female = toy.VOCABULARY.resolve("Female")  # in no text, so the dictionary cannot find it
    assert scores[gold[:, female] > 0, female].mean() > 2 * scores[gold[:, female] == 0, female].mean()
