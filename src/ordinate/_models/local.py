"""Local MDS: E = Σ_N w (d²/2 − δ d) − t Σ_{not N} d, where N holds the pairs of neighbours.

Chen and Buja (2009), Local multidimensional scaling for nonlinear dimension reduction, graph
drawing, and proximity analysis.
"""

import math
from typing import Any

import numpy as np

from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._fitting.springs import neighbor_summary, springs
from ordinate._map.sample import PairSample
from ordinate._pairs.graphs import neighbor_range
from ordinate._pairs.pairs import Pairs, Sampling
from ordinate._placement.placer import Placer
from ordinate._solver.pair_set import pair_set
from ordinate._solver.parametrisation import tying
from ordinate._solver.problem import Evaluation, Problem
from ordinate._transformations.recipe import AnyRecipe, LocalRecipe
from ordinate._transformations.shepard import Shepard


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
        reach, n_edges, median = neighbor_summary(pairs, count)
        # Among many repeated objects the median is 0, and no repulsion would be left.
        push = self.repulsion * 2 * n_edges / pairs.n**2 * (median or pairs.least)
        return LocalRecipe(float(push), reach, count)

    def _partners(self, n: int) -> Sampling:
        return Sampling(near=int(np.clip(self.n_neighbors, 16, 32)), far=256, most_far=256)

    def _problem(self, pairs: Pairs, recipe: AnyRecipe, tethered: bool = True) -> Problem:
        assert isinstance(recipe, LocalRecipe)
        targets, weights = springs(pairs, recipe, tethered)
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
