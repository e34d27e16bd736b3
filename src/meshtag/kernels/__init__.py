"""Optional C versions of the innermost loops of indexing, which run without the interpreter's lock.

Each stands in for NumPy code at the place that calls it, and tests/kernels holds the two to the same results.
A module here prepares the arrays for the C file of the same name. The C code checks no index, so
whatever comes from a file is checked when it is loaded.
"""

from meshtag.kernels import candidates, dense, ranking, sparse, terms, text
from meshtag.kernels.library import available

__all__ = ["available", "candidates", "dense", "ranking", "sparse", "terms", "text"]
