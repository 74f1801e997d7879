"""A loss summed over all pairs, with its gradient, in one pass."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.threads import thread_count, thread_map
from ordinate._core.triangle import row_blocks
from ordinate._kernels.arrays import aligned_zeros, padded
from ordinate._kernels.elementary import if_less
from ordinate._kernels.geometry import axis_term, direction, squared_distance
from ordinate._kernels.lanes import (
    add_product,
    filled,
    load,
    load_part,
    part,
    prefetch,
    store,
    total,
    width,
)
from ordinate._losses import Loss, pair

# Stands in for a squared distance of 0, so that coincident objects exert no force rather than NaN.
_LEAST_SQUARE = {np.dtype(np.float32): 1e-24, np.dtype(np.float64): 1e-100}


class Summand(NamedTuple):
    """What each pair adds to a sum: w loss(d, t), with `smoothing` added to d².

    `p` is Minkowski's exponent, or None for 2. The arithmetic has the precision `dtype`, whatever
    that of the arrays. They are not copied, so a sum sees later changes to `targets`.
    """

    loss: Loss
    targets: Floats
    weights: Floats | None = None
    p: float | None = None
    dtype: type = np.float64
    smoothing: float = 0.0

    @property
    def least(self) -> float:
        return max(float(self.smoothing), _LEAST_SQUARE[np.dtype(self.dtype)])


class PairSum:
    """The sum over all pairs and its gradient, as a function of coordinates of shape (axes, n).

    Rows are cut into blocks that depend on n alone and are added in a fixed order, so the result
    does not depend on `n_jobs`.
    """

    def __init__(self, summand: Summand, shape: tuple[int, ...], n_jobs: int | None = 1) -> None:
        loss, targets, weights, p, dtype, _ = summand
        self._axes, self._n = shape
        self._blocks = row_blocks(self._n)
        count = len(self._blocks) - 1
        # The kernel keeps two axes in registers, so a line gets a second axis of zeros.
        shape = (max(self._axes, 2), padded(self._n))
        self._points = aligned_zeros(shape, dtype)
        self._gradients = aligned_zeros((count, *shape), dtype)
        self._values = np.zeros(count)
        # Each number of axes that gets unrolled loops is compiled anew. Small maps would not gain.
        unrolled = (0,) * shape[0] if shape[0] <= (3 if self._n >= 400 else 2) else ()
        self._terms = (loss, p, unrolled, targets, weights, summand.least)
        threads = min(thread_count(n_jobs), count)
        bounds = [count * thread // threads for thread in range(threads + 1)]
        self._shares = [
            (self._blocks[first : stop + 1], self._values[first:stop], self._gradients[first:stop])
            for first, stop in pairwise(bounds)
        ]
        self._own_points = self._points[: self._axes, : self._n]
        self._own_gradients = self._gradients[:, : self._axes, : self._n]

    def __call__(self, points: Floats) -> tuple[float, Floats]:
        self._own_points[...] = points
        if len(self._values) == 1:  # Sharing out and adding up would take longer than the pass.
            self._add_share(self._shares[0])
            value, gradient = self._values.item(), self._own_gradients[0]
        else:
            thread_map(self._add_share, self._shares, len(self._shares))
            value, gradient = float(self._values.sum()), self._own_gradients.sum(axis=0)
        gradient = gradient.astype(np.float64)
        gradient += gradient
        return value, gradient

    def _add_share(self, share: tuple[Ints, Floats, Floats]) -> None:
        _add_blocks(*self._terms, self._points, self._n, *share)


@register_jitable
def weighted(cost: Any, slope: Any, weight: Any) -> tuple[Any, Any]:
    """A pair of weight 0 gets the slope 0 even if its own overflowed, where 0 × ∞ would be NaN."""
    return weight * cost, if_less(0.0, weight, weight * slope, 0.0)


@kernel
def _add_blocks(
    loss: Loss,
    p: float | None,
    unrolled: tuple[int, ...],
    targets: Floats,
    weights: Floats | None,
    least: float,
    points: Floats,
    n: int,
    rows: Ints,
    values: Floats,
    gradients: Floats,
) -> None:
    # A tuple's length is part of its type, so two and three axes each get loops of fixed length.
    axes = len(unrolled) if len(unrolled) else points.shape[0]
    stride = points.shape[1]
    zero = filled(0.0, points)
    step = width(zero)
    higher: Any = np.empty(axes * step, points.dtype)  # Object i's sums on axes past the second.
    for block in range(len(values)):
        gradient = gradients[block]
        for at in range(0, axes * stride, step):
            store(gradient, at, zero)
        values[block] = 0.0
        for i in range(rows[block], rows[block + 1]):
            row = i * n - i * (i + 1) // 2 - i - 1  # Pair (i, j) is at row + j.
            x, y = filled(points[0, i], points), filled(points[1, i], points)
            value, sum_x, sum_y = zero, zero, zero
            for axis in range(2, axes):
                store(higher, axis * step, zero)

            for j in range((i + 1) // step * step, n, step):
                dx, dy = x - load(points, j, zero), y - load(points, stride + j, zero)
                terms = least + axis_term(dx, p) + axis_term(dy, p)
                for axis in range(2, axes):
                    terms += axis_term(points[axis, i] - load(points, axis * stride + j, zero), p)
                d2 = squared_distance(terms, p)

                if i < j <= n - step:
                    prefetch(targets, row + j)
                    cost, slope = pair(loss, d2, load(targets, row + j, zero))
                    if weights is not None:
                        prefetch(weights, row + j)
                        cost, slope = weighted(cost, slope, load(weights, row + j, zero))
                else:  # The vector overhangs an end of the row.
                    first, stop = i + 1 - j, n - j
                    cost, slope = pair(loss, d2, load_part(targets, row + j, first, stop, zero))
                    cost, slope = part(cost, first, stop, zero), part(slope, first, stop, zero)
                    if weights is not None:
                        weight = load_part(weights, row + j, first, stop, zero)
                        cost, slope = weighted(cost, slope, weight)

                value += cost
                dx, dy = direction(dx, d2, p), direction(dy, d2, p)
                sum_x = add_product(sum_x, slope, dx)
                sum_y = add_product(sum_y, slope, dy)
                store(gradient, j, load(gradient, j, zero) - slope * dx)
                store(gradient, stride + j, load(gradient, stride + j, zero) - slope * dy)
                for axis in range(2, axes):
                    at = axis * stride + j
                    force = slope * direction(points[axis, i] - load(points, at, zero), d2, p)
                    store(higher, axis * step, load(higher, axis * step, zero) + force)
                    store(gradient, at, load(gradient, at, zero) - force)

            values[block] += total(value)
            gradient[0, i] += total(sum_x)
            gradient[1, i] += total(sum_y)
            for axis in range(2, axes):
                gradient[axis, i] += total(load(higher, axis * step, zero))
