"""Box-Cox MDS: E = Σ w δ^ρ (BC_{μ+λ}(d) − δ^λ BC_μ(d)), with BC_a(d) = (dᵃ − 1) / a.

Chen and Buja (2013), Stress functions for nonlinear dimension reduction, proximity analysis, and
graph drawing. With u = d / δ, a pair costs δ^(ρ+μ+λ) (BC_{μ+λ}(u) − BC_μ(u)) more than at d = δ.
"""

import math
from typing import Any

import numpy as np

from ordinate._core.triangle import row_chunks
from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.iterative import IterativeModel
from ordinate._losses import BoxCoxEnergy
from ordinate._map.sample import PairSample
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Placer
from ordinate._solver.problem import Evaluation, Problem
from ordinate._solver.solve import best_scale
from ordinate._transformations.recipe import AnyRecipe, Recipe
from ordinate._transformations.shepard import Shepard

_COLLAPSED = 1e-4  # The distance of every pair in the worst map, as a fraction of the mean δ.


@public_model
class BoxCoxMDS(IterativeModel):
    """An energy of attraction and repulsion, each a power of the distance, that balance at d = δ.

    The square of `stress_` is the energy above that of a perfect map, as a fraction of the same
    for a map shrunk to 10⁻⁴ of the mean dissimilarity. The defaults give ratio MDS.

    Parameters
    ----------
    repulsion_power : float, default=1
        μ. At 0 the repulsion is logarithmic.
    power : float, default=1
        λ, by which the power of attraction exceeds that of repulsion.
    weight_power : float, default=0
        ρ. Below 0 small dissimilarities count for more, and above 0 large ones do.
    """

    repulsion_power: float = number(1.0, at_least=-1000, at_most=1000)
    power: float = number(1.0, above=0, at_most=1000)
    weight_power: float = number(0.0)

    def default_space(self) -> dict[str, Any]:
        return {"repulsion_power": (0.5, 6.0), "power": (0.5, 6.0), "weight_power": (-3.0, 3.0)}

    def _is_chaotic(self) -> bool:
        return True

    def _copies(self) -> int:
        return 6

    def _recipe(self, pairs: Pairs) -> Recipe:
        attraction = float(self.repulsion_power + self.power)
        loss = BoxCoxEnergy(attraction, float(self.repulsion_power))
        return Recipe(loss, pairs.least, weight_power=self.weight_power + attraction)

    def _stress(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem, at: Evaluation) -> float:
        objective = problem.objective(len(at.points), n_jobs=self.n_jobs)
        energy = best_scale(objective, at.points, 1e-6)[1]
        square = (_COLLAPSED * np.nanmean(pairs.typical_values(), dtype=float)) ** 2
        worst = 0.0
        for run in row_chunks(len(problem.targets), 1):
            costs = problem.loss.pair(square, problem.targets[run].astype(np.float64))[0]
            worst += (costs if problem.weights is None else costs * problem.weights[run]).sum()
        return math.sqrt(np.maximum(0, energy / worst))

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        assert isinstance(placer.rule, Recipe)
        values, weights = sample.known(len(placer.anchors))
        distances = sample.distances(placer)
        targets, factors = placer.rule.terms(values, weights)
        with np.errstate(over="ignore", invalid="ignore"):
            costs = placer.rule.loss.pair(distances**2 + 1e-100, targets)[0]
            errors = np.where(factors > 0, factors * costs, 0)
        raw = (sample.values * placer.unit, distances * placer.scale)
        return Shepard(*raw, values, values, distances, weights, errors)
