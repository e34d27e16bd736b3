import os
import shutil

import pytest

from meshtag import kernels


@pytest.fixture(scope="session")
def both():
    """Call a function with the kernels and without them, and give the two results."""
    if not kernels.available():
        pytest.skip("the kernels are not built" if shutil.which("cc") else "needs a C compiler")

    def call(function, *arguments):
        compiled = function(*arguments)
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(os.environ, "MESHTAG_KERNELS", "0")
            assert not kernels.available()
            return compiled, function(*arguments)

    return call
