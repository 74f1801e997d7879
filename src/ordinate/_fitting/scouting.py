"""Starts for problems that have many local minima: several are tried briefly, and one goes on."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.progress import reporting
from ordinate._core.threads import thread_map
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.pairs import Pairs
from ordinate._solver.classical import classical_start, constrained_scaling
from ordinate._solver.orientation import with_fixed_signs
from ordinate._solver.problem import Problem
from ordinate._solver.restrictions import Linear, Sphere, best_sphere
from ordinate._solver.solve import Solution, Start, solve
from ordinate._transformations.recipe import AnyRecipe

_BUDGET = 400_000  # Pairs, over all the starts that are tried.
_MOST_TRIED = 32
_STEPS, _TOL = 100, 1e-5


def affordable(problem: Problem, least: int, most: int = _MOST_TRIED) -> int:
    """How many starts to try."""
    return min(max(_BUDGET // len(problem.pairs), least), most)


def scouted(problem: Problem, starts: Sequence[Start], n_jobs: int | None) -> Solution:
    """The best of short descents. A later one must be clearly better, which round-off is not."""
    with reporting(None):
        tried = thread_map(
            lambda start: solve(problem, start, max_iter=_STEPS, tol=_TOL, n_jobs=1), starts, n_jobs
        )
    lowest = np.nanmin([np.inf, *(each.loss for each in tried)])
    return next((each for each in tried if each.loss <= lowest + 1e-4 * abs(lowest)), tried[0])


def views(points: Floats, axes: int) -> Iterator[Floats]:
    """The first axes of a map that has more, and then views from other sides, ever farther off.

    Unlike random starts, they do not depend on the order of the objects.
    """
    points, rng = with_fixed_signs(points), np.random.default_rng(0)
    yield points[:axes]
    evened = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-300) ** 0.5
    while True:
        for source in points, evened:
            view = np.linalg.qr(rng.normal(size=(len(points), axes)))[0].T @ source
            yield view * (np.linalg.norm(points[:axes]) / np.linalg.norm(view))


def restricted_start(
    pairs: Pairs, recipe: AnyRecipe, problem: Problem, axes: int, n_jobs: int | None
) -> Start:
    """A restriction hinders objects from going round each other, and so adds local minima."""
    shape, ideal = problem.parametrisation, recipe.ideal_distances(filled_values(pairs, False))
    more = min(axes + 3, pairs.n - 1)
    if isinstance(shape, Linear):
        sizes, vectors = constrained_scaling(ideal, shape.basis, more, n_jobs)
        points = np.sqrt(np.where(sizes > 0, sizes, -0.1 * sizes))[:, None] * vectors
    if not isinstance(shape, Linear) or not points.any():  # The variables may explain nothing.
        points = classical_start(ideal, more, n_jobs)
    tried = list(islice(views(points, axes), affordable(problem, 2)))
    if isinstance(shape, Sphere):  # The objects may lie on a cap, far from the centre.
        tried.insert(1, tried[0] - best_sphere(tried[0])[0])
        tried.insert(2, tried[0] + 2 * np.abs(tried[0]).max() * np.eye(axes)[:, -1:])
    starts = [Start(each, rough=True) for each in tried]
    if not problem.loss.traits.has_best_scale:  # Its loss says nothing of a rough map.
        return starts[0]
    return scouted(problem, starts, n_jobs).as_start
