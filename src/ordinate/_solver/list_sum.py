"""A loss summed over a list of pairs, with its gradient, in one pass."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate._core.threads import thread_count, thread_map
from ordinate._kernels.arrays import aligned_zeros
from ordinate._kernels.gathering import gather, scatter_subtract
from ordinate._kernels.geometry import axis_term, direction, squared_distance
from ordinate._kernels.lanes import (
    PADDING,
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
from ordinate._solver.pair_sum import Summand, weighted

_PAIRS_PER_BLOCK = 100_000  # Less work than this does not repay waking a thread.
_PAIRS_PER_CELL = 8  # Each block has a gradient of its own to clear and to add up.
_MOST_BLOCKS = 16
_BATCH = 32
_AHEAD = 2048


class ListSum:
    """Σ w f(d, t) over listed pairs, as a function of coordinates of shape (axes, n).

    Object i is paired with `partners[starts[i]:starts[i + 1]]`, and `targets` and `weights` have an
    entry for each of those. Rows are cut into blocks that depend on the list alone and are added
    in a fixed order, so the result does not depend on `n_jobs`.
    """

    def __init__(
        self, summand: Summand, starts: Ints, partners: Ints, axes: int, n_jobs: int | None
    ) -> None:
        loss, targets, weights, p, dtype, _ = summand
        n, size = len(starts) - 1, len(partners)
        wanted = min(size // _PAIRS_PER_BLOCK, size // (_PAIRS_PER_CELL * n), _MOST_BLOCKS)
        count = 1 << (max(wanted, 1).bit_length() - 1)
        self._blocks = np.searchsorted(starts, np.arange(count + 1) * size // count)
        if size < PADDING:  # The kernel reads whole vectors of them.
            partners = np.pad(partners, (0, PADDING - size))
        self._points = aligned_zeros((n, axes + axes % 2), dtype)
        self._gradients = aligned_zeros((count, *self._points.shape), dtype)
        self._values = np.zeros(count)
        unrolled = (0,) * self._points.shape[1] if axes <= 4 else ()
        self._terms = (loss, p, unrolled, starts, partners, targets, weights, summand.least)
        threads = min(thread_count(n_jobs), count)
        self._shares = [(count * t // threads, count * (t + 1) // threads) for t in range(threads)]

    def __call__(self, points: Floats) -> tuple[float, Floats]:
        _to_rows(np.ascontiguousarray(points, np.float64), self._points)
        thread_map(self._add_share, self._shares, len(self._shares))
        gradient = np.empty(points.shape)
        _add_up(self._gradients, gradient)
        return float(self._values.sum()), gradient

    def _add_share(self, share: tuple[int, int]) -> None:
        first, stop = share
        sums = (self._values[first:stop], self._gradients[first:stop])
        _add_blocks(*self._terms, self._points, self._blocks[first : stop + 1], *sums)


@kernel
def _to_rows(points: Floats, rows: Floats) -> None:
    for axis in range(len(points)):
        for i in range(len(rows)):
            rows[i, axis] = points[axis, i]


@kernel
def _add_up(blocks: Floats, gradient: Floats) -> None:
    sums = blocks[0].reshape(-1)
    for block in range(1, len(blocks)):
        cells = blocks[block].reshape(-1)
        for at in range(len(sums)):
            sums[at] += cells[at]
    for axis in range(len(gradient)):
        for i in range(gradient.shape[1]):
            gradient[axis, i] = 2 * blocks[0, i, axis]


@kernel
def _add_blocks(
    loss: Loss,
    p: float | None,
    unrolled: tuple[int, ...],
    starts: Ints,
    partners: Ints,
    targets: Floats,
    weights: Floats | None,
    least: float,
    points: Floats,
    rows: Ints,
    values: Floats,
    gradients: Floats,
) -> None:
    """Work through batches of vectors in three short loops: gather, reckon and scatter.

    One long loop would wait on each cache miss and each logarithm in turn.
    """
    # A tuple's length is part of its type, so up to four axes get loops of fixed length.
    axes = len(unrolled) if len(unrolled) else points.shape[1]
    zero = filled(0.0, points)
    step = width(zero)
    vectors = np.empty((_BATCH, 4), np.int64)  # The object, the first pair, the lanes that count.
    memory: Any = np.empty((_BATCH * axes + 1) * step, points.dtype)
    gaps = memory[-memory.ctypes.data % 64 // memory.itemsize :]
    for block in range(len(values)):
        gradient = gradients[block]
        cells = gradient.reshape(-1)
        for at in range(len(cells)):
            cells[at] = 0.0
        values[block] = 0.0
        i, offset = rows[block], 0
        while i < rows[block + 1]:
            count = 0
            while count < _BATCH and i < rows[block + 1]:
                at, stop = starts[i] + offset, starts[i + 1]
                if at < stop:
                    # Lanes past the row's end read other pairs, which get no weight.
                    first = min(at, len(partners) - step)
                    vectors[count, 0], vectors[count, 1] = i, first
                    vectors[count, 2], vectors[count, 3] = at - first, stop - first
                    prefetch(partners, at + _AHEAD)
                    prefetch(targets, at + _AHEAD)
                    if weights is not None:
                        prefetch(weights, at + _AHEAD)
                    count += 1
                offset += step
                if starts[i] + offset >= stop:
                    i, offset = i + 1, 0

            for k in range(count):
                own, at = np.uint64(vectors[k, 0]), vectors[k, 1]
                for axis in range(0, axes, 2):
                    u, v = gather(points, axes, axis, partners, at)
                    store(gaps, (k * axes + axis) * step, points[own, axis] - u)
                    store(gaps, (k * axes + axis + 1) * step, points[own, axis + 1] - v)

            value = zero
            for k in range(count):
                at, first, stop = vectors[k, 1], vectors[k, 2], vectors[k, 3]
                terms = filled(least, zero)
                for axis in range(axes):
                    terms += axis_term(load(gaps, (k * axes + axis) * step, zero), p)
                d2 = squared_distance(terms, p)
                cost, slope = pair(loss, d2, load_part(targets, at, first, stop, zero))
                cost, slope = part(cost, first, stop, zero), part(slope, first, stop, zero)
                if weights is not None:
                    weight = load_part(weights, at, first, stop, zero)
                    cost, slope = weighted(cost, slope, weight)
                value += cost
                for axis in range(axes):
                    cell = (k * axes + axis) * step
                    store(gaps, cell, slope * direction(load(gaps, cell, zero), d2, p))
            values[block] += total(value)

            for k in range(count):
                own, at = np.uint64(vectors[k, 0]), vectors[k, 1]
                for axis in range(0, axes, 2):
                    u = load(gaps, (k * axes + axis) * step, zero)
                    v = load(gaps, (k * axes + axis + 1) * step, zero)
                    scatter_subtract(gradient, axes, axis, partners, at, u, v)
                    gradient[own, axis] += total(u)
                    gradient[own, axis + 1] += total(v)


@kernel
def fill_listed_distances(
    rows: Floats, p: float | None, first: int, starts: Ints, partners: Ints, distances: Floats
) -> None:
    """The distances of the pairs that objects list, from object `first` on. `rows` is n × axes."""
    for i in range(len(starts) - 1):
        for at in range(starts[i], starts[i + 1]):
            j, terms = np.uint32(partners[np.uint64(at)]), 0.0
            for axis in range(rows.shape[1]):
                gap = rows[first + i, axis] - rows[j, axis]
                terms += gap * gap if p is None else abs(gap) ** p
            distances[np.uint64(at - starts[0])] = np.sqrt(terms) if p is None else terms ** (1 / p)


@kernel
def add_to_both_ends(
    values: Floats, first: int, starts: Ints, partners: Ints, totals: Floats
) -> None:
    """Add the values of a run of pairs, which begins at position `first`, to their objects."""
    i = np.searchsorted(starts, first, side="right") - 1
    for at in range(len(values)):
        while starts[i + 1] <= first + at:
            i += 1
        totals[i] += values[at]
        totals[partners[first + at]] += values[at]
