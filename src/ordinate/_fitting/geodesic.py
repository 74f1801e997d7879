"""Geodesics in place of dissimilarities, for the models that unroll a surface."""

from dataclasses import replace

import numpy as np

from ordinate._map.layout import Layout
from ordinate._pairs.graphs import TIED, neighborhood_graph
from ordinate._pairs.pairs import ZERO, Pairs
from ordinate._placement.placer import Routes


def geodesic_pairs(pairs: Pairs, n_neighbors: int | None, radius: float | None) -> Pairs:
    """The shortest paths in the neighbourhood graph. A missing pair has one, but no weight."""
    values = neighborhood_graph(pairs, n_neighbors, radius).geodesics(pairs.values.dtype)
    longest = float(values.max())
    values /= longest
    if pairs.has_zeros:
        values[values <= ZERO] = 0
    least = float(np.min(values, where=values > 0, initial=1))
    unit = longest * pairs.unit
    return Pairs(
        values,
        pairs.weights,
        unit,
        least,
        has_zeros=pairs.has_zeros,
        twins=pairs.twins,
        ids=pairs.ids,
    )


def with_routes(
    layout: Layout, pairs: Pairs, n_neighbors: int | None, radius: float | None
) -> Layout:
    """Let new objects reach that graph. One with no neighbour in the radius uses its nearest."""
    graph = neighborhood_graph(pairs, n_neighbors, radius, quiet=True)
    reach = (radius or 0.0) * (1 + TIED)
    routes = Routes(graph, pairs.unit, n_neighbors or 1, reach, np.arange(pairs.n))
    return replace(layout, placer=replace(layout.placer, routes=routes))
