"""The crowding of a plane map, log Σ 1 / (d² + σ²) over all pairs, in time linear in the objects.

The ranks of far pairs weigh too little to part objects that land together by accident. Crowding
needs no dissimilarity, so its pairs can be drawn afresh at each step. The objects are put in order
along Morton's space-filling curve. Each is then paired with those that follow it closely, and with
one from each of ever wider ranges further on, which stands for them.
"""

import math

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._kernels.arrays import aligned_zeros, padded
from ordinate._kernels.lanes import PADDING, add_product, filled, load, store, total

_RANGES = 32
_RUN = 1024  # Objects that stay in the cache while they meet all their partners.
_NOWHERE = 1e7
_BITS = 12  # Of each coordinate on the curve. Its cells are then much finer than σ.


class Crowding:
    """Estimates for a map of n objects, whose float32 coordinates have the shape (n, 2)."""

    def __init__(self, n: int) -> None:
        self._rng, self._keys = np.random.default_rng(0), np.empty(n, np.int64)
        self._edges = np.unique(np.geomspace(1, n, _RANGES).round().astype(np.int64))
        self._masses = np.diff(self._edges).astype(np.float32)
        # Vectors that reach past the last object find others that are far from everything.
        self._work = aligned_zeros((6, padded(n) + PADDING), np.float32)
        self._work[0, n:] = _NOWHERE * (1 + np.arange(self._work.shape[1] - n))

    def line_up(self, points: Floats) -> None:
        """Near objects on two sides of a seam of the curve seldom meet, so each call moves it."""
        reach = 3.0 * max(points.max(), -points.min())
        turn, right, up = self._rng.random(3)
        _along_curve(points, reach, turn, right, up, self._keys)
        spare, counts = np.empty_like(self._keys), np.zeros((2, 2**_BITS + 1), np.int64)
        _sort_by_digit(self._keys, 32, counts[0], spare)
        _sort_by_digit(spare, 32 + _BITS, counts[1], self._keys)

    def add(self, weight: float, width: float, points: Floats, out: Floats) -> float:
        """`weight` times the crowding, where σ is `width`. `out` gains its gradient."""
        within = self._rng.random(len(self._masses)) * self._masses
        offsets = self._edges[:-1] + within.astype(np.int64)
        summed = _push(points, self._keys, offsets, self._masses, width**2, self._work, weight, out)
        return weight * math.log(summed)


@kernel
def _along_curve(
    points: Floats, reach: float, turn: float, right: float, up: float, keys: Ints
) -> None:
    """Each object's place on a curve that is turned and moved, with its number in the low bits."""
    scale = 2 ** (_BITS - 1) / reach
    cos, sin = scale * math.cos(2 * math.pi * turn), scale * math.sin(2 * math.pi * turn)
    for i in range(len(keys)):
        x = int(cos * points[i, 0] + sin * points[i, 1] + 2 ** (_BITS - 2) * (1 + 2 * right))
        y = int(cos * points[i, 1] - sin * points[i, 0] + 2 ** (_BITS - 2) * (1 + 2 * up))
        keys[i] = (_spaced(x) | _spaced(y) << 1) << 32 | i


@kernel
def _sort_by_digit(keys: Ints, shift: int, counts: Ints, out: Ints) -> None:
    """One pass of a radix sort, which takes a fraction of the time of NumPy's sort."""
    for key in keys:
        counts[1 + (key >> shift & 2**_BITS - 1)] += 1
    for digit in range(1, len(counts)):
        counts[digit] += counts[digit - 1]
    for key in keys:
        digit = key >> shift & 2**_BITS - 1
        out[np.uint64(counts[digit])] = key
        counts[digit] += 1


@register_jitable
def _spaced(number: int) -> int:
    """Sixteen bits with a 0 between each two."""
    number = (number | number << 8) & 0x00FF00FF
    number = (number | number << 4) & 0x0F0F0F0F
    number = (number | number << 2) & 0x33333333
    return (number | number << 1) & 0x55555555


@kernel
def _push(
    points: Floats,
    order: Ints,
    offsets: Ints,
    masses: Floats,
    floor: float,
    work: Floats,
    weight: float,
    out: Floats,
) -> float:
    """Σ mass / (d² + floor) over the pairs at these offsets. `out` gains weight × ∇ log of it."""
    x, y, n, summed, zero = work[0], work[1], len(order), 0.0, filled(0.0, work)
    # The first and the second of a pair have sums of their own, so that no two vectors overlap.
    first_x, first_y, second_x, second_y = work[2], work[3], work[4], work[5]
    for k in range(n):
        row = np.uint32(order[k])
        x[k], y[k] = points[row, 0], points[row, 1]
    for start in range(0, n, _RUN):
        for k in range(len(offsets)):
            mass, nearness = filled(masses[k], zero), zero
            for i in range(start, min(start + _RUN, n - offsets[k]), PADDING):
                j = i + offsets[k]
                dx, dy = load(x, i, zero) - load(x, j, zero), load(y, i, zero) - load(y, j, zero)
                near = 1.0 / add_product(add_product(floor, dx, dx), dy, dy)
                nearness += near
                push = mass * near * near
                store(first_x, i, add_product(load(first_x, i, zero), push, dx))
                store(first_y, i, add_product(load(first_y, i, zero), push, dy))
                store(second_x, j, add_product(load(second_x, j, zero), push, dx))
                store(second_y, j, add_product(load(second_y, j, zero), push, dy))
            summed += masses[k] * total(nearness)
    factor = np.float32(2 * weight / summed)
    for k in range(n):
        row = np.uint32(order[k])
        out[row, 0] += factor * (second_x[k] - first_x[k])
        out[row, 1] += factor * (second_y[k] - first_y[k])
        first_x[k] = first_y[k] = second_x[k] = second_y[k] = 0
    return summed
