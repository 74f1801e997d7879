"""Curvilinear component and distance analysis: Σ w (d^κ − δ^λ)² over pairs close in the map.

Demartines and Hérault (1997), Curvilinear component analysis. Lee, Lendasse and Verleysen (2004),
Nonlinear projection with curvilinear distances.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._fitting.declaring import number, public_model
from ordinate._fitting.geodesic import geodesic_pairs, with_routes
from ordinate._fitting.iterative import IterativeModel
from ordinate._losses import CutStress, Stress
from ordinate._map.layout import Layout
from ordinate._map.sample import PairSample
from ordinate._pairs.graphs import TIED, check_neighborhood
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Placer
from ordinate._solver.problem import Evaluation, Problem
from ordinate._solver.solve import Solution, Start, solve
from ordinate._transformations.recipe import AnyRecipe, Recipe
from ordinate._transformations.shepard import Shepard, squared_residuals, stress_one

_STAGES = 5


@public_model
class CurvilinearMDS(IterativeModel):
    """Stress over the pairs that lie close in the map, which lets a curved surface tear and unroll.

    `stress_` counts the pairs whose distance or whose dissimilarity is within the cutoff, so a map
    gains nothing by pushing pairs beyond it.

    Parameters
    ----------
    cutoff : float in (0, 1], default=0.5
        A quantile of the dissimilarities. The fit shrinks it from 1 to this value in stages.
    distance_power, power : float, default=1
        κ and λ, the powers of the map's distances and of the dissimilarities.
    n_neighbors : int, optional
    radius : float, optional
        If either is given, geodesics in that neighbourhood graph replace the dissimilarities.
    """

    cutoff: float = number(0.5, above=0, at_most=1)
    distance_power: float = number(1.0, above=0)
    power: float = number(1.0, above=0)
    n_neighbors: int | None = None
    radius: float | None = None

    def default_space(self) -> dict[str, Any]:
        return {"cutoff": (0.05, 1.0), "power": (0.5, 4.0)}

    def _check_params(self) -> None:
        super()._check_params()
        check_neighborhood(self.n_neighbors, self.radius)

    def _is_chaotic(self) -> bool:
        return True

    @property
    def _is_geodesic(self) -> bool:
        return self.n_neighbors is not None or self.radius is not None

    def _copies(self) -> int:
        return 8 if self._is_geodesic else 4

    def _needs_all_pairs(self) -> str | None:
        if self._is_geodesic:
            return "CurvilinearMDS with n_neighbors or radius"
        return super()._needs_all_pairs()

    def _mapped_pairs(self, pairs: Pairs) -> Pairs:
        if self._is_geodesic:
            return geodesic_pairs(pairs, self.n_neighbors, self.radius)
        return super()._mapped_pairs(pairs)

    def _layout(self, pairs: Pairs) -> Layout:
        layout = super()._layout(pairs)
        if self._is_geodesic:
            return with_routes(layout, pairs, self.n_neighbors, self.radius)
        return layout

    def _recipe(self, pairs: Pairs) -> Recipe:
        quantile = float(np.nanquantile(pairs.typical_values(), self.cutoff))
        limit = max(quantile, pairs.least) ** self.power
        if limit == 0:
            raise OverflowError
        loss = CutStress(float(self.distance_power), limit * (1 + TIED))
        return Recipe(loss, pairs.least, self.power)

    def _solve(self, problem: Problem, start: Start, n_jobs: int | None) -> Solution:
        final, tol = problem.loss, self._tolerance(problem.n)
        assert isinstance(final, CutStress)
        # The first stage has no cutoff at all, so that no start lies beyond it.
        uncut = Stress() if final.distance_power == 1 else final._replace(cutoff=1e10)
        limits = np.geomspace(1, final.cutoff, _STAGES)[1:-1].tolist()
        done, steps = 0, self.max_iter // (2 * _STAGES)
        for loss in [uncut, *(final._replace(cutoff=limit) for limit in limits)]:
            stage = replace(problem, loss=loss)
            rough = solve(stage, start, max_iter=steps, tol=100 * tol, n_jobs=n_jobs)
            start, done = Start(rough.points), done + rough.n_iter
        solution = solve(problem, start, max_iter=self.max_iter - done, tol=tol, n_jobs=n_jobs)
        return replace(solution, n_iter=done + solution.n_iter)

    def _stress(self, pairs: Pairs, recipe: AnyRecipe, problem: Problem, at: Evaluation) -> float:
        sums = np.zeros(3)
        for run, distances in problem.pairs.distance_blocks(at.points):
            fitted, targets = distances**self.distance_power, problem.targets[run]
            weights = _counted(problem.loss, fitted, targets)
            weights = weights if problem.weights is None else weights * problem.weights[run]
            gaps = fitted - targets
            sums += [(weights * terms).sum() for terms in (gaps**2, gaps * fitted, targets**2)]
        return stress_one(*sums)

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        shepard = super()._shepard(placer, sample, refit)
        assert isinstance(placer.rule, Recipe)
        counted = _counted(placer.rule.loss, shepard.fitted, shepard.disparities)
        weights = shepard.weights * counted
        errors = squared_residuals(shepard.disparities, shepard.fitted, weights)
        return shepard._replace(weights=weights, errors=errors)


def _counted(loss: Any, fitted: Floats, targets: Floats) -> Floats:
    return 1.0 * (np.minimum(fitted, targets) <= loss.cutoff)
