"""Preconditioned L-BFGS (Nocedal and Wright, Numerical Optimization, chapter 7).

This is the descent of a whole map, for every loss. `solve.py` and `annealing.py` only choose what
it descends, and in which order.
"""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats
from ordinate._core.jit import kernel
from ordinate._core.progress import has_listener, report
from ordinate._kernels.sums import inner

Objective = Callable[[Floats], tuple[float, Floats]]
Preconditioner = Callable[[Floats], Floats]

_MEMORY = 10  # The number of past steps from which the curvature is estimated.
_ARMIJO, _CURVATURE = 1e-4, 0.9
_MOST_TRIES = 30


class Stop(StrEnum):
    """Why a descent ended."""

    TOLERANCE = "tolerance"  # The loss fell by less than `tol` of itself a step.
    PRECISION = "precision"  # No step lowers the loss at this floating-point precision.
    MAX_ITER = "max_iter"
    SCHEDULE = "schedule"  # It has taken all of a fixed series of ever shorter steps.


# Compiled code cannot return a `Stop`, so the loop returns its index.
_STOPS = list(Stop)
_TOLERANCE, _PRECISION, _MAX_ITER = range(3)


class State(NamedTuple):
    points: Floats
    loss: float
    gradient: Floats


class Descent(NamedTuple):
    state: State
    n_iter: int
    stop: Stop


def evaluate(objective: Objective, points: Floats) -> State:
    return State(points, *objective(points))


def descend(
    objective: Objective,
    state: State,
    precondition: Preconditioner,
    *,
    max_iter: int,
    tol: float,
    floor: float = 0.0,
    done: int = 0,
) -> Descent:
    """Lower `objective` from `state`. `precondition` applies an estimate of the inverse Hessian.

    `tol` is relative to the loss, or to `floor` if that is larger. `done` earlier steps
    count towards `max_iter`.
    """
    limits = int(max_iter), float(tol), float(floor), int(done)
    system = _System(objective, precondition, has_listener())
    # The loop can run compiled for small ordinal fits (see `small.py`), with the same result.
    if hasattr(objective, "descend") and not system.reports:
        state, n_iter, stop = objective.descend(system, state, *limits)
    else:
        state, n_iter, stop = iterate(system, state, *limits)
    return Descent(state, n_iter, _STOPS[stop])


class _System(NamedTuple):
    """What `iterate` descends in Python. `small.py` has compiled forms of the next functions."""

    objective: Objective
    precondition: Preconditioner
    reports: bool


def value_at(system: Any, points: Floats) -> tuple[float, Floats]:
    return system.objective(points)


def preconditioned(system: Any, gradient: Floats) -> Floats:
    return system.precondition(gradient)


def announce(system: Any, n_iter: int, loss: float) -> None:
    if system.reports:
        report("Iteration", n_iter, None, f"loss {loss:.7g}")


@register_jitable(error_model="numpy")
def iterate(
    system: Any, state: State, max_iter: int, tol: float, floor: float, done: int
) -> tuple[State, int, int]:
    """The loop of `descend`, which runs in Python or compiled."""
    # Each step, its change in the gradient, and its change in the preconditioned gradient.
    memory = np.empty((_MEMORY + 1, 3, state.points.size))
    direction = np.empty(state.points.shape)
    none = np.intp(0).item()  # Numba would compile the callees once more for a literal 0.
    stored, n_iter, flat = none, done, direction.ravel()
    # One short step proves little, so progress is judged over three.
    earlier = math.inf, math.inf, float(state.loss)
    old = (
        state.points.ravel(),
        state.gradient.ravel(),
        preconditioned(system, state.gradient).ravel(),
    )
    while n_iter < max_iter:
        slope, length = _direction(old[0], old[1], old[2], memory, stored, flat)
        new = _line_search(system, state, direction, slope, length)
        if not new.loss < state.loss:
            if not stored:
                return state, n_iter, _PRECISION
            stored = none  # The remembered curvature may mislead, so try once more without it.
            continue

        now = new.points.ravel(), new.gradient.ravel(), preconditioned(system, new.gradient).ravel()
        stored += _remember(old[0], old[1], old[2], now[0], now[1], now[2], memory, stored)
        state, old, n_iter = new, now, n_iter + 1
        announce(system, n_iter, state.loss)
        if (earlier[0] - state.loss) / 3 <= tol * max(abs(state.loss), floor):
            return state, n_iter, _TOLERANCE
        earlier = earlier[1], earlier[2], state.loss
    return state, max_iter, _MAX_ITER


