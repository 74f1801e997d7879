"""The one solver: from a problem and a start to a local minimum."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._solver.descent import Descent, Objective, State, Stop, descend, evaluate
from ordinate._solver.disparities import Level
from ordinate._solver.losses import CutStress, LocalEnergy, Stress
from ordinate._solver.orientation import centred, on_principal_axes
from ordinate._solver.problem import Problem

_MOST_SINGLE_CONTRAST = 1e4
_FIRST_ROUND = 20
_MOST_SMOOTHING = 1 / 3  # Of the root mean square target.
_UNTANGLED = 1e-4


class Start(NamedTuple):
    """Coordinates of shape (axes, n). If `rough`, the solver need not stay near them."""

    points: Floats
    rough: bool = False


class Solution(NamedTuple):
    """`virial` is Σ x · ∂loss/∂x, the loss's derivative by the logarithm of the map's scale."""

    points: Floats
    loss: float
    virial: float
    n_iter: int
    stop: Stop
    level: Level | None


def solve(
    problem: Problem, start: Start, *, max_iter: int, tol: float, n_jobs: int | None
) -> Solution:
    """Descend from `start`, in single precision for as long as that serves."""
    axes, done = len(start.points), 0
    level = problem.level and problem.level(problem.targets, problem.weights)
    exact = problem.objective(axes, level=level, n_jobs=n_jobs)
    positions = _separated(problem.reduce(start.points))
    if not isinstance(problem.loss, Stress | LocalEnergy):
        positions = best_scale(exact, positions, 1e-2).points
    elif start.rough and isinstance(problem.loss, Stress) and problem.has_even_weights:
        positions, done = _untangled(problem, positions, max_iter // 2, n_jobs)

    result = None
    if problem.may_use_single:
        rough = problem.objective(axes, single=True, level=level, n_jobs=n_jobs)
        result = _descend_in_rounds(problem, rough, positions, done, max_iter, tol, single=True)
        positions, done = result.state.points, result.n_iter
    if result is None or result.stop == Stop.PRECISION:
        result = _descend_in_rounds(problem, exact, positions, done, max_iter, tol, single=False)
    points = problem.expand(result.state.points)
    points = on_principal_axes(points) if problem.minkowski_p is None else centred(points)
    final = evaluate(exact, problem.pick(points))  # Also leaves `level` at these positions.
    if (
        not isinstance(problem.loss, CutStress)
        and abs(virial(final)) > 0.5 * abs(final.loss) > 1e-12
    ):
        final = best_scale(exact, final.points, 1e-3)  # The descent was cut short.
    return Solution(problem.expand(final.points), final.loss, virial(final), *result[1:], level)


def _untangled(
    problem: Problem, positions: Floats, max_iter: int, n_jobs: int | None
) -> tuple[Floats, int]:
    """Descend ratio stress with √(d² + ε²) for each distance, and count the steps.

    Stress has a peak wherever two objects meet, and so traps those that start on the wrong side of
    others. Smoothing lets them through (Groenen, Heiser and Meulman, 1999). ε is at most the
    start's typical error, so a start that fits well is left alone.
    """
    objective = partial(
        problem.objective, len(positions), single=problem.may_use_single, n_jobs=n_jobs
    )
    error = objective()(positions)[0]
    if error < 1e-4 * problem.sum_of_squares:
        return positions, 0
    mass = problem.total_weight
    smooth = objective(smoothing=min(error, _MOST_SMOOTHING**2 * problem.sum_of_squares) / mass)
    state, precondition = evaluate(smooth, positions), problem.preconditioner(positions)[0]
    result = descend(smooth, state, precondition, max_iter=max_iter, tol=_UNTANGLED)
    return _separated(result.state.points), result.n_iter


def _descend_in_rounds(
    problem: Problem,
    objective: Objective,
    positions: Floats,
    done: int,
    max_iter: int,
    tol: float,
    single: bool,
) -> Descent:
    """Where stiffness depends on the map, renew the preconditioner after ever longer rounds."""
    fixed = isinstance(problem.loss, Stress | LocalEnergy)
    length = max_iter if fixed else _FIRST_ROUND
    # A free level can creep towards a stress of 0 for ever, by a steady fraction of what is left.
    floor = 0.0 if problem.level is None else 1e-4 * problem.sum_of_squares
    state = evaluate(objective, positions)
    while True:
        precondition, contrast = problem.preconditioner(state.points)
        if single and not (contrast <= _MOST_SINGLE_CONTRAST and math.isfinite(state.loss)):
            return Descent(state, done, Stop.PRECISION)
        until = min(max_iter, done + length)
        result = descend(
            objective, state, precondition, max_iter=until, tol=tol, floor=floor, done=done
        )
        if result.stop != Stop.MAX_ITER or until == max_iter:
            return result
        state, done, length = result.state, until, 2 * length


def _separated(positions: Floats) -> Floats:
    """Nudge apart objects that start together. No force would part them, however unlike."""
    size = float(np.abs(positions).max()) or 1.0
    keys = np.round(positions * (1e7 / size))
    order = np.lexsort(keys)
    repeats = order[1:][~np.diff(keys[:, order]).any(axis=0)]
    if len(repeats):
        positions = positions.copy()
        noise = np.random.default_rng(0).normal(size=(len(positions), len(repeats)))
        positions[:, repeats] += 1e-4 * size * noise
    return positions


def virial(state: State) -> float:
    return float((state.points * state.gradient).sum())


def best_scale(objective: Objective, positions: Floats, tol: float) -> State:
    """The multiple of a map that has the lowest loss, to within the fraction `tol`."""
    from scipy.optimize import brentq

    states: dict[float, State] = {}

    def slope(log_scale: float) -> float:
        if log_scale not in states:
            states[log_scale] = evaluate(objective, positions * math.exp(log_scale))
        with np.errstate(invalid="ignore", over="ignore"):
            value = virial(states[log_scale])
        return value if math.isfinite(value) else math.copysign(1e300, log_scale)

    near, far = 0.0, -math.copysign(math.sqrt(tol), slope(0.0))
    while slope(far) * math.copysign(1, slope(0.0)) > 0 and abs(far) < 30:
        near, far = far, 3 * far
    if abs(far) >= 30 or slope(0.0) == 0:
        return states[0.0]
    root = brentq(slope, near, far, xtol=tol)
    slope(root)
    return states[root]
