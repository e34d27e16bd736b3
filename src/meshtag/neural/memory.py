"""Refusing a run beforehand that would not fit in memory."""

import math

import psutil
import torch

from meshtag.errors import UsageError
from meshtag.neural.corpus import Corpus
from meshtag.neural.options import HgcnOptions, NetworkOptions

GIGABYTE = 1e9
_FLOAT = 4
_COPIES = 5  # a weight, its gradient, Adam's two moments and the best epoch's
_PAIR = 16  # a distance is a double, and SciPy's linkage works on a copy
_PER_STATE = 24  # numbers that a GRU layer holds for each word and dimension, both passes together


def _budget(options: NetworkOptions, device: torch.device) -> float:
    if options.memory_gb is not None:
        return options.memory_gb * GIGABYTE
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    return float(psutil.virtual_memory().available)


def _refusal(what: str, needed: float, budget: float, remedy: str) -> UsageError:
    return UsageError(
        f"{what} needs about {needed / GIGABYTE:.3g} GB, and memory_gb is {budget / GIGABYTE:.3g}; {remedy}"
    )


def check_clustering(corpus: Corpus) -> None:
    """HAC holds the distance of every pair of headings."""
    budget = _budget(corpus.options, torch.device("cpu"))
    needed = _PAIR * corpus.headings**2 / 2
    if needed > budget:
        fitting = math.isqrt(int(2 * budget / _PAIR))
        least = int(sorted(corpus.counts, reverse=True)[fitting]) + 1
        fewer = f" or min_records={least}" if least <= corpus.counts.max() else ""
        raise _refusal(f"HAC on {corpus.headings:,} headings", needed, budget, f"set hierarchy=kmeans{fewer}")


def check_attention(corpus: Corpus, options: HgcnOptions, device: torch.device) -> None:
    """Estimate the peak on a batch of the longest records."""
    size, words = options.dimensions, int(corpus.train.sizes.max()) + 1
    fixed = _FLOAT * size * (_COPIES * len(corpus.lexicon) + (4 * _COPIES + 12) * corpus.headings)
    encoder = _FLOAT * _PER_STATE * size * words * options.gru_layers
    per_heading = _FLOAT * (3 * words + 16 * size)
    at_once = {"exact": options.chunk, "shortlist": max(options.shortlist, options.candidates), "none": 0}
    per_record = encoder + per_heading * min(at_once[options.attention], corpus.headings)
    batch, budget = min(options.batch_size, len(corpus.train)), _budget(options, device)
    needed = fixed + batch * per_record
    if needed <= budget:
        return
    chunk = int(((budget - fixed) / batch - encoder) / per_heading)
    if options.attention == "exact" and chunk >= 1:
        remedy = f"set chunk={chunk}"
    elif budget - fixed >= per_record:
        remedy = f"set batch_size={int((budget - fixed) / per_record)}"
    else:
        remedy = "lower dimensions, vocabulary_size or max_words, or raise min_records"
    raise _refusal(f"hgcn4mesh with attention={options.attention}", needed, budget, remedy)
