"""A start without folds, where each object has few known pairs.

Such a map can have a part flipped over, which no small move puts right. With spare axes the part
can swing back, so the fit begins there and gives them up one at a time.
"""

from functools import partial

from ordinate._core.arrays import Floats
from ordinate._core.progress import reporting
from ordinate._solver.problem import Problem
from ordinate._solver.solve import Start, solve

SPARE_AXES = 3
_EXACT = 1e-10


def lowered(problem: Problem, points: Floats, axes: int, n_jobs: int | None) -> Floats:
    """Descend from `points`, dropping the axis of least variance until `axes` are left.

    If only near neighbours are paired, the map can instead crumple in the spare axes. So a descent
    without them is tried too, and the better is kept.
    """
    descend = partial(solve, problem, max_iter=200, tol=1e-3, n_jobs=n_jobs)
    with reporting(None):
        direct = descend(Start(points[:axes]))
        if direct.loss < _EXACT * problem.sum_of_squares:
            return direct.points
        while len(points) > axes:
            points = descend(Start(points)).points[:-1]
        return min(direct, descend(Start(points)), key=lambda each: each.loss).points
