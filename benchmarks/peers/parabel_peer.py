"""Omikuji at its fastest, with one Parabel tree."""

from functools import partial

from benchmarks.peers.omikuji_peer import load, train
from benchmarks.peers.worker import main

if __name__ == "__main__":
    main(partial(train, n_trees=1), load)
