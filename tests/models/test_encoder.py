"""The encoder member and the accurate profile, with a small encoder of the tests' own."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from meshtag import Indexer, MeshtagError
from meshtag.text import encoder
from meshtag.training import train
from tests import toy


def write_encoder(folder, seed=0):
    """An encoder that gives each word a random vector."""
    texts = [f"{c.title} {c.abstract}" for c in toy.citations(200)] + toy.VOCABULARY.names
    words = sorted({word.strip(".,") for text in texts for word in text.lower().split()})
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(["?", *words])}, unk_token="?"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    table = np.random.default_rng(seed).normal(size=(len(words) + 1, 64)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [1, None, 64])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "model.onnx")


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "user_cache_path", lambda *arguments, **options: tmp_path)


def test_the_accurate_profile_uses_an_encoder_that_the_default_does_without(tmp_path):
    write_encoder(tmp_path)
    settings = {"members": "dictionary", "accurate": "encoder", "folds": 2, "candidates": 24}
    settings |= {"encoder.model": tmp_path, "encoder.file": "model.onnx"}
    train(
        "stack", toy.citations(200), toy.citations(40, 1), toy.VOCABULARY, tmp_path / "m", settings=settings
    )
    accurate, unseen = Indexer.load(tmp_path / "m", profile="accurate"), toy.citations(20, seed=2)
    results = list(accurate.index(unseen, explain=True))
    right = [{h.ui for h in found} == {h.ui for h in citation.headings} for citation, found in results]
    assert np.mean(right) >= 0.8
    assert results[0][1][0].evidence.similar  # only the encoder has neighbours here
    assert (
        accurate.suggest(unseen[3].title, unseen[3].abstract, year=unseen[3].year, explain=True)
        == results[3][1]
    )
    assert accurate.suggest("", "") == []

    write_encoder(tmp_path, seed=1)
    with pytest.raises(MeshtagError, match=r"model\.onnx: not the encoder"):
        Indexer.load(tmp_path / "m", profile="accurate")
    assert Indexer.load(tmp_path / "m").suggest(unseen[0].title, unseen[0].abstract)


def test_a_missing_or_broken_encoder_is_named(tmp_path):
    source = encoder.EncoderSource(str(tmp_path), "model.onnx")
    with pytest.raises(MeshtagError, match=r"model\.onnx: No such file"):
        encoder.Encoder(source)
    write_encoder(tmp_path)
    (tmp_path / "model.onnx").write_text("<html>")
    with pytest.raises(MeshtagError, match="not a usable encoder"):
        encoder.Encoder(source)


def test_a_failed_download_gives_one_line(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError("no route\nand much more")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(
        MeshtagError, match=r"^cannot download model\.onnx of the encoder nobody/none: no route$"
    ):
        encoder.Encoder(encoder.EncoderSource("nobody/none", "model.onnx"))
