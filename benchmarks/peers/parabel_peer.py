"""Omikuji with its default settings, those of Parabel, which are its fastest."""

from functools import partial

from benchmarks.peers.omikuji_peer import load, train
from benchmarks.peers.worker import main

if __name__ == "__main__":
    main(partial(train, bonsai=False), load)
