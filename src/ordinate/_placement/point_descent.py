"""The position of one new object among fixed anchors, by Newton's method on the model's own loss.

With f the cost of a pair as a function of d², and u = y − anchor, the gradient is Σ 2 w f′ u and
the Hessian Σ w (2 f′ I + 4 f″ u uᵀ). Each row is worked alone, so no result depends on the batch.

This is not the solver's L-BFGS, because one object has only a few unknowns: its exact Hessian is
cheap, and a handful of steps in compiled code suffice.
"""

import math

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import kernel
from ordinate._kernels.arrays import aligned_zeros, for_kernel, padded
from ordinate._kernels.elementary import if_less
from ordinate._kernels.geometry import TINY, axis_term, direction, squared_distance
from ordinate._kernels.lanes import add_product, filled, load, store, total, width
from ordinate._kernels.sums import inner
from ordinate._losses import Loss, pair

_MOST_STEPS = 200
_TOL = 1e-6  # A step that would lower the loss by less than this fraction is the last.
_SAME_BASIN = 0.05  # Descents this close, as a fraction of the anchors' radius, will end alike.
_NUDGE = 1e-6  # The relative change in d² over which f″ is taken.

# The rows of the table of terms, which has a column for each anchor. Two for each axis follow.
_TARGET, _WEIGHT, _FLOOR, _SQUARE, _SLOPE, _BEND, _AXES = range(7)


def place_points(
    loss: Loss,
    p: float | None,
    anchors: Floats,
    targets: Floats,
    weights: Floats,
    starts: Floats,
    floors: Floats | float = 0.0,
    *,
    from_best: bool = False,
) -> Floats:
    """Minimise Σ w loss(‖y − anchor‖, t) over y for each row of `targets`. NaN if it overflows.

    `anchors` is m × axes and about centred, or new × m × axes if each row has its own. `targets`
    is new × m, `weights` the same or 1 × m, and `starts` new × starts × axes. If the loss is
    convex all the way down from a row's first start, "in a bowl", its other starts are skipped.
    With `from_best`, all are skipped but that of the lowest loss. `floors` are added to each
    anchor's d².
    """
    m, axes = anchors.shape[-2:]
    terms = aligned_zeros((_AXES + 2 * axes, padded(m)), np.float64)
    terms[_FLOOR] = 1e-100
    terms[_FLOOR, :m] += floors
    has_own, anchors = anchors.ndim == 3, anchors.reshape(-1, m, axes)
    anchors, targets, weights, starts = map(for_kernel, (anchors, targets, weights, starts))
    placed = np.empty((len(targets), axes))
    _place_all(loss, p, terms, anchors, targets, weights, starts, placed, has_own, from_best)
    return placed


@kernel
def _place_all(
    loss: Loss,
    p: float | None,
    terms: Floats,
    anchors: Floats,
    targets: Floats,
    weights: Floats,
    starts: Floats,
    placed: Floats,
    has_own: bool,
    from_best: bool,
) -> None:
    m, axes = targets.shape[1], placed.shape[1]
    point, work, radius = np.empty(axes), np.empty((3 + 2 * axes, axes)), 0.0
    for row in range(len(targets)):
        if row < len(anchors):
            for j in range(m):
                for axis in range(axes):
                    terms[_AXES + axis, j] = anchors[row, j, axis]
            radius = _radius(anchors[row], weights[row] if has_own else np.ones(m))
        for j in range(m):
            terms[_TARGET, j] = targets[row, j]
            terms[_WEIGHT, j] = weights[row if len(weights) > 1 else 0, j]
        found, best = placed[row], np.inf
        for axis in range(axes):
            found[axis] = np.nan
        first, stop, lowest = 0, starts.shape[1], np.inf
        for start in range(stop * from_best):
            for axis in range(axes):
                point[axis] = starts[row, start, axis]
            value = _evaluate(loss, p, terms, point)
            if value < lowest:
                first, stop, lowest = start, start + 1, value
        for start in range(first, stop):
            for axis in range(axes):
                point[axis] = starts[row, start, axis]
            value, in_bowl = _minimise(loss, p, terms, radius, point, found, best, work)
            if value < best:
                best = value
                for axis in range(axes):
                    found[axis] = point[axis]
            if start == 0 and in_bowl:
                break


