"""Shortest paths through listed pairs, from a few objects to all."""

import numpy as np
from scipy.sparse import csgraph

from ordinate._core.arrays import Floats, Ints
from ordinate._core.progress import report
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import Pairs

_PIVOTS = 48
_MANY_STEPS = 2.5
_SHORTEST_EDGE = 1e-300  # SciPy's graphs read a length of 0 as no edge.


def pivots_among(n: int) -> Ints:
    """They are random, so each stands for equally many objects."""
    return np.random.default_rng(0).choice(n, min(_PIVOTS, n), replace=False)


def pivot_paths(pairs: ListedPairs) -> Floats:
    """The pivots × n lengths."""

    def compute() -> Floats:
        graph = pairs.matrix(np.maximum(pairs.values, _SHORTEST_EDGE, dtype=np.float64))
        graph = graph.maximum(graph.T)
        pivots = pivots_among(pairs.n)
        lengths = np.empty((len(pivots), pairs.n), np.float32)
        for number, pivot in enumerate(pivots):
            lengths[number] = csgraph.dijkstra(graph, indices=pivot)
            report("Finding paths", number + 1, len(pivots))
        return np.minimum(lengths, 2 * lengths.max(where=lengths < np.inf, initial=0))

    return pairs.shared("paths", compute)


def has_only_near_pairs(pairs: Pairs) -> bool:
    """Whether objects lie far more steps apart than the longest known pair, which is 1."""
    if isinstance(pairs, ListedPairs):
        return pairs.sampling is None and pivot_paths(pairs).max() > _MANY_STEPS
    is_sparse = 2 * pairs.n_missing > len(pairs.values)
    return is_sparse and filled_values(pairs, exact=False).max() > _MANY_STEPS
