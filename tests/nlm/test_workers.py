import os
import signal
import threading
from types import SimpleNamespace

from meshtag.nlm import workers


def test_a_worker_leaves_when_its_pipe_breaks_as_on_windows(monkeypatch):
    def poll(timeout):
        raise BrokenPipeError

    left = threading.Event()
    monkeypatch.setattr(os, "_exit", lambda status: left.set())
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)
    workers._follow(SimpleNamespace(poll=poll))
    assert left.wait(20)
