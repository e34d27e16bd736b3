"""BioASQ's measures that give credit for a near miss in the tree.

They follow Kosmopoulos et al. 2015, "Evaluation measures for hierarchical classification". Each
widens the gold and predicted sets with ancestors, and then compares them as sets.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from scipy.sparse import csr_array

from meshtag.evaluation.sets import OverlapCounts

ROOT = -1  # Above every top node, so that any two headings have a common ancestor.

Path = tuple[int, ...]
Link = tuple[Path, Path]  # Up to one ancestor: from a heading, and from its partner.


def _row_sets(gold: csr_array, predicted: csr_array) -> Iterator[tuple[set[int], set[int]]]:
    gold_rows, predicted_rows = ((matrix != 0).tolil().rows for matrix in (gold, predicted))
    return zip(map(set, gold_rows), map(set, predicted_rows), strict=True)


class AncestorGraph:
    """A graph of columns, given as a function from a column to its parents.

    A node may have several parents. Cycles, which MeSH has once its tree positions are merged into
    descriptors, do no harm.
    """

    def __init__(self, parents: Callable[[int], Iterable[int]]) -> None:
        self._parents = parents
        self._paths: dict[int, dict[int, Path]] = {}

    def _upward(self, node: int) -> dict[int, Path]:
        """A shortest path from the node to itself and to each ancestor."""
        if node not in self._paths:
            paths: dict[int, Path] = {node: (node,)}
            queue = [node]
            for child in queue:
                for parent in sorted(map(int, self._parents(child))) or [ROOT]:
                    if parent not in paths:
                        paths[parent] = (*paths[child], parent)
                        if parent != ROOT:
                            queue.append(parent)
            paths.setdefault(ROOT, (*paths[queue[-1]], ROOT))
            self._paths[node] = paths
        return self._paths[node]

    def ancestor_counts(self, gold: csr_array, predicted: csr_array) -> OverlapCounts:
        """Counts by record with all ancestors added; `.mean()` is hierarchical P, R and F."""
        return OverlapCounts.of_sets(
            (set().union(*map(self._upward, ours)), set().union(*map(self._upward, theirs)))
            for ours, theirs in _row_sets(gold, predicted)
        )

    def lca_counts(self, gold: csr_array, predicted: csr_array) -> OverlapCounts:
        """Counts by record with ancestors added only as far as the two sets need to meet.

        `.mean()` is lowest-common-ancestor P, R and F.
        """
        return OverlapCounts.of_sets(self._joined(*pair) for pair in _row_sets(gold, predicted))

    def _nearest_links(self, nodes: set[int], others: set[int]) -> list[dict[int, Link]]:
        """For each node, the ancestors at which it meets the nearest of `others`."""
        arrivals: dict[int, Path] = {}
        for other in sorted(others):
            for ancestor, path in self._upward(other).items():
                if ancestor not in arrivals or len(path) < len(arrivals[ancestor]):
                    arrivals[ancestor] = path
        links = []
        for node in sorted(nodes):
            paths = self._upward(node)
            lengths = {a: len(path) + len(arrivals[a]) for a, path in paths.items() if a in arrivals}
            shortest = min(lengths.values())
            links.append({a: (paths[a], arrivals[a]) for a in lengths if lengths[a] == shortest})
        return links

    def _joined(self, gold: set[int], predicted: set[int]) -> tuple[set[int], set[int]]:
        if not gold or not predicted:
            return gold, predicted
        unmet = self._nearest_links(gold, predicted)
        for links in self._nearest_links(predicted, gold):
            unmet.append({ancestor: (theirs, own) for ancestor, (own, theirs) in links.items()})
        wide_gold, wide_predicted = set(gold), set(predicted)
        # The smallest set of ancestors that serves every heading is a set cover: be greedy.
        while unmet:
            demand = Counter(ancestor for links in unmet for ancestor in links)
            chosen = max(demand, key=demand.__getitem__)
            for links in unmet:
                if chosen in links:
                    wide_gold.update(links[chosen][0])
                    wide_predicted.update(links[chosen][1])
            unmet = [links for links in unmet if chosen not in links]
        return wide_gold, wide_predicted
