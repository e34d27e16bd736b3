"""Omikuji with one tree of the Bonsai kind, which is wider than Parabel's and slower to grow."""

from functools import partial

from benchmarks.peers.parabel_peer import load, train
from benchmarks.peers.worker import main

if __name__ == "__main__":
    main(partial(train, cluster_balanced=False, cluster_k=100, max_depth=3), load)
