"""The one solver: from a problem and a start to a local minimum."""

import math
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from ordinate._core.arrays import Bools, Floats
from ordinate._solver.descent import Descent, Objective, Stop, descend, evaluate
from ordinate._solver.problem import Evaluation, Problem, evaluation

_MOST_SINGLE_CONTRAST = 1e4  # Beside a pair this much stiffer, single precision loses the others.
_FIRST_ROUND = 20  # The steps until the preconditioner is first renewed.
_MOST_SMOOTHING = 1 / 3  # As a fraction of the root mean square target.
_UNTANGLED = 1e-4  # The tolerance of the smoothed descent.
_TETHER = 0.03  # The stiffness of an object's tether, as a fraction of that of its pairs.
_MOST_TO_TRY_BOTH = 300  # With more objects, an unsmoothed random start ends in a tangle.


class Start(NamedTuple):
    """Coordinates of shape (axes, n). If `rough`, the solver may smooth the loss at first.

    Smoothing leads most starts to the same map. A `random` start is there to find other maps, so
    it is also tried unsmoothed.
    """

    points: Floats
    rough: bool = False
    random: bool = False
    n_iter: int = 0  # The steps that were spent on finding this start.
    is_new: Bools | None = None  # Which objects have just been added to a finished map.


@dataclass(frozen=True)
class Solution(Evaluation):
    """Where a descent ended, and why."""

    parameters: Floats
    n_iter: int
    stop: Stop

    @property
    def as_start(self) -> Start:
        return Start(self.points, n_iter=self.n_iter)


def solve(
    problem: Problem, start: Start, *, max_iter: int, tol: float, n_jobs: int | None
) -> Solution:
    """Descend from `start`: in single precision first, and in double if round-off stops that."""
    if start.random and problem.n <= _MOST_TO_TRY_BOTH and _gains_by_smoothing(problem):
        both = (Start(start.points, rough) for rough in (True, False))
        ends = (solve(problem, each, max_iter=max_iter, tol=tol, n_jobs=n_jobs) for each in both)
        return min(ends, key=lambda each: each.loss)
    axes, done = len(start.points), 0
    shape, traits, level = problem.parametrisation, problem.loss.traits, problem.new_level()
    exact = problem.objective(axes, level=level, n_jobs=n_jobs)
    parameters = shape.start(start.points)
    if not traits.has_fixed_stiffness:
        parameters = _at_best_scale(problem, exact, parameters, 1e-2)
    elif start.rough and _gains_by_smoothing(problem):
        parameters, done = _untangled(problem, axes, parameters, max_iter // 2, n_jobs)

    result = None
    if problem.may_use_single:
        rough = problem.objective(axes, single=True, level=level, n_jobs=n_jobs)
        result = _descend_in_rounds(problem, rough, parameters, done, max_iter, tol, single=True)
        parameters, done = result.state.points, result.n_iter
        del rough  # It may hold a disparity for each pair.
    if result is None or result.stop == Stop.PRECISION:
        result = _descend_in_rounds(problem, exact, parameters, done, max_iter, tol, single=False)
    parameters = shape.oriented(result.state.points, may_turn=problem.minkowski_p is None)
    final = evaluation(exact, shape.points(parameters))  # Also leaves `level` at these points.
    if traits.has_best_scale and abs(final.virial) > 0.5 * abs(final.loss) > 1e-12:
        # At a minimum the virial is 0. So the descent was cut short, and resizing still helps.
        parameters = _at_best_scale(problem, exact, parameters, 1e-3)
        final = evaluation(exact, shape.points(parameters))
    return Solution(final.points, final.loss, final.virial, level, parameters, *result[1:])


def _gains_by_smoothing(problem: Problem) -> bool:
    return problem.loss.traits.is_plain and problem.has_even_weights


def _untangled(
    problem: Problem, axes: int, parameters: Floats, max_iter: int, n_jobs: int | None
) -> tuple[Floats, int]:
    """Descend ratio stress with √(d² + ε²) for each distance, and count the steps.

    Stress has a peak wherever two objects meet, and so traps those that start on the wrong side of
    others. Smoothing lets them through (Groenen, Heiser and Meulman, 1999). ε is at most the
    start's typical error, so a start that fits well is left alone.
    """
    objective = partial(problem.objective, axes, single=problem.may_use_single, n_jobs=n_jobs)
    shape = problem.parametrisation
    error = objective()(shape.points(parameters))[0]
    if error < 1e-4 * problem.sum_of_squares:
        return parameters, 0
    mass = problem.total_weight
    smoothing = min(error, _MOST_SMOOTHING**2 * problem.sum_of_squares) / mass
    smooth = problem.by_parameters(objective(smoothing=smoothing))
    state, precondition = evaluate(smooth, parameters), problem.preconditioner(parameters)[0]
    result = descend(smooth, state, precondition, max_iter=max_iter, tol=_UNTANGLED)
    return shape.start(shape.points(result.state.points)), result.n_iter


def _descend_in_rounds(
    problem: Problem,
    objective: Objective,
    parameters: Floats,
    done: int,
    max_iter: int,
    tol: float,
    single: bool,
) -> Descent:
    """Where stiffness depends on the map, renew the preconditioner after ever longer rounds."""
    if problem.loss.traits.has_plateaus:
        objective = _tethered(problem, objective, problem.parametrisation.points(parameters))
    objective = problem.by_parameters(objective)
    length = max_iter if problem.loss.traits.has_fixed_stiffness else _FIRST_ROUND
    # With a fitted level, stress can shrink towards 0 by the same fraction at every step. A
    # tolerance that is relative to the stress alone would then never be met.
    floor = 0.0 if problem.level is None else 1e-4 * problem.sum_of_squares
    state = evaluate(objective, parameters)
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


def _tethered(problem: Problem, objective: Objective, home: Floats) -> Objective:
    """Add a weak spring from each object to its `home`, as the proximal point method does.

    Nothing else would stop an object that a long step has thrown onto a plateau of the loss.
    """
    stiffness = _TETHER * problem.total_weight / problem.n * problem.loss.distance_power**2

    def tethered(points: Floats) -> tuple[float, Floats]:
        (loss, gradient), moves = objective(points), points - home
        return loss + stiffness * float((moves * moves).sum()), gradient + 2 * stiffness * moves

    return tethered


def _at_best_scale(
    problem: Problem, objective: Objective, parameters: Floats, tol: float
) -> Floats:
    shape = problem.parametrisation
    scaled = shape.scaled(parameters, best_scale(objective, shape.points(parameters), tol)[0])
    return parameters if scaled is None else scaled


def best_scale(objective: Objective, points: Floats, tol: float) -> tuple[float, float]:
    """The factor that gives a map its lowest loss, to within the fraction `tol`, and that loss."""
    from scipy.optimize import brentq

    @cache
    def at(log_scale: float) -> Evaluation:
        return evaluation(objective, points * math.exp(log_scale))

    def slope(log_scale: float) -> float:
        value = at(log_scale).virial
        return value if math.isfinite(value) else math.copysign(1e300, log_scale)

    near, far = 0.0, -math.copysign(math.sqrt(tol), slope(0.0))
    while slope(far) * math.copysign(1, slope(0.0)) > 0 and abs(far) < 30:
        near, far = far, 3 * far
    root = 0.0 if abs(far) >= 30 or slope(0.0) == 0 else brentq(slope, near, far, xtol=tol)
    return math.exp(root), at(root).loss
