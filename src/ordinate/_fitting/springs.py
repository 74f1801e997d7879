"""Which pairs attract each other in local MDS, whether all pairs are known or only a list."""

from functools import singledispatch

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import warn
from ordinate._pairs.graphs import neighborhood_graph
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.listed_graph import Neighborhoods, neighborhoods
from ordinate._pairs.pairs import Pairs
from ordinate._transformations.recipe import LocalRecipe

# Nothing in the energy holds the pieces of a graph together, so they would fly apart.
# Springs this weak keep the map finite, with the pieces plainly farther apart than linked groups.
_TETHER = 0.1


def _neighborhoods(pairs: ListedPairs, count: int) -> Neighborhoods:
    return pairs.shared(("neighborhoods", count), lambda: neighborhoods(pairs, count))


@singledispatch
def neighbor_summary(pairs: Pairs, count: int) -> tuple[Floats, float, np.floating]:
    """Each neighbourhood's radius, the number of pairs of neighbours, and their median value."""
    graph = neighborhood_graph(pairs, count, None)
    lengths = graph.lengths[~graph.is_bridge]
    return graph.reach, len(lengths), np.median(lengths)


@neighbor_summary.register
def _(pairs: ListedPairs, count: int) -> tuple[Floats, float, np.floating]:
    near = _neighborhoods(pairs, count)
    if len(near.bridges):
        warn(
            f"The neighbourhood graph is in {len(near.bridges) + 1:,} pieces, which were "
            "joined by the shortest of the listed pairs between them. Raise n_neighbors."
        )
    median = np.quantile(pairs.values[near.edges], 0.5, weights=near.counts, method="inverted_cdf")
    return near.reach, near.counts.sum(), median


@singledispatch
def springs(pairs: Pairs, recipe: LocalRecipe, tethered: bool) -> tuple[Floats, Floats | None]:
    """The pairs' targets and weights. A negative target marks a pair that only repels."""
    graph = neighborhood_graph(pairs, recipe.n_neighbors, None, quiet=True)
    edges = graph.edges if tethered else graph.edges[~graph.is_bridge]
    targets = np.full_like(pairs.values, -recipe.push)
    targets[edges] = pairs.values[edges]
    weights = None
    if pairs.weights is not None:
        weights = (pairs.weights > 0).astype(pairs.weights.dtype)
        weights[edges] = pairs.weights[edges]
    if tethered and graph.is_bridge.any():
        weights = np.ones_like(targets) if weights is None else weights
        weights[edges[graph.is_bridge]] *= _TETHER
    return targets, weights


@springs.register
def _(pairs: ListedPairs, recipe: LocalRecipe, tethered: bool) -> tuple[Floats, Floats | None]:
    near = _neighborhoods(pairs, recipe.n_neighbors)
    targets = np.full_like(pairs.values, -recipe.push)
    weights = np.ones_like(targets) if pairs.masses is None else pairs.masses / 2
    bridges = near.bridges if tethered else near.bridges[:0]
    for edges, counts in (near.edges, near.counts), (bridges, _TETHER):
        targets[edges] = pairs.values[edges]
        given = 1 if pairs.given_weights is None else pairs.given_weights[edges]
        weights[edges] = counts * given
    return targets, weights
