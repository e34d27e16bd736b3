"""HXML-CNN, of Bhat 2019, section 4.3: XML-CNN that also learns to predict the nodes of a hierarchy."""

from typing import Any, ClassVar

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array, hstack

from meshtag.arrays import Array
from meshtag.neural import trees
from meshtag.neural.corpus import Corpus
from meshtag.neural.hierarchy import NONE, Hierarchy, alphas
from meshtag.neural.memory import check_clustering
from meshtag.neural.objective import FlatNetwork, FlatObjective, Nodes
from meshtag.neural.options import HxmlCnnOptions
from meshtag.neural.xml_cnn import XmlCnn


def weighted_nodes(hierarchy: Hierarchy, frequencies: Array, options: HxmlCnnOptions) -> Nodes:
    """The outputs whose weighted loss is the mean over layers of alpha times the layer's summed loss.

    A heading's leaves always have the same target, so they share one output, and their weights add up.
    """
    layers, is_heading = hierarchy.layers(options.layers), hierarchy.headings != NONE
    by_layer = alphas(options.alpha, layers, is_heading, frequencies)
    weights = by_layer[layers] / len(by_layer)
    others = np.flatnonzero(~is_heading & (options.unused_nodes | (frequencies > 0)))
    own = eye_array(hierarchy.members.shape[0], dtype=np.float32)
    return Nodes(
        csr_array(hstack([own, hierarchy.members[:, others]])),
        np.concatenate([np.bincount(hierarchy.headings[is_heading], weights[is_heading]), weights[others]]),
    )


def _hierarchy(corpus: Corpus, options: HxmlCnnOptions) -> Hierarchy:
    if options.hierarchy == "mesh":
        return trees.mesh(corpus.task.vocabulary.tree, corpus.descriptors)
    vectors = corpus.space.heading_vectors[corpus.descriptors]
    if options.hierarchy == "hac":
        return trees.agglomerative(vectors)
    return trees.balanced_kmeans(vectors, options.branching, options.seed)


class HxmlCnn(XmlCnn):
    """Only leaves are scored, so the stored network is an XML-CNN."""

    Options: ClassVar[type[Any]] = HxmlCnnOptions

    @classmethod
    def check_memory(cls, corpus: Corpus, options: HxmlCnnOptions, device: torch.device) -> None:
        if options.hierarchy == "hac":
            check_clustering(corpus)

    @classmethod
    def objective(cls, network: FlatNetwork, corpus: Corpus, options: HxmlCnnOptions) -> FlatObjective:
        hierarchy = _hierarchy(corpus, options)
        by_label = (
            eye_array(corpus.width, corpus.headings, dtype=np.float32, format="csr") @ hierarchy.members
        )
        nodes = weighted_nodes(hierarchy, corpus.frequencies(by_label), options)
        note = corpus.task.progress.note
        note(f"{len(nodes.weights):,} outputs in {hierarchy.layers(options.layers).max() + 1} layers")
        if unweighted := np.count_nonzero(nodes.weights[: corpus.headings] == 0):
            note(
                f"warning: alpha={options.alpha} gives {unweighted:,} of {corpus.headings:,} headings "
                "a weight of 0: they will not be learned"
            )
        return FlatObjective(network, corpus, options, nodes)
