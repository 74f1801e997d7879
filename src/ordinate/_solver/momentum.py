"""A fixed number of Adam's steps (Kingma and Ba, 2015), while smoothing and step length fall.

L-BFGS takes a map of ranks to a lower loss by tearing it apart early, while it is coarse. Bounded
steps keep the outline of the start, and their momentum carries objects over the barriers between
neighbours. Such maps keep more of the neighbourhoods and of the overall distances. Momentum also
averages out chance, so a step needs only an estimate of the gradient.
"""

from functools import partial
from operator import call

import numpy as np

from ordinate._core.arrays import Bools, Floats
from ordinate._core.jit import fast_kernel
from ordinate._core.progress import report
from ordinate._core.threads import thread_map
from ordinate._kernels.arrays import aligned_zeros
from ordinate._solver.crowding import Crowding
from ordinate._solver.estimates import estimates_of
from ordinate._solver.problem import Problem

# The first smoothing, the first step length and the number of steps. Lengths are fractions of the
# largest ideal distance, which is about 1.
_FROM_ROUGH, _FROM_FINISHED = (0.25, 0.08, 200), (0.006, 0.01, 60)
_LAST_SMOOTHING, _LAST_LENGTH = 0.002, 0.002
_LAST_IF_CROWDED = 0.006  # With less smoothing, crowding would break groups into crumbs.
_MOMENTUM, _MEMORY = 0.9, 0.97
_STEPS_PER_STAGE, _FINE_STEPS = 4, 24
# Crowding's σ over the smoothing. At 1 or less, it would scatter neighbours like dust.
_WIDTH = 2.3
_SMALL_SHARE, _COARSE = 0.015, 0.05


def settle(
    problem: Problem,
    parameters: Floats,
    *,
    is_rough: bool,
    reach: float,
    max_iter: int,
    n_jobs: int | None,
    is_new: Bools | None = None,
) -> tuple[Floats, int]:
    """The parameters, which have a column for each free position, and the number of steps.

    `reach` scales the steps. Unless the start `is_rough`, it takes only short ones. If some
    positions are new, only those take long steps: they find each other and open room, and the rest
    keep their arrangement.
    """
    plan = _FROM_ROUGH if is_rough or is_new is not None else _FROM_FINISHED
    (axes, n), steps = parameters.shape, min(plan[2], max_iter)
    last = _LAST_IF_CROWDED if problem.crowding else _LAST_SMOOTHING
    smoothings = reach * np.geomspace(plan[0], last, -(-steps // _STEPS_PER_STAGE))
    lengths = reach * np.geomspace(plan[1], _LAST_LENGTH, steps)
    coarse, fine, rows = estimates_of(problem, parameters.shape, n_jobs)
    points, means = aligned_zeros((2, n, axes + axes % 2), np.float32)
    points[rows, :axes] = parameters.T
    gradients = aligned_zeros((coarse.blocks + 1, *points.shape), np.float32)
    squares, longest = np.zeros(n, np.float32), np.full(n, np.inf, np.float32)
    # Near its ideal length, a pair costs κ² times the square of the logarithm of its error.
    weight = problem.crowding * problem.loss.distance_power**2 * problem.total_weight
    pushes, unit = Crowding(n), problem.total_weight / n
    unrolled, cells = (0, 0) if points.shape[1] == 2 else (), gradients.reshape(len(gradients), -1)
    state = unrolled, points.ravel(), cells, means.ravel(), squares, longest

    def crowd(step: int, smoothing: float) -> float:
        if step % _STEPS_PER_STAGE == 0:
            pushes.line_up(points)
        return pushes.add(weight, _WIDTH * smoothing, points, gradients[-1])

    for step, length in enumerate(lengths):
        smoothing = smoothings[step // _STEPS_PER_STAGE]
        if is_new is not None and step % _STEPS_PER_STAGE == 0:
            longest[rows[~is_new]] = lengths[0] * _leeway(is_new.mean(), smoothing / reach)
        stress = coarse if step < steps - _FINE_STEPS else fine
        parts = [partial(crowd, step, smoothing)] if weight else []
        parts += [
            partial(stress.add, block, step, smoothing**2, points, gradients[block])
            for block in range(stress.blocks)
        ]
        loss = sum(thread_map(call, parts, n_jobs if stress.blocks > 1 else 1))
        unbiased = np.sqrt(1 - _MEMORY ** (step + 1)) / (1 - _MOMENTUM ** (step + 1))
        _step(*state, 1 / unit, length, unbiased * axes**0.5)
        report("Iteration", step + 1, None, f"loss {loss:.7g}")
    return np.array(points[rows, :axes].T, np.float64, order="C"), steps


def _leeway(share: float, smoothing: float) -> float:
    """The old objects' longest step, as a part of the first, where this `share` of all are new.

    Many small updates move them no farther than one large one. They stay while the map is coarse,
    since they would lose their fine arrangement.
    """
    return share * max(share, _SMALL_SHARE) ** 0.5 * (smoothing < _COARSE)


@fast_kernel
def _step(
    unrolled: tuple[int, ...],
    points: Floats,
    gradients: Floats,
    means: Floats,
    squares: Floats,
    longest: Floats,
    scale: float,
    length: float,
    factor: float,
) -> None:
    """Step against the sum of the gradients, and clear them. All are flat, object by object.

    An object's axes share one scale, so that the result turns with the start.
    """
    axes, single = len(unrolled) if len(unrolled) else len(points) // len(squares), np.float32
    sums = gradients[0]
    for block in range(1, len(gradients)):
        cells = gradients[block]
        for at in range(len(sums)):
            sums[at] += cells[at]
            cells[at] = 0
    for i in range(len(squares)):
        square = single(0)
        for axis in range(axes):
            at = i * axes + axis
            slope, sums[at] = sums[at] * single(scale), 0
            square += slope * slope
            means[at] += single(1 - _MOMENTUM) * (slope - means[at])
        squares[i] += single(1 - _MEMORY) * (square - squares[i])
        size = min(single(length), longest[i]) * single(factor)
        size /= np.sqrt(squares[i] + single(1e-30))
        for axis in range(axes):
            points[i * axes + axis] -= size * means[i * axes + axis]
