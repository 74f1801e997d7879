"""What the stress models share: they minimise Σ ŵ (d̂ − δ̂)², with δ̂ = f(δ^λ) and d̂ = d^κ."""

import math
from dataclasses import replace

import numpy as np

from ordinate._map.sample import PairSample
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Placer
from ordinate._solver.pair_set import pair_set
from ordinate._solver.parametrisation import Tied, tying
from ordinate._solver.problem import Problem
from ordinate._transformations.recipe import Recipe
from ordinate._transformations.shepard import Shepard, squared_residuals

_RESOLUTION = 1e-14


def recipe_problem(pairs: Pairs, recipe: Recipe, n_components: int) -> Problem:
    values = np.nan_to_num(pairs.values) if pairs.n_missing else pairs.values
    weights = recipe.weights(values)
    if pairs.weights is not None:
        # A sample's weights are moderate counts that need no rescaling, and too many to copy.
        given = (
            pairs.weights if pairs.is_weighted_by_counts else pairs.weights / pairs.weights.max()
        )
        weights = given if weights is None else weights * given
    targets = recipe.targets(values)
    problem = Problem(recipe.loss, pair_set(pairs), targets, weights, tying(pairs.twins))
    if not problem.is_uniform:
        problem = without_twin_pairs(problem, pairs)
    unresolved = recipe.ideal_power * math.log(pairs.least) < math.log(_RESOLUTION)
    if unresolved and recipe.weight_power < 0 and not recipe.is_logarithmic:
        return _with_unresolved_pairs_tied(problem, pairs, n_components)
    return problem


def without_twin_pairs(problem: Problem, pairs: Pairs) -> Problem:
    """Twins are one object, so the pairs among them have no weight."""
    if pairs.twins is None:
        return problem
    zeros = np.flatnonzero(pairs.values == 0)
    i, j = problem.pairs.ends(zeros)
    weights = np.ones_like(pairs.values) if problem.weights is None else problem.weights.copy()
    weights[zeros[pairs.twins[i] == pairs.twins[j]]] = 0
    return replace(problem, weights=weights)


def stress_shepard(placer: Placer, sample: PairSample) -> Shepard:
    recipe = placer.rule
    assert isinstance(recipe, Recipe)
    values, weights = sample.known(len(placer.anchors))
    distances = sample.distances(placer)
    disparities, weights = recipe.terms(values, weights)
    if recipe.is_logarithmic:
        transformed, fitted = disparities, np.log(np.maximum(distances, 1e-50))
        gaps = fitted - disparities
        errors = weights * (gaps - np.average(gaps, weights=weights)) ** 2 / weights.sum()
    else:
        transformed, fitted = values**recipe.power, distances**recipe.loss.distance_power
        errors = squared_residuals(disparities, fitted, weights)
    raw = (sample.values * placer.unit, distances * placer.scale)
    origin = recipe.curve is None and not recipe.is_logarithmic
    return Shepard(*raw, transformed, disparities, fitted, weights, errors, origin)


def _with_unresolved_pairs_tied(problem: Problem, pairs: Pairs, n_components: int) -> Problem:
    """Give one position to objects whose ideal distance is below what coordinates can resolve.

    Under a huge weight, the round-off in such a distance would outweigh all other pairs.
    """
    assert problem.weights is not None
    noise = _RESOLUTION**problem.loss.distance_power
    bearable = problem.sum_of_squares / problem.n
    links = (problem.targets < noise) & (problem.weights * noise**2 > 1e-3 * bearable)
    groups = pairs.linked_groups(links | ((pairs.values == 0) & (pairs.twins is not None)))
    if links.any() and groups.max() > n_components:
        return replace(problem, parametrisation=Tied(groups))
    return problem
