"""A file of results for each input, here and on one Ray instance that all these tests share."""

import gzip
import os
import signal
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from meshtag.errors import InputError, MeshtagError
from meshtag.scale import folder
from meshtag.scale.cluster import cluster, map_shards
from tests import toy


@pytest.fixture(scope="module")
def ray():
    if find_spec("ray") is None:  # not imported here: `cluster` must set Ray's environment first
        pytest.skip("needs the ray extra")
    with cluster(jobs=1):
        yield sys.modules["ray"]


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "in").mkdir()
    for number, name in enumerate("abc"):
        toy.write_corpus(tmp_path / "in" / f"{name}.jsonl", toy.citations(5, seed=number))
    plain = tmp_path / "in" / "c.jsonl"
    plain.with_name("c.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    return tmp_path / "in"


@pytest.fixture
def index(run, toy_model):
    return lambda *options: run("index", "--model", toy_model, "--jobs", 1, *options)


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir() if file.is_file()}


def test_subfolders_are_mirrored(index, inputs, tmp_path):
    (inputs / "more").mkdir()
    toy.write_corpus(inputs / "more" / "a.jsonl", toy.citations(2))
    assert index(inputs, "--each", "-o", tmp_path / "out").exit_code == 0
    lines = [(tmp_path / "out" / name).read_text().count("\n") for name in ("a.jsonl", "more/a.jsonl")]
    assert lines == [5, 2]
    assert "4 finished before" in index(inputs, "--each", "-o", tmp_path / "out").stderr


def test_each_result_is_what_indexing_that_file_alone_gives(index, inputs, tmp_path):
    assert index(inputs, "--each", "-o", tmp_path / "out", "--format", "csv", "--limit", 2).exit_code == 0
    results = contents(tmp_path / "out")
    assert sorted(results) == ["a.jsonl.csv", "b.jsonl.csv", "c.jsonl.csv.gz"]
    alone = index(inputs / "c.jsonl.gz", "--format", "csv", "--limit", 2).stdout_bytes
    assert gzip.decompress(results["c.jsonl.csv.gz"]) == alone


def test_only_unfinished_or_outdated_files_are_indexed_again(index, inputs, tmp_path):
    def again(*options):
        return index(inputs, "--each", "-o", tmp_path / "out", *options).stderr

    again()
    assert "0 indexed, 3 finished before, 0 failed; 15 records" in again()
    (tmp_path / "out" / "a.jsonl").unlink()
    toy.write_corpus(inputs / "b.jsonl", toy.citations(7))
    assert "2 indexed, 1 finished before, 0 failed; 17 records" in again()
    assert "3 indexed, 0 finished before" in again("--limit", 1)


def test_a_bad_file_gets_no_result_and_does_not_stop_the_others(index, inputs, tmp_path):
    (inputs / "bad.gz").write_bytes((inputs / "c.jsonl.gz").read_bytes()[:-20])
    result = index(inputs, "--each", "-o", tmp_path / "out")
    assert (result.exit_code, sorted(contents(tmp_path / "out"))) == (1, ["a.jsonl", "b.jsonl", "c.jsonl.gz"])
    assert "bad.gz: the gzip data ends too soon" in result.stderr


def test_a_call_that_could_lose_a_file_is_refused(index, inputs, tmp_path):
    before, out = contents(inputs), tmp_path / "out"
    twin = toy.write_corpus(tmp_path / "A.jsonl", toy.citations(1))
    for options in (
        [inputs, "-o", inputs / "results"],
        [inputs / "a.jsonl", "-o", inputs],
        [inputs, twin, "-o", out],
        [inputs],
        ["--text", "asthma", "-o", out],
        [inputs, "-o", out, "--address", "127.0.0.1:1"],
    ):
        assert index("--each", *options).exit_code == 2
    assert (contents(inputs), out.exists()) == (before, False)


def test_a_missing_ray_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(MeshtagError, match=r"pip install \"\.\[ray]\""), cluster():
        pass


def test_rays_results_equal_the_local_ones_after_a_worker_is_killed(
    ray, index, inputs, tmp_path, monkeypatch
):
    killed = tmp_path / "killed"

    def dying(shard, job):
        if shard.source.name == "b.jsonl" and not killed.exists():
            with folder.output_file(shard.result) as stream:
                stream.write(b"half a result")
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return folder.index_file(shard, job)

    monkeypatch.setattr(folder, "map_shards", lambda function, *rest: map_shards(dying, *rest))
    assert index(inputs, "--engine", "ray", "-o", tmp_path / "ray").exit_code == 0
    index(inputs, "--each", "-o", tmp_path / "local")
    assert killed.exists()
    assert contents(tmp_path / "ray") == contents(tmp_path / "local") != {}


def test_a_linear_model_trained_on_ray_equals_a_local_one(ray, run, toy_model, tmp_path):
    corpus = toy.write_corpus(tmp_path / "train.jsonl", toy.citations(100))
    for engine in ("ray", "local"):
        options = ["--valid", corpus, "--mesh", toy_model, "--engine", engine, "-o", tmp_path / engine]
        assert run("train", "linear", corpus, *options).exit_code == 0
    assert contents(tmp_path / "ray") == contents(tmp_path / "local")


def test_shards_come_back_in_order_and_share_their_arrays(ray):
    def total(row, shared):
        return float(shared["table"][row].sum()), shared["table"].flags.writeable

    table = np.arange(120_000.0).reshape(12, -1)
    assert list(map_shards(total, range(12), {"table": table})) == [(row.sum(), False) for row in table]


def test_a_workers_error_comes_back_as_itself(ray):
    def refuse(shard, shared):
        raise InputError(shard, "unreadable", 3)

    with pytest.raises(InputError) as caught:
        list(map_shards(refuse, ["a.xml"], None))
    assert str(caught.value) == "a.xml, line 3: unreadable"


def test_a_private_instance_stays_on_loopback_and_has_no_dashboard_process(ray):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    assert "dashboard" not in ray._private.worker._global_node.all_processes
