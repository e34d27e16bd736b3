"""What `run` and `run-tests` do on every system: set up a virtual environment, and start a program in it.

python scripts/launch.py meshtag [ARGUMENT...]
python scripts/launch.py pytest [--floors] [--extras=NAME,...] [ARGUMENT...]

It has to start under a Python that is too old for meshtag, so its syntax is that of 3.6.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST = (3, 11)
WINDOWS = os.name == "nt"
TORCH = "torch==2.13.0"  # the release that the tests are run with
_RECEIPT = "meshtag-installed.txt"


def _stop(message: str) -> "SystemExit":
    return SystemExit(f"meshtag: {message}")


def _succeeds(*command: object, quiet: bool = False) -> bool:
    """Standard input and output are left to meshtag."""
    sink = subprocess.DEVNULL if quiet else sys.stderr
    try:
        return (
            subprocess.call(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=sink, stderr=sink) == 0
        )
    except OSError:
        return False


def _fits(python: Path, oldest_only: bool) -> bool:
    test = f"sys.version_info[:2] {'==' if oldest_only else '>='} {OLDEST}"
    return _succeeds(python, "-c", f"import sys; sys.exit(not ({test}))", quiet=True)


def find_python(venv: Path, oldest_only: bool = False) -> Path:
    """This interpreter if it will do, or else the first on the path that will. None of `venv`'s own does."""
    candidates = [Path(sys.executable)]
    for folder in filter(None, os.get_exec_path()):
        found = sorted(Path(folder).glob("python*")) if os.access(folder, os.R_OK) else []
        candidates += [path for path in found if re.fullmatch(r"python(3(\.\d+)?)?(\.exe)?", path.name)]
    for python in candidates:
        if venv not in python.parents and _fits(python, oldest_only):
            return python
    wanted = f"Python {OLDEST[0]}.{OLDEST[1]}{'' if oldest_only else ' or later'}"
    raise _stop(
        f"this needs {wanted}, and none is on the PATH (found {sys.version.split()[0]}). "
        "Install it from https://www.python.org/downloads/ and run this again."
    )


def program(venv: Path, name: str) -> Path:
    return venv / "Scripts" / f"{name}.exe" if WINDOWS else venv / "bin" / name


def floors(pyproject: str, extras: "list[str]") -> "list[str]":
    """Each requirement of the package and of these extras, pinned to the oldest release that all allow."""
    import tomllib

    project = tomllib.loads(pyproject)["project"]
    waiting = [*project["dependencies"], f"meshtag[{','.join(extras)}]"]
    found = {}
    for requirement in waiting:
        name, more, floor = re.match(r"([\w.-]+)(?:\[(.*?)\])?(?:>=([\d.]+))?", requirement).groups()
        if name == "meshtag":
            for extra in filter(None, more.split(",")):
                if extra not in project["optional-dependencies"]:
                    raise _stop(f"there is no extra {extra!r} in pyproject.toml")
                waiting += project["optional-dependencies"][extra]
        elif floor:
            found.setdefault(name, []).append([int(part) for part in floor.split(".")])
    return [f"{name}=={'.'.join(map(str, max(each)))}" for name, each in found.items()]


def _create(venv: Path, oldest_only: bool) -> None:
    """An environment that works is kept, with whatever its owner put in it."""
    python = program(venv, "python")
    if _fits(python, oldest_only) and any(
        _succeeds(python, "-m", *check, quiet=True) for check in (["pip", "--version"], ["ensurepip"])
    ):
        return
    if not _succeeds(find_python(venv, oldest_only), "-m", "venv", "--clear", venv):
        raise _stop(f"{venv} could not be made. Mend the cause above, and run this again.")


def _has_torch_builds() -> bool:
    return not (sys.platform == "darwin" and os.uname().machine == "x86_64")


def set_up(venv: Path, name: str, extras: "list[str]", at_floors: bool = False) -> Path:
    """The program `name`. The receipt is written last, so a set-up that failed or was cut short is redone."""
    pyproject, receipt = (ROOT / "pyproject.toml").read_text("utf-8"), venv / _RECEIPT
    wanted = os.fsencode(ROOT) + f"\n{pyproject}\n".encode() + "".join(f"{e}\n" for e in extras).encode()
    is_whole = all(path.exists() for path in (receipt, program(venv, "python"), program(venv, name)))
    if is_whole and receipt.read_bytes().startswith(wanted):
        return program(venv, name)
    if sys.version_info < OLDEST:
        _start(find_python(venv), [__file__, *sys.argv[1:]])
    steps = [["--editable", f"{ROOT}[{','.join(extras)}]" if extras else ROOT]]
    if at_floors:
        steps[0] += floors(pyproject, extras)
    elif "dev" in extras and _has_torch_builds():
        steps.insert(0, [TORCH])
    print(f"Installing meshtag in {venv}", file=sys.stderr, flush=True)
    receipt.unlink(missing_ok=True)
    _create(venv, at_floors)
    for step in steps:
        if not _succeeds(program(venv, "python"), "-m", "pip", "install", "-q", "--prefer-binary", *step):
            raise _stop("the installation failed. Mend the cause above, and run this again.")
    _succeeds(program(venv, "python"), "-m", "compileall", "-q", ROOT / "src", quiet=True)  # as pip would
    receipt.write_bytes(wanted)
    return program(venv, name)


def _start(path: Path, arguments: "list[str]") -> None:
    if not WINDOWS:
        os.execv(path, [str(path), *arguments])
    import signal

    # Windows cannot replace a process. The child gets Ctrl-C too, and this one only waits for its status.
    child = subprocess.Popen([str(path), *arguments])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(child.wait())


def main(name: str, *given: str) -> None:
    arguments, extras, at_floors = list(given), [], False
    if name == "pytest":
        own = [each for each in given if each == "--floors" or each.startswith("--extras=")]
        chosen = [extra for each in own for extra in each.partition("=")[2].split(",") if extra]
        arguments, at_floors = [each for each in given if each not in own], "--floors" in own
        extras = sorted({"test", *chosen}) if chosen else ["dev"]
    path = set_up(ROOT / (".venv-floors" if at_floors else ".venv"), name, extras, at_floors)
    if name == "pytest":
        os.chdir(ROOT)
    _start(path, arguments)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        raise _stop(str(error)) from error