@kernel
def _radius(anchors: Floats, weights: Floats) -> float:
    """The root mean square norm of the anchors that count."""
    square, count = 0.0, np.count_nonzero(weights)
    for axis in range(anchors.shape[1]):
        for j in range(len(anchors)):
            square += (weights[j] != 0) * anchors[j, axis] ** 2 / count
    return math.sqrt(square)


@kernel
def _minimise(
    loss: Loss,
    p: float | None,
    terms: Floats,
    radius: float,
    point: Floats,
    found: Floats,
    best: float,
    work: Floats,
) -> tuple[float, bool]:
    """Move `point` to a local minimum. Returns the loss, and whether it was convex all the way.

    An earlier start ended at `found` with the loss `best`. This one stops if it is heading there.
    """
    axes = len(point)
    gradient, step, trial, hessian, factor = work[0], work[1], work[2], work[3:], work[3 + axes :]
    value, reach = _evaluate(loss, p, terms, point), max(radius, math.sqrt(inner(point, point)))
    # A Minkowski distance has a kink wherever a coordinate equals an anchor's, which the Hessian
    # does not show.
    in_bowl = p is None
    for _ in range(_MOST_STEPS):
        _differentiate(p, terms, point, gradient, hessian)
        is_convex = _newton_step(gradient, hessian, reach, factor, step)
        slope = 2 * inner(step, gradient)
        if is_convex and -slope <= _TOL * abs(value):
            for a in range(axes):
                point[a] += step[a]
            return value + slope / 2, in_bowl
        new_value, share = value, 1.0
        while slope * share < -1e-15 * abs(value) and slope > -np.inf and share > 1e-12:
            for a in range(axes):
                trial[a] = point[a] + share * step[a]
            tried = _evaluate(loss, p, terms, trial)
            if tried <= value + 1e-4 * slope * share:
                new_value = tried
                break
            shrink = -slope * share / (2 * (tried - value - slope * share))
            share *= min(shrink, 0.5) if shrink > 0.1 else 0.1
        if not new_value < value:
            break

        in_bowl = in_bowl and is_convex and share == 1
        fall, value = value - new_value, new_value
        length = gap = 0.0
        for a in range(axes):
            length += (trial[a] - point[a]) ** 2
            gap += (trial[a] - found[a]) ** 2
            point[a] = trial[a]
        if fall <= _TOL**2 * abs(value) or (value > best and gap < (_SAME_BASIN * radius) ** 2):
            break
        reach = max(2 * math.sqrt(length), reach if share == 1 else 0.25 * reach)
    return value, False


@kernel
def _evaluate(loss: Loss, p: float | None, terms: Floats, point: Floats) -> float:
    """The loss at `point`. Each pair's d², w f′ and w f″ are left in `terms`."""
    stride = terms.shape[1]
    value = zero = filled(0.0, terms)
    step = width(zero)
    for j in range(0, stride, 2 * step):
        left = load(terms, _FLOOR * stride + j, zero)
        right = load(terms, _FLOOR * stride + j + step, zero)
        for axis in range(len(point)):
            at = (_AXES + axis) * stride + j
            left += axis_term(point[axis] - load(terms, at, zero), p)
            right += axis_term(point[axis] - load(terms, at + step, zero), p)
        store(terms, _SQUARE * stride + j, squared_distance(left, p))
        store(terms, _SQUARE * stride + j + step, squared_distance(right, p))
    for j in range(0, stride, step):
        d2 = load(terms, _SQUARE * stride + j, zero)
        target = load(terms, _TARGET * stride + j, zero)
        weight = load(terms, _WEIGHT * stride + j, zero)
        cost, slope = pair(loss, d2, target)
        bend = (pair(loss, d2 * (1 + _NUDGE), target)[1] - slope) / (d2 * _NUDGE)
        # An ignored pair's terms may have overflowed.
        value += if_less(0.0, weight, weight * cost, 0.0)
        store(terms, _SLOPE * stride + j, if_less(0.0, weight, weight * slope, 0.0))
        store(terms, _BEND * stride + j, if_less(0.0, weight, weight * bend, 0.0))
    return total(value)


