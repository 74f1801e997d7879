"""Scagnostics: the shape of a scatter plot, from its spanning tree and its alpha shape.

Wilkinson, Anand and Grossman (2005), Graph-theoretic scagnostics. Columns are scaled to a common
range, and constant ones are dropped. `aggregate` reduces the values of the column pairs to one:
"max", "min", "mean", "median" or a function.
"""

import math
from collections.abc import Iterator
from itertools import combinations, groupby
from typing import Any

import numpy as np

from ordinate.indices._alpha_shape import Shape, alpha_shape
from ordinate.indices._configuration import Configuration, UndefinedIndexError
from ordinate.indices._options import Aggregate, aggregated, check_aggregate, options
from ordinate.indices._scatter_graph import SIDE, ScatterGraph, Tree, scatter_graph

_scagnostic = options(aggregate=check_aggregate)


@_scagnostic
def outlying(X: Any, *, aggregate: Aggregate = "max") -> float:
    """The share of the spanning tree's length that leads to outliers: 0 or more.

    Outliers are peeled off in rounds, whose lengths add up, so it can exceed 1. `aggregate`
    reduces the values of the column pairs to one.
    """
    return aggregated((graph.outlying for graph in _graphs(X)), aggregate)


@_scagnostic
def convexity(X: Any, *, aggregate: Aggregate = "max") -> float:
    """The share of the convex hull that the alpha shape fills, from 0 to 1.

    It is damped for large n, and 1 for points on a line. `aggregate` reduces the values of the
    column pairs to one.
    """
    values = (
        graph.damping * shape.area / shape.hull_area if shape.hull_area else 1
        for graph, shape in Configuration.of(X).shared(_shapes)
    )
    return aggregated(values, aggregate)


@_scagnostic
def skinniness(X: Any, *, aggregate: Aggregate = "max") -> float:
    """1 − √(4π · area) / perimeter of the alpha shape, from 0 for a disc to 1 for a curve.

    `aggregate` reduces the values of the column pairs to one.
    """
    values = (
        1 - math.sqrt(4 * math.pi * shape.area) / shape.perimeter if shape.perimeter else 1
        for _, shape in Configuration.of(X).shared(_shapes)
    )
    return aggregated(values, aggregate)


@_scagnostic
def stringiness(X: Any, *, aggregate: Aggregate = "max") -> float:
    """The cubed share of the spanning tree's inner vertices that do not branch, from 0 to 1.

    `aggregate` reduces the values of the column pairs to one.
    """
    degrees = (graph.tree.degrees for graph in _graphs(X))
    return aggregated((np.mean(each[each > 1] == 2) ** 3 for each in degrees), aggregate)


@_scagnostic
def sparsity(X: Any, *, aggregate: Aggregate = "max") -> float:
    """The 90th percentile of the spanning tree's edges, relative to the plot's side, from 0 to 1.

    It is damped for large n. `aggregate` reduces the values of the column pairs to one.
    """
    values = (graph.damping * min(graph.long_edge / SIDE, 1) for graph in _graphs(X))
    return aggregated(values, aggregate)


@_scagnostic
def clumpiness(X: Any, *, aggregate: Aggregate = "max") -> float:
    """How clearly one edge of the spanning tree parts two large, tight clumps, from 0 to 1.

    `aggregate` reduces the values of the column pairs to one.
    """
    return aggregated((_clumpiness(graph.tree) for graph in _graphs(X)), aggregate)


@_scagnostic
def striatedness(X: Any, *, aggregate: Aggregate = "max") -> float:
    """The share of the spanning tree's edges that run straight on at both ends, from 0 to 1.

    `aggregate` reduces the values of the column pairs to one.
    """
    return aggregated((_striatedness(graph.tree) for graph in _graphs(X)), aggregate)


def _graphs(X: Any) -> list[ScatterGraph]:
    return Configuration.of(X).shared(_build_graphs)


def _build_graphs(configuration: Configuration) -> list[ScatterGraph]:
    configuration.require_two_columns()
    columns = configuration.columns[configuration.varies]
    if len(columns) < 2:
        raise UndefinedIndexError("A scagnostic needs two columns that are not constant.")
    graphs = [graph for x, y in combinations(columns, 2) if (graph := scatter_graph(x, y))]
    if not graphs:
        raise UndefinedIndexError("A scagnostic needs points in at least three distinct places.")
    return graphs


def _shapes(configuration: Configuration) -> list[tuple[ScatterGraph, Shape]]:
    return [
        (graph, alpha_shape(graph.tree.vertices, min(graph.long_edge, SIDE / 10)))
        for graph in _graphs(configuration)
    ]


def _striatedness(tree: Tree) -> float:
    start, end = tree.edges.T
    directions = (tree.vertices[end] - tree.vertices[start]) / tree.lengths[:, None]
    pulls = np.zeros_like(tree.vertices)
    np.add.at(pulls, start, directions)
    np.subtract.at(pulls, end, directions)
    cosines = np.sum(pulls**2, axis=1) / 2 - 1  # For two unit vectors, |a + b|² = 2 + 2 cos.
    is_straight = (tree.degrees == 2) & (cosines < -0.7)
    return float(np.mean(is_straight[start] & is_straight[end]))


def _clumpiness(tree: Tree) -> float:
    """Join the edges from short to long, scoring each against the lighter clump that it joins."""
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(range(len(tree.weights)))
    clumps = [(weight, 0.0) for weight in tree.weights.tolist()]  # With its longest edge.
    best = 0.0
    for length, edges in _by_length(tree):
        for a, b in edges:
            weight, longest = min(clumps[sets[a]], clumps[sets[b]])
            if longest > 0:
                best = max(best, weight * (1 - longest / length))
        for a, b in edges:
            weight = clumps[sets[a]][0] + clumps[sets[b]][0]
            sets.merge(a, b)
            clumps[sets[a]] = (weight, length)
    return 2 * best / tree.weights.sum()


def _by_length(tree: Tree) -> Iterator[tuple[float, list[list[int]]]]:
    edges = zip(tree.lengths.tolist(), tree.edges.tolist(), strict=True)
    for length, group in groupby(edges, key=lambda edge: edge[0]):
        yield length, [ends for _, ends in group]
