"""The crowding of a plane map, log Σ 1 / (d² + σ²) over all pairs, in time linear in the objects.

In a large map, the ranks of far pairs weigh too little to part objects that land together by
accident. Crowding needs no dissimilarity, so its pairs can be drawn afresh at each step. The
objects are put in order along Morton's space-filling curve. Each is then paired with those that
follow it closely, and with one from each of ever wider ranges further on, which stands for them.
"""

import math

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import fast_kernel, kernel
from ordinate._solver.descent import Objective

_RANGES = 80
_RUN = 2048  # Objects that stay in the cache while they meet all their partners.


def with_crowding(
    objective: Objective, weight: float, width: float, rng: np.random.Generator
) -> Objective:
    """Add `weight` times an estimate of the crowding, where σ is `width`."""

    def both(points: Floats) -> tuple[float, Floats]:
        (loss, gradient), (value, push) = objective(points), crowding(points, width, rng)
        return loss + weight * value, gradient + weight * push

    return both


def crowding(points: Floats, width: float, rng: np.random.Generator) -> tuple[float, Floats]:
    """An estimate of it and of its gradient, for coordinates of shape (2, n)."""
    n = points.shape[1]
    # Near objects on two sides of a seam of the curve seldom meet, so the seams keep moving.
    keys = _along_curve(points, 3 * np.abs(points).max(), *rng.random(3))
    keys.sort()
    order = keys & 0x7FFFFFFF
    edges = np.unique(np.geomspace(1, n, _RANGES).round().astype(np.int64))
    offsets, masses = rng.integers(edges[:-1], edges[1:]), np.diff(edges).astype(np.float32)
    ordered, pushes = points.take(order, axis=1).astype(np.float32), np.zeros((2, n), np.float32)
    total = _push(ordered, offsets, masses, np.float32(width**2), pushes)
    gradient = np.empty((2, n))
    for axis, push in zip(gradient, pushes, strict=True):
        axis[order] = push * (2 / total)
    return math.log(total), gradient


@kernel
def _along_curve(points: Floats, reach: float, turn: float, right: float, up: float) -> Ints:
    """Each object's place on a curve that is turned and moved, with its number in the low bits."""
    keys, scale = np.empty(points.shape[1], np.int64), 2**15 / reach
    cos, sin = scale * math.cos(2 * math.pi * turn), scale * math.sin(2 * math.pi * turn)
    for i in range(len(keys)):
        x = int(cos * points[0, i] + sin * points[1, i] + 2**14 * (1 + 2 * right))
        y = int(cos * points[1, i] - sin * points[0, i] + 2**14 * (1 + 2 * up))
        keys[i] = (_spaced(x) | _spaced(y) << 1) << 31 | i
    return keys


@kernel
def _spaced(number: int) -> int:
    """Sixteen bits with a 0 between each two."""
    number = (number | number << 8) & 0x00FF00FF
    number = (number | number << 4) & 0x0F0F0F0F
    number = (number | number << 2) & 0x33333333
    return (number | number << 1) & 0x55555555


@fast_kernel
def _push(points: Floats, offsets: Ints, masses: Floats, floor: np.float32, out: Floats) -> float:
    """Σ mass / (d² + floor) over the pairs at these offsets. `out` gains half its gradient."""
    n, total, one = points.shape[1], 0.0, np.float32(1)
    across, down = np.empty(_RUN, np.float32), np.empty(_RUN, np.float32)
    for first in range(0, n, _RUN):
        x, y = points[0, first:], points[1, first:]
        by_x, by_y = out[0, first:], out[1, first:]
        for k in range(len(offsets)):
            at, mass, nearness = offsets[k], masses[k], np.float32(0)
            size, u, v = min(_RUN, len(x) - at), x[at:], y[at:]
            for i in range(size):
                dx, dy = x[i] - u[i], y[i] - v[i]
                near = one / (floor + dx * dx + dy * dy)
                nearness += near
                across[i], down[i] = mass * near * near * dx, mass * near * near * dy
            total += mass * nearness
            for forces, sums in (across, by_x), (down, by_y):
                others = sums[at:]
                for i in range(size):
                    sums[i] -= forces[i]
                for i in range(size):
                    others[i] += forces[i]
    return total