@kernel
def _differentiate(
    p: float | None, terms: Floats, point: Floats, gradient: Floats, hessian: Floats
) -> None:
    """Half the gradient and half the Hessian's lower triangle, at the point last evaluated."""
    axes, stride = len(point), terms.shape[1]
    zero = filled(0.0, terms)
    step, directions = width(zero), (_AXES + axes) * stride
    for a in range(axes):
        y, along, isotropic = filled(point[a], terms), zero, zero
        for j in range(0, stride, step):
            difference = y - load(terms, (_AXES + a) * stride + j, zero)
            d2 = load(terms, _SQUARE * stride + j, zero)
            slope = load(terms, _SLOPE * stride + j, zero)
            u = direction(difference, d2, p)
            store(terms, directions + a * stride + j, u)
            along = add_product(along, slope, u)
            if p is not None:  # ∂u/∂y = (p − 1) diag(u / Δ) + (2 − p) u uᵀ / d².
                if a == 0:
                    bend = load(terms, _BEND * stride + j, zero) + slope * (1 - p / 2) / d2
                    store(terms, _BEND * stride + j, bend)
                slope *= (p - 1) * u * difference / (difference * difference + TINY)
            isotropic += slope
        gradient[a] = total(along)
        for b in range(0, a + 1, 2):  # Two at a time, so that one sum need not wait for the other.
            c, first, second = min(b + 1, a), zero, zero
            for j in range(0, stride, step):
                bent = load(terms, _BEND * stride + j, zero)
                bent *= load(terms, directions + a * stride + j, zero)
                first = add_product(first, bent, load(terms, directions + b * stride + j, zero))
                second = add_product(second, bent, load(terms, directions + c * stride + j, zero))
            hessian[a, b], hessian[a, c] = 2 * total(first), 2 * total(second)
        hessian[a, a] += total(isotropic)


@kernel
def _newton_step(
    gradient: Floats, hessian: Floats, reach: float, factor: Floats, step: Floats
) -> bool:
    """Solve (H + μ I) step = −gradient, for a μ at which it leads downhill and not past `reach`.

    Returns whether μ is 0, so that the step is Newton's own.
    """
    damping, enough = 0.0, math.sqrt(inner(gradient, gradient)) / reach  # Enough if H were 0.
    for _ in range(50):
        if _solve(hessian, damping, gradient, factor, step) and inner(step, step) <= reach**2:
            return damping == 0
        damping = max(4 * damping, 0.5 * enough)
    for a in range(len(step)):
        step[a] = -gradient[a] / enough
    return False


@kernel
def _solve(matrix: Floats, added: float, right: Floats, factor: Floats, x: Floats) -> bool:
    """Solve (matrix + added I) x = −right by Cholesky, unless it is not positive definite."""
    n = len(x)
    for a in range(n):
        for b in range(a + 1):
            rest = matrix[a, b] + (added if a == b else 0.0)
            for c in range(b):
                rest -= factor[a, c] * factor[b, c]
            if a == b and not rest > 0:
                return False
            factor[a, b] = 1 / math.sqrt(rest) if a == b else rest * factor[b, b]
        rest = -right[a]
        for c in range(a):
            rest -= factor[a, c] * x[c]
        x[a] = rest * factor[a, a]
    for a in range(n - 1, -1, -1):
        for c in range(a + 1, n):
            x[a] -= factor[c, a] * x[c]
        x[a] *= factor[a, a]
    return True
