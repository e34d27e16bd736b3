"""Closed and full streams, signals, and what Windows does differently."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest

from meshtag.cli import COMMANDS, main, options
from meshtag.indexer import Indexer
from tests import toy

posix = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")
full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.write_corpus(Path("in.jsonl"), toy.citations(20))


@pytest.fixture
def shell(toy_model):
    def call(line):
        command = ["sh", "-c", f'exec "$0" -m meshtag {line}', sys.executable, toy_model]
        return subprocess.run(command, capture_output=True, text=True)

    return call


@posix
@pytest.mark.parametrize(
    "line",
    [
        'index in.jsonl --model "$1" >&-',
        'mesh show Asthma --mesh "$1" >&-',
        'index - --model "$1" <&-',
        pytest.param("--help >/dev/full", marks=full_disk),
        pytest.param('index in.jsonl --model "$1" --format xlsx >/dev/full', marks=full_disk),
    ],
)
def test_a_closed_or_full_stream_gives_one_line(shell, line):
    result = shell(line)
    assert (result.returncode, result.stderr.count("\n"), result.stderr[:9]) == (1, 1, "meshtag: ")


@posix
def test_a_file_is_written_though_every_stream_is_closed(shell):
    assert shell('index in.jsonl --model "$1" -o out.jsonl <&- >&- 2>&-').returncode == 0
    assert len([json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]) == 20


@posix
def test_a_workbook_into_a_closed_pipe_ends_quietly(toy_model):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "meshtag", "index", "in.jsonl", "--model", toy_model, "--format", "xlsx"]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("command", ["index --model", "corpus convert --mesh"])
@pytest.mark.parametrize("before", [signal.SIG_DFL, signal.SIG_IGN], ids=["usual", "nohup"])
def test_termination_leaves_no_file(run, toy_model, monkeypatch, name, command, before):
    def terminated(_descriptor):
        assert signal.getsignal(number) != signal.SIG_DFL, "the signal would end the process at once"
        signal.raise_signal(number)

    number = getattr(signal, name)
    monkeypatch.setattr(os, "fsync", terminated)
    previous = signal.signal(number, before)
    try:
        result = run(*command.split(), toy_model, "in.jsonl", "-o", "out.jsonl")
        assert signal.getsignal(number) == before
    finally:
        signal.signal(number, previous)
    expected = (0, {"in.jsonl", "out.jsonl"}) if before == signal.SIG_IGN else (128 + number, {"in.jsonl"})
    assert (result.exit_code, {path.name for path in Path().iterdir()}) == expected


def test_running_out_of_memory_gives_one_line(run, toy_model, monkeypatch):
    monkeypatch.setattr(Indexer, "index", lambda *arguments, **more: bytes(2**62))
    result = run("index", "in.jsonl", "--model", toy_model)
    assert (result.exit_code, result.stderr) == (1, "meshtag: out of memory\n")


def test_output_is_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    main(["mesh", "show", "D000095284"], standalone_mode=False)
    written = sys.stdout.buffer.getvalue().decode()
    assert "D000095284" in written and written.encode("cp1252", "ignore").decode("cp1252") != written


def test_a_star_in_a_text_names_no_files_on_windows(toy_model, monkeypatch, capsys):
    class Windows:
        name = "nt"

        def __getattr__(self, name):
            return getattr(os, name)

    monkeypatch.setattr(click.core, "os", Windows())
    arguments = ["index", "--title", "in*", "--model", str(toy_model), "--format", "jsonl"]
    monkeypatch.setattr(sys, "argv", ["meshtag", *arguments])
    main(standalone_mode=False)
    assert json.loads(capsys.readouterr().out)["title"] == "in*"


def test_a_pattern_that_no_shell_expanded_names_its_files(run, toy_model):
    Path("export [1]").mkdir()
    for name in "ba":
        Path("export [1]", f"{name}.csv").write_text(f"id,title\n{name},Asthma in children\n")
    result = run("index", "export [1]/*.csv", "--model", toy_model, "--format", "jsonl")
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["a", "b"]
    assert "*.ris: no such file" in run("index", "*.ris").stderr


def test_every_list_of_paths_takes_patterns():
    commands = [main.get_command(click.Context(main), name) for name in COMMANDS]
    commands += [inner for command in commands for inner in getattr(command, "commands", {}).values()]
    lists = {
        (command.name, each.name): each.callback
        for command in commands
        for each in command.params
        if each.type is options.PATH and (each.multiple or each.nargs == -1)
    }
    assert lists and lists == dict.fromkeys(lists, options.expanded)
