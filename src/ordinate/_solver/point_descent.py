"""The position of one new object among fixed anchors, by BFGS on the model's own loss."""

import math
from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import kernel
from ordinate._solver.elementary import if_less
from ordinate._solver.geometry import axis_term, direction, squared_distance
from ordinate._solver.lanes import (
    PADDING,
    add_product,
    filled,
    load,
    load_part,
    store,
    total,
    width,
)
from ordinate._solver.losses import Loss, pair
from ordinate._solver.pair_sum import aligned_zeros

_MOST_STEPS = 300
_TOL = 1e-9  # A step that lowers the loss by less than this fraction is the last.


def place_points(
    loss: Loss, p: float | None, anchors: Floats, targets: Floats, weights: Floats, starts: Floats
) -> Floats:
    """Minimise Σ w loss(‖y − anchor‖, t) over y for each row of `targets`, from each of its starts.

    `anchors` is m × axes, `targets` new × m, `weights` the same or 1 × m, and `starts`
    new × starts × axes.
    """
    m, axes = anchors.shape
    padded = aligned_zeros((axes, PADDING * math.ceil(m / PADDING)), np.float64)
    padded[:, :m] = anchors.T
    arrays = [np.require(array, np.float64, "CW") for array in (targets, weights, starts)]
    placed = np.empty((len(targets), axes))
    _place_all(loss, p, padded, 0.1 * float(anchors.std(axis=0).max()), *arrays, placed)
    return placed


@kernel
def _place_all(
    loss: Loss,
    p: float | None,
    anchors: Floats,
    first_step: float,
    targets: Floats,
    weights: Floats,
    starts: Floats,
    placed: Floats,
) -> None:
    axes = len(anchors)
    sums = np.empty(axes * PADDING)
    work = np.empty((5 + axes, axes))
    for row in range(len(targets)):
        terms = (anchors, targets[row], weights[row % len(weights)], sums)
        best = np.inf
        for start in range(starts.shape[1]):
            point = starts[row, start]
            value = _minimise(loss, p, terms, point, first_step, work)
            if value < best or start == 0:
                best = value if value == value else np.inf
                for axis in range(axes):
                    placed[row, axis] = point[axis]


@kernel
def _minimise(
    loss: Loss, p: float | None, terms: Any, point: Floats, first_step: float, work: Floats
) -> float:
    """Move `point` to a local minimum, and return the loss there."""
    axes = len(point)
    gradient, trial, new_gradient, step, image = work[0], work[1], work[2], work[3], work[4]
    inverse = work[5:]  # The estimate of the inverse Hessian.
    value = _evaluate(loss, p, terms, point, gradient)
    _set_diagonal(inverse, first_step / np.sqrt(_inner(gradient, gradient)))
    updated = False
    for _ in range(_MOST_STEPS):
        for a in range(axes):
            step[a] = -_inner(inverse[a], gradient)
        slope, new_value = _inner(step, gradient), value
        while slope < -1e-15 * abs(value):
            for a in range(axes):
                trial[a] = point[a] + step[a]
            new_value = _evaluate(loss, p, terms, trial, new_gradient)
            if new_value <= value + 1e-4 * slope:
                break
            shrink = -slope / (2 * (new_value - value - slope))
            shrink = min(shrink, 0.5) if shrink > 0.1 else 0.1
            slope, new_value = slope * shrink if slope > -np.inf else 0.0, value
            for a in range(axes):
                step[a] *= shrink
        if not new_value < value:
            break

        fall, value = value - new_value, new_value
        change = trial  # Its array is free again once `point` has moved.
        for a in range(axes):
            point[a] = trial[a]
            change[a], gradient[a] = new_gradient[a] - gradient[a], new_gradient[a]
        if fall <= _TOL * abs(value):
            break
        curvature = _inner(step, change)
        if not curvature > 0:  # The slope grew steeper, so go farther next time.
            _set_diagonal(inverse, 2 * np.sqrt(_inner(step, step) / _inner(gradient, gradient)))
            updated = False
            continue
        if not updated:
            _set_diagonal(inverse, curvature / _inner(change, change))
            updated = True
        for a in range(axes):
            image[a] = _inner(inverse[a], change) / curvature
        factor = (1 + _inner(change, image)) / curvature
        for a in range(axes):
            for b in range(axes):
                inverse[a, b] += (factor * step[a] - image[a]) * step[b] - step[a] * image[b]
    return value


@kernel
def _evaluate(loss: Loss, p: float | None, terms: Any, point: Floats, gradient: Floats) -> float:
    anchors, targets, weights, sums = terms
    (axes, stride), m = anchors.shape, len(targets)
    value = zero = filled(0.0, anchors)
    step = width(zero)
    for axis in range(axes):
        store(sums, axis * step, zero)
    for j in range(0, m, step):
        parts = filled(1e-100, anchors)
        for axis in range(axes):
            parts += axis_term(point[axis] - load(anchors, axis * stride + j, zero), p)
        d2 = squared_distance(parts, p)
        if j <= m - step:
            target, weight = load(targets, j, zero), load(weights, j, zero)
        else:
            target = load_part(targets, j, 0, m - j, zero)
            weight = load_part(weights, j, 0, m - j, zero)
        cost, slope = pair(loss, d2, target)
        value += if_less(0.0, weight, weight * cost, 0.0)
        slope = if_less(0.0, weight, weight * slope, 0.0)
        for axis in range(axes):
            along = direction(point[axis] - load(anchors, axis * stride + j, zero), d2, p)
            store(sums, axis * step, add_product(load(sums, axis * step, zero), slope, along))
    for axis in range(axes):
        gradient[axis] = 2 * total(load(sums, axis * step, zero))
    return total(value)


@kernel
def _inner(a: Floats, b: Floats) -> float:
    result = 0.0
    for at in range(len(a)):
        result += a[at] * b[at]
    return result


@kernel
def _set_diagonal(matrix: Floats, value: float) -> None:
    for a in range(len(matrix)):
        for b in range(len(matrix)):
            matrix[a, b] = value if a == b else 0.0
