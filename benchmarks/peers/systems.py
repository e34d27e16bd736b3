"""How each system is installed, trained and called."""

import os
import subprocess
import sys
import time
import venv
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.measure import Run, measure, meshtag_command
from benchmarks.peers.data import TRAINING, VALIDATION, Data
from benchmarks.peers.worker import TRAINED

REPOSITORY = Path(__file__).parents[2]
# The arguments of each call of pip. PECOS needs an older numpy, and its XR-Linear none of its other demands.
ENVIRONMENTS = {
    "env": [["annif[omikuji]==1.4.3", "omikuji==0.5.2"]],
    "env-numpy-1": [
        ["numpy<2", "scipy<1.14", "scikit-learn<1.7", "napkinxc==0.7.2"],
        ["--no-deps", "libpecos==1.2.8"],
    ],
}
SECONDS = "seconds"  # The file that says how long a folder took to train.
TIMED_LIMIT = 15  # About as many headings as meshtag writes, so that output costs all the same.
SCORED_LIMIT = 100


def announce(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Peer:
    """Another indexer, in its own environment. A `plain` one learns from `train` alone, with no terms."""

    name: str
    data: Data
    jobs: int
    plain: bool = False

    def command(self, *arguments: object) -> list[str]:
        env = self.data.cache / ("env-numpy-1" if self.name in ("napkinxc", "pecos") else "env")
        if not (env / "ready").exists():
            announce(f"Installing the peers in {env}")
            venv.create(env, with_pip=True)
            for requirements in ENVIRONMENTS[env.name]:
                subprocess.run([env / "bin/pip", "install", "--quiet", *requirements], check=True)
            (env / "ready").touch()
        words = [env / "bin/python", "-m", f"benchmarks.peers.{self.name}_peer", *arguments]
        return [str(word) for word in words]

    def trained(self) -> Path:
        data = self.data
        folder = data.cache / (f"{self.name}-plain" if self.plain else self.name)
        if not (folder / TRAINED).exists():
            files: list[object] = [data.split("train")]
            if not self.plain:
                files = [data.joined(TRAINING), "--descriptors", data.descriptors()]
            if self.name == "omikuji":
                files += ["--annif", replace(self, name="annif").trained()]
            command = self.command(
                "train", folder, *files, "--valid", data.joined(VALIDATION), "--jobs", self.jobs
            )
            announce(f"Training {folder}")
            start = time.perf_counter()
            subprocess.run(command, cwd=REPOSITORY, stdout=sys.stderr, check=True)
            (folder / SECONDS).write_text(f"{time.perf_counter() - start:.1f}")
        return folder

    def index(self, source: Path, target: Path, jobs: int, *, memory: bool, limit: int = TIMED_LIMIT) -> Run:
        command = self.command("index", self.trained(), source, target)
        # One process for each core, so threads inside them would only compete.
        threads = {"RAYON_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"} if jobs > 1 else {}
        return measure(
            [*command, "--jobs", jobs, "--limit", limit],
            memory=memory,
            cwd=REPOSITORY,
            env={**os.environ, **threads},
        )

    def predictions(self) -> Path:
        """The first candidates for each validation and test record, made once for each training."""
        path = self.trained() / "held-out.jsonl"
        if not path.exists():
            announce(f"Predicting {path}")
            self.index(self.data.held_out(text_only=True), path, self.jobs, memory=False, limit=SCORED_LIMIT)
        return path


@dataclass(frozen=True)
class Meshtag:
    """Our command, with the bundled model unless another is given. `text_only` hides journal and year."""

    data: Data
    model: Path | None
    text_only: bool = False
    profile: str = "default"
    kernels: bool = True

    @property
    def name(self) -> str:
        return "meshtag-text" if self.text_only else "meshtag"

    def _command(self, source: Path, target: Path, *options: object) -> list[str]:
        model = ["--model", self.model] if self.model else []
        return meshtag_command("index", source, "--format", "jsonl", "-o", target, *model, *options)

    def index(self, source: Path, target: Path, jobs: int, *, memory: bool) -> Run:
        command = self._command(source, target, "--jobs", jobs, "--profile", self.profile)
        return measure(command, memory=memory, env={**os.environ, "MESHTAG_KERNELS": str(int(self.kernels))})

    def predictions(self) -> Path:
        """As a peer's, but made anew each time, since the model or the code may have changed."""
        source = self.data.held_out(text_only=self.text_only)
        path = self.data.cache / f"{self.name}-held-out.jsonl"
        measure(self._command(source, path, "--limit", SCORED_LIMIT, "--threshold", 0), memory=False)
        return path


System = Peer | Meshtag
