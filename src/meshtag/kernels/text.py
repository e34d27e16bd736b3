"""Cutting a text into chunks."""

import numpy as np

from meshtag.kernels.library import Array, call, collect, i64, u8, u32, u64


def chunks(codes: Array, classes: Array, base: int) -> list[Array]:
    """The starts, ends, hashes and bare hashes."""
    given = u32(codes), u8(classes), len(codes), np.array([base], np.uint64)
    return collect("chunks", *given, kinds=[np.int64, np.int64, np.uint64, np.uint64], room=len(codes) // 4)


def definitions(codes: Array) -> list[Array]:
    """Where the long and the short form of each defined abbreviation start."""
    return collect("definitions", u32(codes), len(codes), kinds=[np.int64] * 2, room=len(codes) // 64)


def distinct(hashes: Array) -> tuple[Array, Array]:
    """The first place of each distinct value, and the number of each place's value."""
    which, firsts = np.empty(len(hashes), np.int64), np.empty(len(hashes), np.int64)
    count = call("distinct", u64(hashes), len(hashes), which, firsts)
    return firsts[:count], which


def ranges(starts: Array, lengths: Array) -> Array:
    joined = np.empty(np.maximum(lengths, 0).sum(), np.int64)
    call("ranges", i64(starts), i64(lengths.reshape(len(starts))), len(starts), joined)
    return joined
