"""Loading and calling the compiled library."""

import ctypes
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from meshtag.kernels.build import library_path

Array: TypeAlias = NDArray[Any]

_FUNCTIONS: dict[str, Callable[..., int]] = {}


@cache
def _library() -> ctypes.CDLL | None:
    try:
        library = ctypes.CDLL(str(library_path()))
    except OSError:
        return None
    return library if library.runs_here() else None


def available(name: str = "runs_here") -> bool:
    """Whether the kernels were built, suit this processor, and are not turned off by MESHTAG_KERNELS=0.

    `name` asks for a kernel that only some processors have.
    """
    return os.environ.get("MESHTAG_KERNELS") != "0" and hasattr(_library(), name)


def call(name: str, *arguments: Array | int | float | None) -> int:
    """An array is passed as its address, None as a null one, an int as `int64_t` and a float as `float`."""
    if name not in _FUNCTIONS:
        kinds = (ctypes.c_float if isinstance(given, float) else ctypes.c_int64 for given in arguments)
        function = getattr(_library(), name)
        function.restype, function.argtypes = ctypes.c_int64, list(kinds)
        _FUNCTIONS[name] = function
    result = _FUNCTIONS[name](*[a.ctypes.data if isinstance(a, np.ndarray) else a or 0 for a in arguments])
    if result < 0:
        raise MemoryError(name)
    return result


def collect(name: str, *arguments: Array | int | None, kinds: Sequence[DTypeLike], room: int) -> list[Array]:
    """Call a kernel that fills arrays of unknown length, and that returns the length which it needed."""
    while True:
        outputs = [np.empty(room, kind) for kind in kinds]
        needed = call(name, *arguments, room, *outputs)
        if needed <= room:
            return [output[:needed] for output in outputs]
        room = needed


def _contiguous(kind: DTypeLike) -> Callable[[Array], Array]:
    return partial(np.ascontiguousarray, dtype=kind)


i8, i32, i64 = _contiguous(np.int8), _contiguous(np.int32), _contiguous(np.int64)
u8, u32, u64 = _contiguous(np.uint8), _contiguous(np.uint32), _contiguous(np.uint64)
f32, f64 = _contiguous(np.float32), _contiguous(np.float64)


def within(indices: Array, limit: int) -> Array:
    """The indices as int64, after a check of their range."""
    numbers = i64(indices)
    if numbers.size and numbers.view(np.uint64).max() >= limit:
        raise IndexError(f"an index is not below {limit}")
    return numbers


def directory(hashes: Array) -> tuple[Array, int]:
    """For sorted hashes: where those with each value of their top bits start, and the shift to those bits."""
    bits = max(len(hashes).bit_length() - 1, 1)
    shift = 8 * hashes.itemsize - bits
    counts = np.bincount((hashes >> hashes.dtype.type(shift)).astype(np.intp), minlength=1 << bits)
    return np.append(0, np.cumsum(counts)).astype(np.int32), shift
