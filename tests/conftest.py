import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from meshtag.cli import main
from meshtag.models.base import Task
from meshtag.training import train
from tests import toy

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture
def toy_task(tmp_path):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    return Task(toy.citations(300), toy.citations(60, seed=1), toy.VOCABULARY, workspace)


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """The folder of a `dictionary` model on the toy vocabulary."""
    folder = tmp_path_factory.mktemp("toy") / "model"
    train("dictionary", toy.citations(300), toy.citations(60, seed=1), toy.VOCABULARY, folder)
    return folder


@pytest.fixture(scope="session")
def toy_stack(tmp_path_factory):
    """The folder of a `stack` on the toy vocabulary."""
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("toy") / "stack"
    corpus, valid = toy.citations(300), toy.citations(60, seed=1)
    train("stack", corpus, valid, toy.VOCABULARY, folder, settings=toy.SMALL_STACK)
    return folder


@pytest.fixture(scope="session")
def run():
    """Call the command line in this process; an exception that would be a traceback fails the test."""

    def call(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)

    return call


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("needs Chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", *offline])
        yield chromium
        chromium.close()
