"""Stress models, which minimise Σ ŵ (d̂ − δ̂)²."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ordinate._core.checks import check_number
from ordinate._dissimilarity.groups import linked_groups
from ordinate._dissimilarity.pairs import Pairs
from ordinate._models.iterative import IterativeModel
from ordinate._models.shepard import (
    PairSample,
    Shepard,
    squared_residuals,
    stress_one,
)
from ordinate._solver.problem import Problem
from ordinate._solver.recipe import Recipe
from ordinate._solver.solve import Solution

_RESOLUTION = 1e-14


class StressModel(IterativeModel):
    """δ̂ = f(δ^power) and d̂ = d^κ. A subclass gives κ, f and the weights in its recipe."""

    power: float

    def _check_params(self) -> None:
        super()._check_params()
        check_number("power", self.power, above=0)

    def _problem(self, pairs: Pairs, recipe: Recipe) -> Problem:
        problem = super()._problem(pairs, recipe)
        unresolved = recipe.ideal_power * math.log(pairs.least) < math.log(_RESOLUTION)
        if unresolved and recipe.weight_power < 0 and not recipe.is_logarithmic:
            return _with_unresolved_pairs_tied(problem, pairs, self.n_components)
        return problem

    def _stress(self, pairs: Pairs, recipe: Any, problem: Problem, solution: Solution) -> float:
        virial = solution.virial / (2 * problem.loss.distance_power)
        return stress_one(solution.loss, virial, problem.sum_of_squares)

    def _shepard_of(self, sample: PairSample, refit: bool) -> Shepard:
        placer = self._placer_
        recipe = placer.rule
        assert isinstance(recipe, Recipe)
        values, weights = sample.known(len(self.embedding_))
        distances = sample.distances(placer)
        disparities, weights = recipe.terms(values, weights)
        if recipe.is_logarithmic:
            transformed, fitted = disparities, np.log(np.maximum(distances, 1e-50))
            gaps = fitted - disparities
            misfits = weights * (gaps - np.average(gaps, weights=weights)) ** 2 / weights.sum()
        else:
            transformed, fitted = values**recipe.power, distances**recipe.loss.distance_power
            misfits = squared_residuals(disparities, fitted, weights)
        raw = (sample.values * placer.unit, distances * placer.scale)
        origin = recipe.curve is None and not recipe.is_logarithmic
        return Shepard(
            *raw, transformed, disparities, fitted, weights, misfits, sample.stride, origin
        )


def _with_unresolved_pairs_tied(problem: Problem, pairs: Pairs, n_components: int) -> Problem:
    """Give one position to objects whose ideal distance is below what coordinates can resolve.

    Under a huge weight, the round-off in such a distance would outweigh all other pairs.
    """
    assert problem.weights is not None
    noise = _RESOLUTION**problem.loss.distance_power
    bearable = problem.sum_of_squares / problem.n
    links = (problem.targets < noise) & (problem.weights * noise**2 > 1e-3 * bearable)
    groups = linked_groups(links | ((pairs.values == 0) & (pairs.twins is not None)))
    return (
        replace(problem, groups=groups) if links.any() and groups.max() > n_components else problem
    )
