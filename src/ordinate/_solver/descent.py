"""Preconditioned L-BFGS (Nocedal and Wright, Numerical Optimization, chapter 7)."""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import fast_kernel
from ordinate._core.progress import report

Objective = Callable[[Floats], tuple[float, Floats]]
Preconditioner = Callable[[Floats], Floats]

_MEMORY = 10
_WINDOW = 3  # One short step proves little, so progress is judged over several.
_ARMIJO, _CURVATURE = 1e-4, 0.9
_MOST_TRIES = 30


class Stop(StrEnum):
    """Why a descent ended."""

    TOLERANCE = "tolerance"  # The loss fell by less than `tol` of itself a step.
    PRECISION = "precision"  # No step lowers the loss at this floating-point precision.
    MAX_ITER = "max_iter"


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
    # Each step, its change in the gradient, and its change in the preconditioned gradient.
    memory = np.empty((_MEMORY + 1, 3, state.points.size))
    stored, losses = 0, [state.loss]
    scaled = precondition(state.gradient)
    for n_iter in range(done, max_iter):
        direction = _direction(state.gradient.ravel(), scaled.ravel(), memory, stored)
        new = _line_search(objective, state, direction.reshape(state.points.shape))
        if new is None and stored:
            new, stored = _line_search(objective, state, -scaled), 0
        if new is None:
            return Descent(state, n_iter, Stop.PRECISION)

        new_scaled = precondition(new.gradient)
        # One spare entry takes the new step, so that a step that is not kept displaces none.
        step, change, scaled_change = memory[stored % len(memory)]
        np.subtract(new.points.ravel(), state.points.ravel(), out=step)
        np.subtract(new.gradient.ravel(), state.gradient.ravel(), out=change)
        np.subtract(new_scaled.ravel(), scaled.ravel(), out=scaled_change)
        stored += inner(step, change) > 0 and inner(change, scaled_change) > 0
        state, scaled = new, new_scaled
        losses.append(state.loss)
        report("Iteration", n_iter + 1, None, f"loss {state.loss:.7g}")
        fall = (losses[-1 - _WINDOW] - state.loss) / _WINDOW if len(losses) > _WINDOW else math.inf
        if fall <= tol * max(abs(state.loss), floor):
            return Descent(state, n_iter + 1, Stop.TOLERANCE)
    return Descent(state, max_iter, Stop.MAX_ITER)


def _line_search(objective: Objective, state: State, direction: Floats) -> State | None:
    """A step that meets the weak Wolfe conditions, or else the best one that lowered the loss."""
    slope = _dot(state.gradient, direction)
    if not -math.inf < slope < 0:
        return None
    length = math.sqrt(_dot(direction, direction) / _dot(state.points, state.points))
    step, low, high, best = 1 / max(1, length / 10), 0.0, math.inf, None
    for _ in range(_MOST_TRIES):
        trial = evaluate(objective, state.points + step * direction)
        new_slope = _dot(trial.gradient, direction)
        fell = trial.loss < state.loss and trial.loss <= state.loss + _ARMIJO * step * slope
        if fell and math.isfinite(new_slope):
            if new_slope >= _CURVATURE * slope:
                return trial
            low, best = step, trial
            step = min(4 * step, (step + high) / 2)
        elif best is not None or -slope * step <= 1e-15 * abs(state.loss):
            break
        else:  # The minimum of a parabola through what is known, within safe bounds.
            rise = trial.loss - state.loss - slope * step
            guess = -slope * step / (2 * rise) if 0 < rise < math.inf else 0
            high, step = step, low + (step - low) * min(max(guess, 0.1), 0.5)
    return best


def _dot(a: Floats, b: Floats) -> float:
    return inner(a.ravel(), b.ravel())


@fast_kernel
def inner(a: Floats, b: Floats) -> float:
    """BLAS would wake its own threads for long vectors, and sum in an order that follows them."""
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


@fast_kernel
def _direction(gradient: Floats, scaled: Floats, memory: Floats, stored: int) -> Floats:
    """The two-loop recursion. `scaled` is the preconditioned gradient."""
    size, count = len(gradient), min(stored, len(memory) - 1)
    rest, direction = np.empty(size), np.empty(size)
    for at in range(size):
        rest[at], direction[at] = -gradient[at], -scaled[at]
    alphas, curvatures = np.empty(count), np.empty(count)
    for age in range(count):
        entry = memory[(stored - 1 - age) % len(memory)]
        step, change, scaled_change = entry[0], entry[1], entry[2]
        curvatures[age] = inner(step, change)
        alpha = alphas[age] = inner(step, rest) / curvatures[age]
        for at in range(size):
            rest[at] -= alpha * change[at]
            direction[at] -= alpha * scaled_change[at]
    if count:
        newest = memory[(stored - 1) % len(memory)]
        factor = curvatures[0] / inner(newest[1], newest[2])
        for at in range(size):
            direction[at] *= factor
    for age in range(count - 1, -1, -1):
        entry = memory[(stored - 1 - age) % len(memory)]
        step = entry[0]
        amount = alphas[age] - inner(entry[1], direction) / curvatures[age]
        for at in range(size):
            direction[at] += amount * step[at]
    return direction
