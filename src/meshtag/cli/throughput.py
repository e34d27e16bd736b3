"""Settings of the whole process that make indexing faster, and so are for a command and not a library."""

import atexit
import ctypes
import gc
import os
import sys
from functools import partial

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # glibc's malloc.h


def tune_process() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would spin, and never get any work
    gc.set_threshold(100_000)  # loading and indexing make many objects, and hardly any cycles
    atexit.register(gc.freeze)  # spares the last collection
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        # Each batch's arrays would be given back to the system, and faulted in again for the next.
        libc.mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        libc.mallopt(_M_TOP_PAD, 16 << 20)
        if hasattr(libc, "malloc_trim"):  # or each worker would get its own copy of the free pages
            os.register_at_fork(before=partial(libc.malloc_trim, 0))
