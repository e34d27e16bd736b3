"""`meshtag serve` beside Annif's server with its ensemble, each in turn with the whole machine.

python -m benchmarks.server [--shared DIR] [--cache DIR]

Both listen on loopback and get the same requests to Annif's `suggest` route, from 16 clients that each
keep a connection and send again as soon as they are answered.
"""

import argparse
import asyncio
import itertools
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from platformdirs import user_cache_path

from benchmarks.measure import markdown_table, meshtag_command, tree_memory_mb
from benchmarks.peers.data import Data
from benchmarks.peers.records import read_records
from benchmarks.peers.systems import REPOSITORY, announce
from benchmarks.peers.worker import TRAINED
from meshtag.cli.options import available_cores
from meshtag.mesh import load_vocabulary
from meshtag.mesh.vocabulary import URI_PREFIX

HOST = "127.0.0.1"
ROUTE = "/v1/projects/mesh/suggest"
CLIENTS = 16
WARM_UP = 4 * CLIENTS
MEMORY_SAMPLES = 10
PATIENCE = 300  # seconds for one answer; the first waits for the model to load

HTTP_PROJECT = """\
[remote]
language=en
vocab=mesh
backend=http
endpoint=http://{host}:{port}{route}
"""


@dataclass(frozen=True)
class Server:
    pid: int
    port: int


@dataclass
class Load:
    """What the clients saw. An error is any outcome but a 200; an empty answer is a 200 with no heading."""

    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    empty: int = 0
    memory_mb: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return (len(self.latencies) - self.errors - self.empty) / self.seconds

    def row(self) -> list[str]:
        median, p99 = 1000 * np.percentile(self.latencies, [50, 99])
        figures = (len(self.latencies), self.rate, median, p99, self.errors, self.empty, max(self.memory_mb))
        return [f"{figure:,.0f}" for figure in figures]


@contextmanager
def ours(folder: Path, options: list[str]) -> Iterator[Server]:
    command = meshtag_command("serve", "--port", 0, "--reviews", folder / "reviews.sqlite", *options)
    log = folder / "meshtag.log"  # not a pipe, which would fill and stop a server that logs errors
    with log.open("w") as messages, subprocess.Popen(command, stderr=messages) as process:
        try:
            while not (address := re.search(rf"{HOST}:(\d+)/", log.read_text())):
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)
            yield Server(process.pid, int(address[1]))
        finally:
            process.terminate()


def annif_environment(trained: Path) -> dict[str, str]:
    return {**os.environ, "NLTK_DATA": str(trained / "nltk_data"), "no_proxy": HOST}


