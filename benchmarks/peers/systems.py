"""How each system is installed, trained and called."""

import os
import subprocess
import sys
import time
import venv
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.measure import Run, measure, meshtag_command
from benchmarks.peers.data import Data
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


def announce(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Peer:
    """Another indexer, in an environment of its own. A `reduced` one never saw the left-out source."""

    name: str
    data: Data
    jobs: int
    quick: bool
    reduced: bool = False

    def _command(self, *arguments: object) -> list[str]:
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
        folder = self.data.cache / (f"{self.name}-reduced" if self.reduced else self.name)
        if not (folder / TRAINED).exists():
            command = self._command(
                *("train", folder, self.data.split("reduced" if self.reduced else "train")),
                *("--valid", self.data.split("valid"), "--jobs", self.jobs),
                *("--descriptors", self.data.shared / "mesh/descriptors.jsonl.gz"),
            )
            if self.quick:
                command += ["--trees", "1"]
            if self.quick and self.name == "annif":
                command += ["--borrow", str(replace(self, name="omikuji").trained())]
            announce(f"Training {folder}")
            start = time.perf_counter()
            subprocess.run(command, cwd=REPOSITORY, stdout=sys.stderr, check=True)
            (folder / SECONDS).write_text(f"{time.perf_counter() - start:.1f}")
        return folder

    def index(self, source: Path, target: Path, jobs: int, *, memory: bool, limit: int = TIMED_LIMIT) -> Run:
        command = self._command("index", self.trained(), source, target)
        # One process for each core, so threads inside them would only compete.
        threads = {"RAYON_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"} if jobs > 1 else {}
        return measure(
            [*command, "--jobs", jobs, "--limit", limit],
            memory=memory,
            cwd=REPOSITORY,
            env={**os.environ, **threads},
        )

    def predictions(self, split: str) -> Path:
        """The first 100 candidates for each record of a split, made once for each training."""
        folder = self.trained()
        path = self.data.cache / "predictions" / f"{folder.name}-{split}.jsonl"
        if not path.exists() or path.stat().st_mtime < (folder / TRAINED).stat().st_mtime:
            announce(f"Predicting {path}")
            self.index(self.data.split(split), path, self.jobs, memory=False, limit=100)
        return path


@dataclass(frozen=True)
class Meshtag:
    """Our command, with the bundled model unless another is given."""

    data: Data
    model: Path | None
    name: str = "meshtag"

    def index(self, source: Path, target: Path, jobs: int, *, memory: bool) -> Run:
        model = ["--model", self.model] if self.model else []
        arguments = ["--format", "jsonl", "-o", target, "--jobs", jobs, *model]
        return measure(meshtag_command("index", source, *arguments), memory=memory)

    def reduced_model(self) -> Path:
        """The bundled model's recipe, run without the left-out source."""
        folder = self.data.cache / "meshtag-reduced"
        if not folder.exists():
            announce(f"Training {folder}")
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(
                ["bash", "recipes/bundled.sh", self.data.split("reduced"), folder, "--set", "accurate="],
                cwd=REPOSITORY,
                env={**os.environ, "PATH": path},
                stdout=sys.stderr,
                check=True,
            )
        return folder


System = Peer | Meshtag
