import pytest

from meshtag.nlm import http
from tests.nlm.mock import Nlm


@pytest.fixture(autouse=True)
def nlm(monkeypatch):
    """Every test here talks to the stand-in, and retries without waiting."""
    server = Nlm()
    for service in ("pubmed", "mesh", "eutils"):
        monkeypatch.setenv(f"MESHTAG_{service.upper()}_URL", f"{server.url}/{service}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "*")
    for name in ("NCBI_API_KEY", "NCBI_EMAIL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(http, "FIRST_WAIT", 0)
    yield server
    server.shutdown()
    server.server_close()
