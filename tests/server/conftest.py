import pytest

from tests.server.harness import in_thread
from tests.server.scripted import ScriptedIndexer


@pytest.fixture(scope="session")
def _running(tmp_path_factory):
    indexer = ScriptedIndexer()
    with in_thread(indexer, tmp_path_factory.mktemp("server") / "reviews.sqlite") as client:
        client.indexer = indexer
        yield client


@pytest.fixture
def api(_running):
    """A client of a server that has the scripted indexer and no reviews."""
    yield _running
    _running.indexer.open.set()
    for file in _running.files():
        _running.delete(f"/api/reviews/files/{file['id']}").raise_for_status()


@pytest.fixture
def tabs(browser):
    """Opens tabs of one browser. A script error, or a request that leaves this machine, fails the test."""
    faults = []
    context = browser.new_context(viewport={"width": 1366, "height": 800}, ignore_https_errors=True)
    context.set_default_timeout(15_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    local = ("http://127.0.0.1:", "https://127.0.0.1:", "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))

    def open_tab(url):
        page = context.new_page()
        page.goto(url)
        return page

    yield open_tab
    context.close()
    assert not faults
