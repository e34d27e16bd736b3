"""`./run` and `./run-tests`, on a copy with no package. The environment's pip is a stand-in that logs."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from scripts import launch

PIP = """
import os, pathlib, sys
if "install" in sys.argv:
    print("chatter", sys.stdin.read())
    with open(os.path.join(sys.prefix, "log"), "a") as log:
        print(*sys.argv[1:], file=log)
    for name in ("meshtag", "pytest"):
        program = pathlib.Path(sys.prefix, "bin", name)
        program.write_text(f'#!/bin/sh\\nread line; echo {name} "$@" $line; exit 3')
        program.chmod(0o755)
    sys.exit("OFFLINE" in os.environ)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="runs the shell scripts")


@pytest.fixture
def clone(tmp_path):
    root = tmp_path / "my clone"
    (root / "scripts").mkdir(parents=True)
    for name in ("run", "run-tests", "pyproject.toml", "scripts/launch.py"):
        shutil.copy(launch.ROOT / name, root / name)
    venv.create(root / ".venv", symlinks=True)
    (next(root.glob(".venv/lib/*/site-packages")) / "pip.py").write_text(PIP)
    return root


def call(script, *arguments, **environment):
    command, environment = [script, *arguments], os.environ | environment
    return subprocess.run(command, input="piped\n", capture_output=True, text=True, env=environment)


def installs(clone):
    return (clone / ".venv" / "log").read_text().splitlines()


@posix
def test_a_failed_set_up_is_redone_and_a_good_one_is_not(clone):
    failed = call(clone / "run", OFFLINE="1")
    assert (failed.returncode, failed.stdout, "run this again" in failed.stderr) == (1, "", True)
    for _ in range(2):
        result = call(clone / "run", "index", "a*  b")
        assert (result.returncode, result.stdout) == (3, "meshtag index a*  b piped\n")
    assert (len(installs(clone)), result.stderr) == (2, "")


@posix
def test_new_requirements_and_a_moved_clone_are_installed(clone):
    assert call(clone / "run-tests", "--extras=server", "-q").stdout == "pytest -q piped\n"
    call(clone / "run")
    assert [line.rpartition("clone")[2] for line in installs(clone)] == ["[server,test]"]
    with (clone / "pyproject.toml").open("a") as file:
        file.write("# changed\n")
    call(clone / "run")
    moved = clone.rename(clone.with_name("moved"))
    call(moved / "run")
    assert len(installs(moved)) == 3


@posix
def test_a_python_that_is_too_old_is_passed_over_or_named(tmp_path, monkeypatch):
    old, new = tmp_path / "python3", tmp_path / "python3.12"
    old.write_text("#!/bin/sh\nexit 1")
    old.chmod(0o755)
    new.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(old))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert launch.find_python(Path(".venv")) == new
    new.unlink()
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or later"):
        launch.find_python(Path(".venv"))


def test_floors_are_the_oldest_releases_that_the_extras_allow():
    pyproject = """[project]
dependencies = ["a>=1.13.1", "b[x]>=0.20,<1"]
optional-dependencies = {one = ["meshtag[two]", "c>=1.9", "tool"], two = ["c>=1.10; os_name != 'nt'"]}"""
    assert launch.floors(pyproject, []) == ["a==1.13.1", "b==0.20"]
    assert launch.floors(pyproject, ["one"])[2:] == ["c==1.10"]


def test_the_scipy_that_loses_headings_is_not_allowed():
    [pin] = [pin for pin in launch.floors((launch.ROOT / "pyproject.toml").read_text(), []) if "scipy" in pin]
    assert [int(part) for part in pin.removeprefix("scipy==").split(".")] >= [1, 13, 1]
