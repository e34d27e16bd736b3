import os
import shutil
from pathlib import Path

import pytest

from meshtag.errors import OutputError
from meshtag.files import atomic_file
from tests import toy


@pytest.fixture
def call(run, toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.write_corpus(Path("in.jsonl"), toy.citations(30))
    yield lambda line: run(*(toy_model if word == "TOY" else word for word in line.split()))
    for path in tmp_path.rglob("*"):
        path.chmod(0o755)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("line", "protected"),
    [
        ("index in.jsonl --model TOY -o out.ris", "out.ris"),
        ("index in.jsonl --model TOY -o out.xlsx", "out.xlsx"),
        ("corpus convert in.jsonl --mesh TOY -o out.jsonl.gz", "out.jsonl.gz"),
        ("corpus split in.jsonl --mesh TOY -o parts", "parts/valid.jsonl.gz"),
        ("corpus split in.jsonl --mesh TOY -o parts --shares 9,1,0", "parts/test.jsonl.gz"),
    ],
)
def test_a_protected_file_is_not_replaced(call, line, protected):
    path = Path(protected)
    path.parent.mkdir(exist_ok=True)
    path.write_text("months of work")
    path.chmod(0o444)
    before, result = contents(), call(line)
    assert (result.exit_code, contents()) == (1, before)
    assert result.stderr == f"meshtag: {path}: cannot be written: it is write-protected\n"
    path.chmod(0o644)
    assert call(line).exit_code == 0


@pytest.mark.parametrize("pattern", ["model", "model/model.json", "model/**/*.safetensors"])
def test_a_protected_model_is_not_replaced(call, toy_model, pattern):
    if pattern == "model" and os.name == "nt":
        pytest.skip("Windows protects only files")
    shutil.copytree(toy_model, "model")
    for path in Path().glob(pattern):
        path.chmod(path.stat().st_mode & ~0o222)
    before, result = contents(), call("train frequency in.jsonl --valid in.jsonl --mesh TOY -o model")
    assert (result.exit_code, contents()) == (1, before)
    assert result.stderr.endswith("is write-protected\n") and result.stderr.count("\n") == 1


def test_protection_that_is_set_during_a_run_holds(tmp_path):
    path = tmp_path / "out.ris"
    path.write_text("earlier")
    with pytest.raises(OutputError, match="write-protected"), atomic_file(path):
        path.chmod(0o444)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("earlier", [path])