@register_jitable(error_model="numpy")
def _line_search(
    system: Any, state: State, direction: Floats, slope: float, length: float
) -> State:
    """A step that meets the weak Wolfe conditions, or the best that lowered the loss, or `state`.

    `length` is that of `direction`, relative to the points' own.
    """
    if not -math.inf < slope < 0:
        return state
    step, low, high, best = 1 / max(1.0, length / 10), 0.0, math.inf, state
    for _ in range(_MOST_TRIES):
        points = state.points + step * direction
        loss, gradient = value_at(system, points)
        new_slope = inner(gradient.ravel(), direction.ravel())
        fell = loss < state.loss and loss <= state.loss + _ARMIJO * step * slope
        if fell and math.isfinite(new_slope):
            low, best = step, State(points, loss, gradient)
            if new_slope >= _CURVATURE * slope:
                break
            step = min(4 * step, (step + high) / 2)
        elif low > 0 or -slope * step <= 1e-15 * abs(state.loss):
            break
        else:  # The minimum of a parabola through what is known, within safe bounds.
            rise = loss - state.loss - slope * step
            guess = -slope * step / (2 * rise) if 0 < rise < math.inf else 0.0
            high, step = step, low + (step - low) * min(max(guess, 0.1), 0.5)
    return best


@kernel
def _remember(
    points: Floats,
    gradient: Floats,
    scaled: Floats,
    new_points: Floats,
    new_gradient: Floats,
    new_scaled: Floats,
    memory: Floats,
    stored: int,
) -> bool:
    """Write a step to the one spare entry of the memory, and say whether it is worth keeping."""
    entry = memory[stored % len(memory)]
    step, change, scaled_change = entry[0], entry[1], entry[2]
    for at in range(len(points)):
        step[at] = new_points[at] - points[at]
        change[at] = new_gradient[at] - gradient[at]
        scaled_change[at] = new_scaled[at] - scaled[at]
    return inner(step, change) > 0 and inner(change, scaled_change) > 0


@kernel
def _direction(
    points: Floats, gradient: Floats, scaled: Floats, memory: Floats, stored: int, direction: Floats
) -> tuple[float, float]:
    """Fill `direction` by the two-loop recursion, and give its slope and relative length.

    `scaled` is the preconditioned gradient.
    """
    size, depth = len(gradient), min(stored, len(memory) - 1)
    rest = np.empty(size)
    for at in range(size):
        rest[at], direction[at] = -gradient[at], -scaled[at]
    alphas, curvatures = np.empty(depth), np.empty(depth)
    for age in range(depth):
        entry = memory[(stored - 1 - age) % len(memory)]
        step, change, scaled_change = entry[0], entry[1], entry[2]
        curvatures[age] = inner(step, change)
        alpha = alphas[age] = inner(step, rest) / curvatures[age]
        for at in range(size):
            rest[at] -= alpha * change[at]
            direction[at] -= alpha * scaled_change[at]
    if depth:
        newest = memory[(stored - 1) % len(memory)]
        factor = curvatures[0] / inner(newest[1], newest[2])
        for at in range(size):
            direction[at] *= factor
    for age in range(depth - 1, -1, -1):
        entry = memory[(stored - 1 - age) % len(memory)]
        step = entry[0]
        amount = alphas[age] - inner(entry[1], direction) / curvatures[age]
        for at in range(size):
            direction[at] += amount * step[at]
    length = math.sqrt(inner(direction, direction) / inner(points, points))
    return inner(gradient, direction), length
