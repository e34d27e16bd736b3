"""Checkpoints: a stage of training that has finished once is read back instead of being repeated."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from meshtag.arrays import Array
from meshtag.files import atomic_file


def stage(workspace: Path, name: str, compute: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    path = workspace / f"ariadne-{name}.safetensors"
    if path.is_file():
        return load_file(path)
    arrays = {key: np.ascontiguousarray(array) for key, array in compute().items()}
    with atomic_file(path) as stream:
        stream.write(save(arrays))
    return arrays
