"""A fixed number of Adam's steps (Kingma and Ba, 2015), while smoothing and step length fall.

L-BFGS takes a large map of ranks to a lower loss by tearing it apart early, while it is coarse.
Bounded steps keep the outline of the start, and their momentum carries objects over the barriers
between neighbours. Such maps keep more of the neighbourhoods and of the overall distances.
"""

import numpy as np

from ordinate._core.arrays import Bools, Floats
from ordinate._core.jit import fast_kernel
from ordinate._core.progress import report
from ordinate._solver.crowding import with_crowding
from ordinate._solver.problem import Problem

# From the first step to the last, as fractions of the largest ideal distance, which is about 1.
_SMOOTHING, _LENGTH = (0.03, 0.001), (0.1, 0.001)
_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_PER_SMOOTHING = 5
_STEPS = 120
_CROWDING, _CROWDING_FROM = 1.0, 0.2  # Its weight, and the share of steps that first go without it.
# In a map that grows by the share s, old objects take at most s^1.5 of the first step. Many small
# updates then move them no farther than one large one. Below this share it is in proportion to s.
_SMALL_SHARE = 0.015
_WIDTH = 2.0  # Of crowding, times 1 / √n.


def settle(
    problem: Problem,
    parameters: Floats,
    *,
    is_rough: bool,
    reach: float,
    crowded: float,
    max_iter: int,
    n_jobs: int | None,
    is_new: Bools | None = None,
) -> tuple[Floats, int]:
    """The parameters, which have a column for each free position, and the number of steps.

    `reach` scales the steps. Unless the start `is_rough`, it takes only the shorter half of them.
    `crowded` is the share of the full weight of crowding. If some positions are new, only those
    take long steps: they find each other and open room, and the rest keep their arrangement.
    """
    is_rough |= is_new is not None
    parameters = np.array(parameters, order="C")
    axes, means, squares = len(parameters), np.zeros_like(parameters), np.zeros(parameters.shape[1])
    phases = np.linspace(0 if is_rough else 0.5, 1, min(_STEPS // (1 if is_rough else 2), max_iter))
    smoothings, lengths = (reach * a * (b / a) ** phases for a, b in (_SMOOTHING, _LENGTH))
    # Near its ideal length, a pair costs κ² times the square of the logarithm of its error.
    weight = _CROWDING * crowded * problem.loss.distance_power**2 * problem.total_weight
    rng = np.random.default_rng(0)
    for step, phase in enumerate(phases):
        if step % _STEPS_PER_SMOOTHING == 0:
            options = {"single": problem.may_use_single, "smoothing": smoothings[step] ** 2}
            objective = problem.objective(axes, **options, n_jobs=n_jobs)
            if weight and phase >= _CROWDING_FROM:
                objective = with_crowding(objective, weight, reach * _WIDTH / problem.n**0.5, rng)
            objective = problem.by_parameters(objective)
        loss, gradient = objective(parameters)
        unbiased = np.sqrt(1 - _MEMORY ** (step + 1)) / (1 - _MOMENTUM ** (step + 1))
        before = parameters if is_new is None else parameters.copy()
        _step(parameters, gradient, means, squares, lengths[step] * unbiased)
        if is_new is not None:
            share = is_new.mean()
            kept = min(1, lengths[0] * share * max(share, _SMALL_SHARE) ** 0.5 / lengths[step])
            parameters -= (parameters - before) * np.where(is_new, 0, 1 - kept)
        report("Iteration", step + 1, None, f"loss {loss:.7g}")
    return parameters, len(phases)


@fast_kernel
def _step(points: Floats, gradient: Floats, means: Floats, squares: Floats, length: float) -> None:
    """An object's axes share one scale, so that the result turns with the start."""
    for i in range(len(squares)):
        squares[i] *= _MEMORY
    for axis in range(len(points)):
        for i in range(len(squares)):
            squares[i] += (1 - _MEMORY) / len(points) * gradient[axis, i] ** 2
    for axis in range(len(points)):
        for i in range(len(squares)):
            means[axis, i] += (1 - _MOMENTUM) * (gradient[axis, i] - means[axis, i])
            points[axis, i] -= length * means[axis, i] / np.sqrt(squares[i] + 1e-300)
