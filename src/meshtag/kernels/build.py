"""Compiling the kernels. Installation runs this file, so it uses only the standard library."""

import os
import platform
import shlex
import subprocess
from pathlib import Path
from zlib import crc32

_FOLDER = Path(__file__).parent
# Without contraction, a sum of products is rounded as NumPy and SciPy round it.
_FLAGS = ["-O3", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing"]


def library_path() -> Path:
    """The name holds the sources' checksum, so that a library built from other sources is never loaded."""
    checksum = crc32(b"".join(path.read_bytes() for path in sorted(_FOLDER.glob("*.[ch]"))))
    return _FOLDER / f"kernels-{checksum:08x}.so"


def build() -> Path:
    """Compile with the GCC or Clang that `CC` names. Raises OSError or CalledProcessError if that fails."""
    target = library_path()
    draft = target.with_suffix(f".{os.getpid()}.so")
    vectors = ["-mavx2", "-mfma"] if platform.machine().lower() in ("x86_64", "amd64") else []
    compiler, sources = shlex.split(os.environ.get("CC", "cc")), sorted(_FOLDER.glob("*.c"))
    subprocess.run([*compiler, *_FLAGS, *vectors, "-o", draft, *sources, "-lm"], check=True)
    draft.replace(target)
    for old in set(_FOLDER.glob("kernels-????????.so")) - {target}:
        old.unlink()
    return target


if __name__ == "__main__":
    print(build())
