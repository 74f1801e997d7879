"""Local MDS: E = Σ_N w (d²/2 − δ d) − t Σ_{not N} d, where N holds the pairs of neighbours.

Chen and Buja (2009), Local multidimensional scaling for nonlinear dimension reduction, graph
drawing, and proximity analysis.
"""

import math
from functools import singledispatch
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import warn
from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._map.sample import PairSample
from ordinate._pairs.graphs import neighbor_range, neighborhood_graph
from ordinate._pairs.listed import ListedPairs
from ordinate._pairs.listed_graph import Neighborhoods, neighborhoods
from ordinate._pairs.pairs import Pairs, Sampling
from ordinate._placement.placer import Placer
from ordinate._solver.pair_set import pair_set
from ordinate._solver.parametrisation import tying
from ordinate._solver.problem import Evaluation, Problem
from ordinate._transformations.recipe import AnyRecipe, LocalRecipe
from ordinate._transformations.shepard import Shepard

# Nothing in E holds the pieces of a graph together, so it has no minimum and they fly apart.
# Springs this weak keep the map finite, with the pieces plainly farther apart than linked groups.
_TETHER = 0.1


@public_model
class LocalMDS(IterativeModel):
    """Springs between neighbours, and a weak repulsion between all other pairs.

    The square of `stress_` is 1 − E(a d) / E(δ) with a = Σ δ d / Σ d². That is not what the fit
    minimises, so starts are compared by E, and a lower `stress_` is not a better local map.

    Parameters
    ----------
    n_neighbors : int, default=10
        Two objects are neighbours if either is among this many nearest to the other, ties
        included. With fewer objects, all are. The pieces of a graph that is not connected
        are held together by weak springs, with a warning.
    repulsion : float, default=1
        τ, from which t = τ × (2 `|N|` / n²) × the median dissimilarity of neighbours.
    """

    n_neighbors: int = number(10, at_least=1, whole=True)
    repulsion: float = number(1.0, above=0)

    def default_space(self) -> dict[str, Any]:
        return {"n_neighbors": (3, 50), "repulsion": (0.1, 5.0)}

    def _default_space(self, pairs: Pairs) -> dict[str, Any]:
        return self.default_space() | {"n_neighbors": neighbor_range(pairs.n)}

    def _recipe(self, pairs: Pairs) -> LocalRecipe:
        count = min(self.n_neighbors, pairs.n - 1)
        reach, n_edges, median = _neighbors(pairs, count)
        # Among many repeated objects the median is 0, and no repulsion would be left.
        push = self.repulsion * 2 * n_edges / pairs.n**2 * (median or pairs.least)
        return LocalRecipe(float(push), reach, count)

    def _partners(self, n: int) -> Sampling:
        return Sampling(near=int(np.clip(self.n_neighbors, 16, 32)), far=256, most_far=256)

    def _problem(self, pairs: Pairs, recipe: AnyRecipe, tethered: bool = True) -> Problem:
        assert isinstance(recipe, LocalRecipe)
        targets, weights = _springs(pairs, recipe, tethered)
        return Problem(recipe.loss, pair_set(pairs), targets, weights, tying(pairs.twins))

    def _stress(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem, at: Evaluation) -> float:
        problem = self._problem(pairs, recipe, tethered=False)
        sums = np.zeros(5)
        for run, d in problem.pairs.distance_blocks(at.points):
            values, targets = np.nan_to_num(pairs.values[run]), problem.targets[run]
            weights = np.ones(len(d)) if problem.weights is None else problem.weights[run]
            # A pair costs spring × d² − pull × d.
            spring, pull = 0.5 * weights * (targets >= 0), weights * np.abs(targets)
            ideal = (spring * values - pull) * values
            counted = (weights > 0) * problem.pairs.masses_of(run)
            terms = (counted * values * d, counted * d * d, spring * d * d, pull * d, ideal)
            sums += [term.sum() for term in terms]
        scale = sums[0] / sums[1]
        return math.sqrt(np.maximum(0, 1 - (scale**2 * sums[2] - scale * sums[3]) / sums[4]))

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        """Only neighbours have a dissimilarity to match, so only they have an error."""
        n = len(placer.anchors)
        assert isinstance(placer.rule, LocalRecipe)
        values, weights = sample.known(n)
        distances = sample.distances(placer)
        near = values <= np.maximum(*(placer.rule.reach[ends] for ends in sample.objects(n)))
        raw = (sample.values * placer.unit, distances * placer.scale)
        errors = weights * near * (distances - values) ** 2
        return Shepard(*raw, values, values, distances, weights, errors)


def _neighborhoods(pairs: ListedPairs, count: int) -> Neighborhoods:
    return pairs.shared(("neighborhoods", count), lambda: neighborhoods(pairs, count))


@singledispatch
def _neighbors(pairs: Pairs, count: int) -> tuple[Floats, float, float]:
    """Each neighbourhood's radius, the number of pairs of neighbours, and their median value."""
    graph = neighborhood_graph(pairs, count, None)
    lengths = graph.lengths[~graph.is_bridge]
    return graph.reach, len(lengths), np.median(lengths)


@_neighbors.register
def _(pairs: ListedPairs, count: int) -> tuple[Floats, float, float]:
    near = _neighborhoods(pairs, count)
    if len(near.bridges):
        warn(
            f"The neighbourhood graph is in {len(near.bridges) + 1:,} pieces, which were "
            "joined by the shortest of the listed pairs between them. Raise n_neighbors."
        )
    median = np.quantile(pairs.values[near.edges], 0.5, weights=near.counts, method="inverted_cdf")
    return near.reach, near.counts.sum(), median


@singledispatch
def _springs(pairs: Pairs, recipe: LocalRecipe, tethered: bool) -> tuple[Floats, Floats | None]:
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


@_springs.register
def _(pairs: ListedPairs, recipe: LocalRecipe, tethered: bool) -> tuple[Floats, Floats | None]:
    near = _neighborhoods(pairs, recipe.n_neighbors)
    targets = np.full_like(pairs.values, -recipe.push)
    weights = np.ones_like(targets) if pairs.masses is None else pairs.masses / 2
    bridges = near.bridges if tethered else near.bridges[:0]
    for springs, counts in (near.edges, near.counts), (bridges, _TETHER):
        targets[springs] = pairs.values[springs]
        given = 1 if pairs.given_weights is None else pairs.given_weights[springs]
        weights[springs] = counts * given
    return targets, weights
