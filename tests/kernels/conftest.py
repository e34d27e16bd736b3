import ctypes
import os
import shutil

import numpy as np
import pytest
from scipy.sparse import issparse

from meshtag import kernels
from meshtag.kernels.build import library_path


def dense(result):
    if isinstance(result, tuple | list):
        return [dense(part) for part in result]
    return result.toarray() if issparse(result) else result


@pytest.fixture(scope="session")
def both():
    """Call a function with the kernels and without them, and give the two results."""
    if not kernels.available():
        pytest.skip("the kernels are not built" if shutil.which("cc") else "needs a C compiler")

    is_wide = ctypes.c_int.in_dll(ctypes.CDLL(str(library_path())), "is_wide")

    def call(function, *arguments):
        compiled = function(*arguments)
        if is_wide.value:  # AVX-512 must give the bits that AVX2 gives
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(is_wide, "value", 0)
                np.testing.assert_equal(dense(function(*arguments)), dense(compiled))
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(os.environ, "MESHTAG_KERNELS", "0")
            assert not kernels.available()
            return compiled, function(*arguments)

    return call
