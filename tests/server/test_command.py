"""`meshtag serve`."""

import re
import signal
import sys
from datetime import datetime
from types import SimpleNamespace

import pytest

from meshtag.server import listening
from tests.server.harness import FILES, SUGGEST, TOKEN, in_process


@pytest.mark.skipif(sys.platform != "linux", reason="sets the data folder in Linux's way")
def test_it_needs_no_configuration_and_stops_cleanly(tmp_path):
    with in_process(env={"XDG_DATA_HOME": str(tmp_path)}) as api:
        hits = api.post(SUGGEST, data={"text": "Inhaled budesonide for asthma in children"}).json()["results"]
        assert len(hits) <= 10
        assert "Asthma" in [hit["label"] for hit in hits]
        assert datetime.fromisoformat(api.get("/v1/projects/mesh").json()["modification_time"]).tzinfo
        assert api.files() == []
        api.process.send_signal(signal.SIGINT)
        assert api.process.wait(20) in (130, 0)  # 0 where a shell has started us with SIGINT ignored
        assert "Traceback" not in api.process.stderr.read()
    assert [path.name for path in (tmp_path / "meshtag").iterdir()] == ["reviews.sqlite"]


@pytest.fixture
def start(run, toy_model, tmp_path, monkeypatch):
    """Run the command on loopback, whatever its --host, up to where it would serve; `apps` has what."""
    listen = listening.listen

    def call(*arguments, bound="127.0.0.1"):
        apps = []
        elsewhere = SimpleNamespace(getsockname=lambda: (bound, 0))
        with monkeypatch.context() as patch:
            patch.setattr(listening, "listen", lambda host, port: listen("127.0.0.1", port))
            patch.setattr(listening, "is_private", lambda _, real=listening.is_private: real(elsewhere))
            patch.setattr(listening, "server", lambda app: SimpleNamespace(run=lambda _: apps.append(app)))
            reviews = tmp_path / "reviews.sqlite"
            result = run("serve", "--port", 0, "--model", toy_model, "--reviews", reviews, *arguments)
        result.apps = apps
        return result

    monkeypatch.delenv("MESHTAG_TOKEN", raising=False)
    return call


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_beyond_loopback_there_is_always_a_token(start, host):
    result = start("--host", host, bound=host)
    (token,) = re.findall(r"/#token=(\S{32})\n", result.stderr)
    assert result.apps[0].state.token == token


def test_on_loopback_there_is_one_only_if_given(start, monkeypatch):
    assert start().apps[0].state.token is None
    monkeypatch.setenv("MESHTAG_TOKEN", TOKEN)
    result = start()
    assert result.apps[0].state.token == TOKEN
    assert TOKEN not in result.output


@pytest.mark.parametrize("token", ["", "short", "sixteen letters, and spaces"])
def test_a_weak_or_unsendable_token_is_a_wrong_call(start, token):
    result = start("--token", token)
    assert (result.exit_code, result.apps) == (2, [])


def test_a_port_in_use_is_named(start, api):
    result = start("--port", api.port)
    assert result.exit_code == 1
    assert f"port {api.port}: Address already in use" in result.stderr
    assert api.get(FILES).is_success


def test_a_folder_is_no_reviews_file(start, tmp_path):
    result = start("--reviews", tmp_path)
    assert result.exit_code == 1
    assert f"{tmp_path}: cannot be used as a reviews file" in result.stderr