@contextmanager
def annifs(programs: Path, trained: Path) -> Iterator[Server]:
    """Under gunicorn, as Annif is deployed: a worker for each core, so threads in them would only compete."""
    environment = annif_environment(trained) | {"RAYON_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with socket.create_server((HOST, 0)) as listener:
        command = [str(programs / "gunicorn"), "annif:create_app()", "--preload", "--log-level=warning"]
        command += [f"--workers={available_cores()}", "--worker-class=uvicorn.workers.UvicornWorker"]
        command += [f"--bind=fd://{listener.fileno()}", f"--timeout={PATIENCE}", "--keep-alive=60"]
        process = subprocess.Popen(command, cwd=trained, env=environment, pass_fds=[listener.fileno()])
        server = Server(process.pid, listener.getsockname()[1])
    with process:
        try:
            yield server
        finally:
            process.terminate()


async def client(port: int, bodies: Iterator[bytes], load: Load) -> None:
    """HTTP by hand: a library's client would take as much of the machine as our server does."""
    head = f"POST {ROUTE} HTTP/1.1\r\nHost: {HOST}:{port}\r\nContent-Type: application/x-www-form-urlencoded"
    reader, writer = await asyncio.open_connection(HOST, port)
    for body in bodies:
        start = time.perf_counter()
        try:
            async with asyncio.timeout(PATIENCE):
                writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
                headers = await reader.readuntil(b"\r\n\r\n")
                length = headers.lower().partition(b"content-length:")[2].partition(b"\r")[0]
                reply = await reader.readexactly(int(length))
            if headers.startswith(b"HTTP/1.1 200"):
                load.empty += not json.loads(reply)["results"]
            else:
                load.errors += 1
        except (OSError, EOFError, ValueError):
            load.errors += 1
            writer.close()
            reader, writer = await asyncio.open_connection(HOST, port)
        load.latencies.append(time.perf_counter() - start)
    writer.close()


def drive(server: Server, texts: list[str], requests: int, seconds: float) -> Load:
    """Send until either bound is reached, and note the memory after each tenth of the requests."""
    load = Load()
    forms = [urlencode({"text": text}).encode() for text in texts[:requests]]

    def bodies() -> Iterator[bytes]:
        for sent, body in enumerate(itertools.islice(itertools.cycle(forms), requests)):
            if time.perf_counter() - start > seconds:
                return
            if sent and sent % max(1, requests // MEMORY_SAMPLES) == 0:
                load.memory_mb.append(tree_memory_mb(server.pid))
            yield body

    async def everyone() -> None:
        shared = bodies()
        await asyncio.gather(*(client(server.port, shared, load) for _ in range(CLIENTS)))

    start = time.perf_counter()
    asyncio.run(everyone())
    load.seconds = time.perf_counter() - start
    load.memory_mb.append(tree_memory_mb(server.pid))
    return load


def through_http_backend(programs: Path, trained: Path, server: Server, folder: Path, text: str) -> list[str]:
    """The labels that Annif's own command line gives when its `http` backend points at our server."""
    (folder / "projects.cfg").write_text(HTTP_PROJECT.format(host=HOST, port=server.port, route=ROUTE))
    # The backend fails on a URI that its own vocabulary lacks, so it gets ours and not the ensemble's.
    subjects = "".join(f"<{URI_PREFIX}{d.ui}>\t{d.name}\n" for d in load_vocabulary())
    (folder / "mesh.tsv").write_text(subjects, encoding="utf-8")

    def annif(*arguments: str) -> str:
        command, environment = [str(programs / "annif"), *arguments], annif_environment(trained)
        return subprocess.check_output(
            command, input=text, cwd=folder, env=environment, text=True, timeout=PATIENCE
        )

    annif("load-vocab", "mesh", "mesh.tsv", "--language", "en")
    if not re.search(r"Trained:\s+True", shown := annif("show-project", "remote")):
        raise RuntimeError(f"Annif does not see a trained project:\n{shown}")
    labels = re.findall(r"^<\S+>\t([^\t]+)", annif("suggest", "remote"), re.MULTILINE)
    if not labels:
        raise RuntimeError("Annif's http backend got no headings")
    return labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=REPOSITORY.parent / "shared")
    parser.add_argument("--cache", type=Path, default=user_cache_path("meshtag") / "benchmarks")
    parser.add_argument("--annif", type=Path, help="a trained Annif directory, in place of the cache's")
    parser.add_argument("--requests", type=int, default=20_000, help="the most that a server is sent")
    parser.add_argument("--seconds", type=float, default=180, help="the longest that meshtag is loaded")
    parser.add_argument("--annif-seconds", type=float, default=20, help="the longest that Annif is")
    parser.add_argument("--jobs", help="passed to meshtag serve")
    args = parser.parse_args()

    data = Data(args.shared, args.cache.resolve())
    trained = (args.annif or data.cache / "annif").resolve()
    if not (trained / TRAINED).exists():
        parser.error(f"{trained} holds no trained Annif: run python -m benchmarks.peers first")
    programs = data.cache / "env/bin"
    texts = [
        f"{record['title']}\n\n{record['abstract']}" for record in read_records(data.split("unlabelled"))
    ]

    with (
        tempfile.TemporaryDirectory() as folder,
        ours(Path(folder), ["--jobs", args.jobs] if args.jobs else []) as server,
    ):
        announce("Loading meshtag's server")
        drive(server, texts[::-1], WARM_UP, PATIENCE)
        meshtag = drive(server, texts, args.requests, args.seconds)
        labels = through_http_backend(programs, trained, server, Path(folder), texts[0])
    with annifs(programs, trained) as server:
        announce("Loading Annif's server")
        drive(server, texts[::-1], WARM_UP, PATIENCE)
        annif = drive(server, texts, args.requests, args.annif_seconds)

    header = ["Server", "Requests", "Requests a second", "Median (ms)", "p99 (ms)"]
    header += ["Errors", "Empty answers", "Memory (MB)"]
    print(markdown_table(header, [["meshtag", *meshtag.row()], ["Annif", *annif.row()]]))
    print(f"\nmeshtag answers {meshtag.rate / annif.rate:.1f} times as many requests a second.")
    print("Its memory after each tenth of them, in MB:", *(f"{mb:.0f}" for mb in meshtag.memory_mb))
    print("Through Annif's http backend:", "; ".join(labels))


if __name__ == "__main__":
    main()
