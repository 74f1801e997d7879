"""Shortest paths through listed pairs, from a few objects to all."""

from functools import singledispatch

import numpy as np
from scipy.sparse import csgraph

from ordinate._core.arrays import Floats, Ints
from ordinate._core.progress import report
from ordinate._pairs.graphs import SHORTEST_EDGE, filled_values
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.pairs import Pairs

_PIVOTS = 48
_MANY_STEPS = 2.5


def pivots_among(n: int) -> Ints:
    """The objects from which paths are measured: random, so that no region is favoured."""
    return np.random.default_rng(0).choice(n, min(_PIVOTS, n), replace=False)


def pivot_paths(pairs: ListedPairs) -> Floats:
    """The length of the shortest path from each pivot to each object."""

    def compute() -> Floats:
        graph = pairs.matrix(np.maximum(pairs.values, SHORTEST_EDGE, dtype=np.float64))
        graph = graph.maximum(graph.T)
        pivots = pivots_among(pairs.n)
        lengths = np.empty((len(pivots), pairs.n), np.float32)
        for number, pivot in enumerate(pivots):
            lengths[number] = csgraph.dijkstra(graph, indices=pivot)
            report("Finding paths", number + 1, len(pivots))
        return np.minimum(lengths, 2 * lengths.max(where=lengths < np.inf, initial=0))

    return pairs.shared("paths", compute)


@singledispatch
def has_only_near_pairs(pairs: Pairs) -> bool:
    """Whether objects lie far more steps apart than the longest known pair, which is 1."""
    is_sparse = 2 * pairs.n_missing > len(pairs.values)
    return is_sparse and filled_values(pairs, exact=False).max() > _MANY_STEPS


@has_only_near_pairs.register
def _(pairs: ListedPairs) -> bool:
    return pairs.sampling is None and pivot_paths(pairs).max() > _MANY_STEPS
