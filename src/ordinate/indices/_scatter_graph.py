"""What the scagnostics see of two columns: hexagon bins, their spanning tree, and its outliers."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel

SIDE = 1000  # Vertices have whole coordinates from 0 to this.
_MOST_BINS = 1000


@dataclass(frozen=True)
class Tree:
    """The Euclidean minimum spanning tree of weighted vertices, with its edges sorted by length."""

    vertices: Floats
    weights: Floats
    edges: Ints
    lengths: Floats

    @classmethod
    def spanning(cls, vertices: Floats, weights: Floats) -> "Tree":
        parents, squares = _prim(vertices)
        children = np.argsort(squares[1:], kind="stable") + 1
        edges = np.column_stack([children, parents[children]])
        return cls(vertices, weights, edges, np.sqrt(squares[children]))

    @cached_property
    def degrees(self) -> Ints:
        return np.bincount(self.edges.ravel())


@dataclass(frozen=True)
class ScatterGraph:
    """The tree left by peeling off outliers, and what is kept of the original one."""

    tree: Tree
    outlying: float  # The length peeled off, as a share of the original length.
    long_edge: float  # The original tree's 90th percentile.
    damping: float  # Corrects for the effect of binning, which grows with n.


def scatter_graph(x: Floats, y: Floats) -> ScatterGraph | None:
    """Bin and peel two columns that vary. None if they fill fewer than three bins."""
    vertices, weights = _bin((x - x.min()) / np.ptp(x), (y - y.min()) / np.ptp(y))
    if len(vertices) < 3:
        return None
    tree = original = Tree.spanning(vertices, weights)
    peeled = 0.0
    while True:
        stays = np.zeros(len(tree.vertices), bool)
        stays[tree.edges[tree.lengths < _cutoff(tree.lengths)]] = True
        if stays.all():
            break
        peeled += tree.lengths[~stays[tree.edges].all(axis=1)].sum()
        tree = Tree.spanning(tree.vertices[stays], tree.weights[stays])
    return ScatterGraph(
        tree,
        outlying=peeled / original.lengths.sum(),
        long_edge=original.lengths[9 * len(original.lengths) // 10],
        damping=0.7 + 0.3 / (1 + (len(x) / 500) ** 2),
    )


def _cutoff(lengths: Floats) -> float:
    """The upper fence of a box plot.

    The spread counts as at least the one unit to which vertices are truncated. Otherwise all the
    edges of a lattice would reach the fence, and all its points would be outliers.
    """
    half = len(lengths) // 2
    lower, upper = lengths[half // 2], lengths[half + half // 2]
    return upper + 1.5 * max(upper - lower, 1)


def _bin(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The truncated mean and the count of the points in each hexagon."""
    size = 50
    while True:
        u, v = (size - 1) * x, (size - 1) * y / math.sqrt(3)
        # In half steps, the centres of one lattice are even and those of the other odd.
        even_u, even_v = 2 * np.floor(u + 0.5), 2 * np.floor(v + 0.5)
        odd_u, odd_v = 2 * np.floor(u) + 1, 2 * np.floor(v) + 1
        to_even = (2 * u - even_u) ** 2 + 3 * (2 * v - even_v) ** 2
        to_odd = (2 * u - odd_u) ** 2 + 3 * (2 * v - odd_v) ** 2
        cells = np.where(to_even <= to_odd, even_v * 2 * size + even_u, odd_v * 2 * size + odd_u)
        _, bins, counts = np.unique(cells, return_inverse=True, return_counts=True)
        if len(counts) <= _MOST_BINS:
            break
        size = 2 * size // 3
    left, up = (np.floor(SIDE * np.bincount(bins, values) / counts) for values in (x, y))
    # Truncation can put two bins' means on one spot.
    spots, merged = np.unique(up * (SIDE + 1) + left, return_inverse=True)
    vertices = np.column_stack([spots % (SIDE + 1), spots // (SIDE + 1)])
    return vertices, np.bincount(merged, counts).astype(float)


@kernel
def _prim(vertices: Floats) -> tuple[Ints, Floats]:
    """Each vertex's parent in the tree grown from the first, and its squared distance to it."""
    n = len(vertices)
    parents, squares, waiting = np.zeros(n, np.int64), np.full(n, np.inf), np.arange(n)
    chosen = 0
    for left in range(n - 1, 0, -1):
        newest = waiting[chosen]
        waiting[chosen] = waiting[left]
        x, y, least = vertices[newest, 0], vertices[newest, 1], np.inf
        for place in range(left):
            other = waiting[place]
            square = (vertices[other, 0] - x) ** 2 + (vertices[other, 1] - y) ** 2
            if square < squares[other]:
                parents[other], squares[other] = newest, square
            if squares[other] < least:
                chosen, least = place, squares[other]
    return parents, squares
