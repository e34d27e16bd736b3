import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch.testing import assert_close

from meshtag.errors import InputError, MeshtagError
from meshtag.models.storage import StoredModel
from meshtag.neural import loop
from meshtag.neural.checkpoint import Position
from meshtag.neural.loop import Trainer
from meshtag.neural.processes import Process
from meshtag.text import Batch
from tests import toy
from tests.neural import small, two_processes


def scores(model):
    return model.scores(Batch(toy.citations(10, seed=2))).toarray()


def count_steps(monkeypatch, killed_at=None):
    steps, backward = [], Trainer.backward

    def counted(*arguments):
        if len(steps) == killed_at:
            raise KeyboardInterrupt
        steps.append(backward(*arguments))

    monkeypatch.setattr(Trainer, "backward", counted)
    return steps


def test_the_seed_decides_the_result_and_workers_do_not(tmp_path):
    before = torch.get_rng_state(), torch.get_num_threads()
    first = scores(small.trained("xml-cnn", small.task(tmp_path / "a")))
    with_worker = scores(small.trained("xml-cnn", small.task(tmp_path / "b", jobs=2)))
    other = scores(small.trained("xml-cnn", small.task(tmp_path / "c"), seed=1))
    assert with_worker == pytest.approx(first, abs=1e-5)
    assert other != pytest.approx(first, abs=1e-3)
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1] == torch.get_num_threads()


def test_an_epoch_holds_every_record_once(tmp_path):
    corpus, _ = small.prepared("xml-cnn", small.task(tmp_path, toy.citations(203)))
    batches = corpus.train.shuffled(2, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(203))
    assert np.mean([np.ptp(corpus.train.sizes[rows]) for rows in batches]) < 0.5


@pytest.mark.parametrize(
    ("method", "changes", "seconds", "left"),
    [("hxml-cnn", {}, 600, 4), ("hgcn4mesh", {"attention": "shortlist", "schedule": "linear"}, 0, 3)],
)
def test_a_killed_run_resumes_to_the_same_result(tmp_path, monkeypatch, method, changes, seconds, left):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", seconds)
    unbroken = small.trained(method, small.task(tmp_path / "a"), epochs=3, **changes)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        count_steps(patch, killed_at=3)
        small.trained(method, small.task(tmp_path / "b"), epochs=3, **changes)
    steps = count_steps(monkeypatch)
    resumed = small.trained(method, small.task(tmp_path / "b"), epochs=3, **changes)
    assert len(steps) == left
    assert np.array_equal(scores(resumed), scores(unbroken))


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / loop.CHECKPOINT_FILE).write_bytes(b"half a file")
    with pytest.raises(InputError, match="delete it to start afresh"):
        small.trained("textcnn", small.task(tmp_path))


def test_falls_smaller_than_min_delta_count_as_none():
    assert Position(losses=[0.5, 0.49996, 0.49992]).has_stalled(patience=2, min_delta=1e-4)
    assert not Position(losses=[0.5, 0.49994, 0.49988]).has_stalled(patience=2, min_delta=1e-4)


def test_stops_early_and_keeps_the_best_epoch(tmp_path, monkeypatch):
    two_epochs = small.trained("textcnn", small.task(tmp_path / "a"), epochs=2)
    losses = [0.5, 0.3, 0.4, 0.35, 0.1]
    monkeypatch.setattr(Trainer, "_validate", lambda *_: (losses.pop(0), 0))
    stopped = small.trained("textcnn", small.task(tmp_path / "b"), epochs=50, patience=2)
    assert losses == [0.1]
    assert np.array_equal(scores(stopped), scores(two_epochs))


def test_divergence_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "_validate", lambda *_: (float("nan"), 0))
    with pytest.raises(MeshtagError, match="diverged; set learning_rate below"):
        small.trained("textcnn", small.task(tmp_path))


@pytest.mark.parametrize(
    ("method", "changes"),
    [("hxml-cnn", {}), ("hgcn4mesh", {"attention": "exact"}), ("hgcn4mesh", {"attention": "shortlist"})],
)
def test_mixed_precision_stays_close_to_full_precision(tmp_path, monkeypatch, method, changes):
    """The GPU's path, as far as a CPU can take it."""
    monkeypatch.setattr("meshtag.neural.recurrent.BiGru.forward", lambda gru, *inputs: gru.packed(*inputs))
    changes = changes | {"dropout": 0, "shortlist": 99} if changes else {"dropout": 0}
    full = small.trained(method, small.task(tmp_path / "a"), epochs=1, **changes)
    monkeypatch.setattr(Process, "precision", torch.bfloat16)
    mixed = small.trained(method, small.task(tmp_path / "b"), epochs=1, **changes)
    assert 0 < np.abs(scores(mixed) - scores(full)).mean() < 0.01


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_give_the_gradients_and_the_model_of_one(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    subprocess.run(
        [sys.executable, *launch.split(), "-m", two_processes.__name__, tmp_path],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        check=True,
        timeout=600,
    )
    (tmp_path / "alone").mkdir()
    alone = two_processes.gradients(tmp_path / "alone", Process(torch.device("cpu")))
    for rank in (0, 1):
        assert_close(load_file(tmp_path / f"gradients-{rank}"), alone)
    expected = scores(two_processes.train_into(tmp_path / "alone" / "model").model)
    assert scores(StoredModel.load(tmp_path / "model").model) == pytest.approx(expected, abs=1e-3)
    assert not list(tmp_path.glob(".model*"))
