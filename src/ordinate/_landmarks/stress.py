"""The stress of a whole map, estimated from all pairs among a fresh sample of its objects."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._dissimilarity.pairs import Pairs
from ordinate._dissimilarity.training import read_training
from ordinate._landmarks.population import Population
from ordinate._models.base import Model
from ordinate._models.iterative import IterativeModel
from ordinate._models.shepard import squared_residuals
from ordinate._solver.descent import Stop, evaluate
from ordinate._solver.distances import map_distances
from ordinate._solver.placement import Gower
from ordinate._solver.recipe import LocalRecipe
from ordinate._solver.solve import Solution, virial

_SAMPLE = 2000


def sampled_stress(
    model: Model, everyone: Population, points: Floats, rng: np.random.Generator
) -> float:
    """The model's own stress-1, for `everyone` at `points`. NaN if the sample has none."""
    placer, size = model._placer_, len(model.embedding_)
    # A neighbourhood means the same only in a sample as dense as the reference.
    if placer.routes is None and not isinstance(placer.rule, LocalRecipe):
        size = min(size, _SAMPLE)
    rows = everyone.sample(size, rng)
    try:
        with collected_warnings():  # They would repeat those of the fit.
            _, pairs = read_training(
                everyone.as_input(rows),
                None,
                model._reference_.metric,
                n_components=1,
                copies=1,
                n_jobs=model.n_jobs,
            )
            return _stress_at(model, model._mapped_pairs(pairs), points[rows].T / placer.scale)
    except InputError as error:
        warn(f"stress_ is NaN, because a sample of {size:,} objects cannot be judged. {error}")
        return np.nan


def _stress_at(model: Model, pairs: Pairs, points: Floats) -> float:
    placer = model._placer_
    if not isinstance(model, IterativeModel):
        assert isinstance(placer.rule, Gower)
        return _strain_stress(pairs, placer.rule.power, points)
    recipe = model._recipe(pairs)
    problem = model._problem(pairs, recipe)
    # The sample has a largest dissimilarity of its own, which sets its unit.
    points = points * (placer.unit / pairs.unit) ** getattr(recipe, "ideal_power", 1)
    level = problem.level and problem.level(problem.targets, problem.weights)
    objective = problem.objective(len(points), level=level, n_jobs=model.n_jobs)
    state = evaluate(objective, problem.reduce(np.ascontiguousarray(points)))
    solution = Solution(
        problem.expand(state.points), state.loss, virial(state), 0, Stop.MAX_ITER, level
    )
    return float(model._stress(pairs, recipe, problem, solution))


def _strain_stress(pairs: Pairs, power: float, points: Floats) -> float:
    weights = np.ones(len(pairs.values)) if pairs.weights is None else pairs.weights
    disparities = np.nan_to_num(pairs.values).astype(np.float64, copy=False) ** power
    return float(np.sqrt(squared_residuals(disparities, map_distances(points), weights).sum()))
