"""A tree over the headings, its layers, and the weight of each layer (Bhat 2019, sections 4.2 and 4.3)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from meshtag.arrays import Array
from meshtag.neural.options import Alpha, Layering

NONE = -1
DECAY = 0.9


@dataclass(frozen=True)
class Hierarchy:
    """Nodes by number. The root, which every record would turn on, is not among them.

    Headings stand on leaves only, and each on at least one.
    """

    parents: Array  # NONE for a child of the root
    headings: Array  # NONE for a node that is no heading's leaf

    def _climb(self) -> Iterator[tuple[Array, Array]]:
        """For 0, 1, 2... steps up: the nodes that have an ancestor so far away, and those ancestors."""
        nodes = above = np.arange(len(self.parents))
        while len(nodes):
            yield nodes, above
            above = self.parents[above]
            nodes, above = nodes[above != NONE], above[above != NONE]

    def layers(self, layering: Layering) -> Array:
        """Each node's layer, from 0: its depth (top-down), or its height above its farthest leaf."""
        layers = np.zeros(len(self.parents), np.int64)
        for steps, (nodes, above) in enumerate(self._climb()):
            layers[nodes if layering == "top-down" else above] = steps
        return layers

    @cached_property
    def members(self) -> csr_array:
        """Headings x nodes: 1 on each leaf of the heading and on every node above one."""
        pairs = np.hstack([[self.headings[nodes], above] for nodes, above in self._climb()])
        rows, columns = np.unique(pairs[:, pairs[0] != NONE], axis=1)
        shape = (self.headings.max() + 1, len(self.parents))
        return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def alphas(kind: Alpha, layers: Array, is_heading: Array, frequencies: Array) -> Array:
    """Each layer's weight. The arguments give each node's layer, kind and number of training records."""
    headings = np.bincount(layers, is_heading)
    if kind == "one":
        return np.ones(len(headings))
    if kind == "decay":
        decayed: Array = DECAY ** np.abs(np.arange(len(headings)) - headings.argmax())
        return decayed
    if kind == "frequency":
        totals = np.bincount(layers, frequencies)
        raw = (totals > 0) / np.maximum(totals, 1)
    else:
        raw = headings / np.maximum(np.bincount(layers, frequencies * is_heading), 1)
    spread = raw.max() - raw.min()
    scaled: Array = (raw - raw.min()) / spread if spread else np.ones(len(raw))
    return scaled
