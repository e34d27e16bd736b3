import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from meshtag.forking import CAN_FORK, forked

pytestmark = [
    pytest.mark.skipif(not CAN_FORK, reason="this system does not fork"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]


def signed(request):
    return b"%d %s" % (os.getpid(), request)


def test_every_call_gets_its_own_answer_from_a_worker():
    requests = [b"%d" % number * 100_000 for number in range(20)]  # more than a pipe holds
    with forked(signed, 2) as call, ThreadPoolExecutor(3) as pool:
        processes, answers = zip(*map(bytes.split, pool.map(call, requests)), strict=True)
    assert list(answers) == requests
    assert len(set(processes) - {b"%d" % os.getpid()}) == len(set(processes)) == 2
    assert not multiprocessing.active_children()


def test_an_error_is_raised_here_and_only_here(capfd):
    with forked(lambda request: b"%d" % int(request), 1) as call:
        with pytest.raises(ValueError, match="many"):
            call(b"many")
        assert call(b"7") == b"7"
    assert capfd.readouterr().err == ""


def test_the_work_of_a_killed_worker_is_done_here():
    with forked(signed, 1) as call:
        os.kill(int(call(b"").strip()), signal.SIGKILL)
        assert [call(b"a"), call(b"b")] == [signed(b"a"), signed(b"b")]


def test_the_work_is_done_here_if_no_worker_can_start(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    with forked(signed, 2) as call:
        assert call(b"a") == signed(b"a")


def test_workers_end_with_a_killed_parent():
    script = """
import os, signal
from meshtag.forking import forked
with forked(bytes.upper, 3) as call:
    print(call(b"ready").decode(), flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
"""
    # The output ends only when every process that holds it has ended.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (ended.stdout, ended.stderr) == ("READY\n", "")
