"""The descent of a stress whose power κ on the distances is small.

Such a loss has a barrier wherever two objects meet. With √(d² + ε²) for each distance, objects pass
each other, and those that belong within ε of each other gather. So ε falls in stages, and the map
forms from coarse to fine.
"""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._solver import preconditioner
from ordinate._solver.descent import Descent, Preconditioner, Stop, descend, evaluate
from ordinate._solver.momentum import settle
from ordinate._solver.problem import Evaluation, Problem, evaluation
from ordinate._solver.restrictions import Restriction
from ordinate._solver.solve import Solution, Start
from ordinate._transformations.shepard import stress_one

_SMOOTHINGS = (0.1, 0.03, 0.01, 0.003)  # Of the largest ideal distance, which is about 1.
_STAGE_TOL, _STAGE_STEPS = 1e-4, 60
_MOST_IN_STAGES = 100  # Among so few objects, L-BFGS tears nothing, and ends at a true minimum.
_MUCH_LOWER = 0.97
_MOST_TO_FACTORISE = 400  # The Laplacian halves the steps, which repays its cost up to here.


def anneal(
    problem: Problem, start: Start, *, max_iter: int, tol: float, n_jobs: int | None
) -> Solution:
    """Descend from `start`, through the smoothed losses if it is rough."""
    shape = problem.parametrisation
    is_stepped = problem.n > _MOST_IN_STAGES or start.is_new is not None
    if isinstance(shape, Restriction) or not is_stepped:
        axes, stages = len(start.points), [_reach(problem) * e for e in _SMOOTHINGS if start.rough]
        parameters = shape.start(start.points)
        state, done, stop = _in_stages(problem, parameters, axes, stages, max_iter, tol, n_jobs)
        return _solution(problem, state.points, done, stop, n_jobs)
    found = _in_steps(problem, start, max_iter, n_jobs)
    if start.rough or start.is_new is not None:
        return found
    # Short steps keep a given map that is nearly finished, but cannot finish any other.
    afresh = _in_steps(problem, start._replace(rough=True), max_iter, n_jobs)
    is_better = ratio_stress(problem, afresh) < _MUCH_LOWER * ratio_stress(problem, found)
    return afresh if is_better else found


def ratio_stress(problem: Problem, at: Evaluation) -> float:
    """Stress-1 of the ratios (t / d)^κ against 1, at the best scale. They fall as the map grows."""
    virial = -at.virial / (2 * problem.loss.distance_power)
    return stress_one(at.loss, virial, problem.total_weight)


def _in_steps(problem: Problem, start: Start, max_iter: int, n_jobs: int | None) -> Solution:
    shape, is_new = problem.parametrisation, start.is_new
    if is_new is not None and shape.groups is not None:
        is_new = np.bincount(shape.groups, ~is_new) == 0
    parameters, done = settle(
        problem,
        shape.start(start.points),
        is_rough=start.rough,
        reach=_reach(problem),
        max_iter=max_iter,
        n_jobs=n_jobs,
        is_new=is_new,
    )
    stop = Stop.MAX_ITER if done == max_iter else Stop.SCHEDULE
    return _solution(problem, shape.start(shape.points(parameters)), done, stop, n_jobs)


def _solution(
    problem: Problem, parameters: Floats, done: int, stop: Stop, n_jobs: int | None
) -> Solution:
    parameters = problem.parametrisation.oriented(parameters, may_turn=True)
    points = problem.parametrisation.points(parameters)
    # Adam's map is no exact minimum, so its loss does not repay compiling in double precision.
    single = problem.may_use_single and stop == Stop.SCHEDULE
    final = evaluation(problem.objective(len(points), single=single, n_jobs=n_jobs), points)
    return Solution(final.points, final.loss, final.virial, None, parameters, done, stop)


def _in_stages(
    problem: Problem,
    parameters: Floats,
    axes: int,
    stages: list[float],
    max_iter: int,
    tol: float,
    n_jobs: int | None,
) -> Descent:
    """L-BFGS at each smoothing in turn, and then at none."""
    shape, done = problem.parametrisation, 0
    for smoothing in (*stages, 0.0):
        summed = problem.objective(
            axes, single=problem.may_use_single, smoothing=smoothing**2, n_jobs=n_jobs
        )
        objective = problem.by_parameters(summed)
        result = descend(
            objective,
            evaluate(objective, parameters),
            shape.preconditioner(parameters, _at_targets(problem, smoothing)),
            max_iter=min(done + _STAGE_STEPS, max_iter // 2) if smoothing else max_iter,
            tol=_STAGE_TOL if smoothing else tol,
            done=done,
        )
        parameters, done = result.state.points, result.n_iter
        if smoothing:  # It may have drawn objects onto one spot.
            parameters = shape.start(shape.points(parameters))
    if result.stop == Stop.PRECISION and problem.may_use_single:
        objective = problem.by_parameters(problem.objective(axes, n_jobs=n_jobs))
        precondition = shape.preconditioner(parameters, _at_targets(problem, 0))
        state = evaluate(objective, parameters)
        result = descend(objective, state, precondition, max_iter=max_iter, tol=tol, done=done)
    return result


def _reach(problem: Problem) -> float:
    """The longest ideal distance that counts. It is short if only near pairs are known."""
    counts = True if problem.weights is None else problem.weights > 0
    longest = float(problem.targets.max(where=counts, initial=0)) ** (
        1 / problem.loss.distance_power
    )
    return min(1.0, 2 * longest)


def _at_targets(problem: Problem, smoothing: float) -> Preconditioner:
    """Springs as stiff as they are at their ideal lengths, so that no map need be measured."""
    power, groups = problem.loss.distance_power, problem.parametrisation.groups

    def springs(run: slice) -> Floats:
        # NumPy has vector code for exp and log on every processor, but not for powers.
        squares = np.exp(np.log(problem.targets[run]) * (2 / power)) + (smoothing**2 + 1e-12)
        stiffness = (power**2 / squares).astype(np.float64)
        return stiffness if problem.weights is None else stiffness * problem.weights[run]

    if problem.n <= _MOST_TO_FACTORISE:
        return preconditioner.laplacian(problem.pairs.square(springs(slice(None))), groups)
    blocks = (springs(run) for run in problem.pairs.runs())
    return preconditioner.diagonal(problem.pairs.totals(blocks), groups)
