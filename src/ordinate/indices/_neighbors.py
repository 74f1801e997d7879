"""Nearest neighbours in a map, ties included.

A search moves outwards from a point along the widest axis, until that axis alone puts the rest
out of reach. In two dimensions it visits about √n points.
"""

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel
from ordinate.indices._configuration import Configuration

_STRIDE = 16  # Points taken from one side at a time.


def sweep_order(configuration: Configuration) -> tuple[Floats, Floats, Ints]:
    """The points sorted along the widest axis, their values on it, and their rows."""
    axis = int(configuration.ranges.argmax())
    rows = configuration.orders[axis]
    return configuration.points[rows], configuration.columns[axis, rows], rows


@register_jitable(error_model="numpy")
def replace_largest(heaps: Floats, row: int, size: int, value: float) -> None:
    """Put `value` in the place of the root of the max-heap `heaps[row, :size]`."""
    parent, child = 0, 1
    while child < size:
        if child + 1 < size and heaps[row, child + 1] > heaps[row, child]:
            child += 1
        if heaps[row, child] <= value:
            break
        heaps[row, parent] = heaps[row, child]
        parent, child = child, 2 * child + 1
    heaps[row, parent] = value


@register_jitable(error_model="numpy")
def search(
    points: Floats, keys: Floats, center: int, count: int, penalty: Floats, work: Floats
) -> tuple[float, int, int]:
    """The distance from a sorted point to its `count`-th nearest, itself included.

    Also returns the start and stop of a run that holds every point within that distance, and
    leaves the run's distances in `work[1]`. `work` is 2 × n. `penalty` is 0 for each point, or
    infinite for one that does not count.
    """
    n = len(points)
    for slot in range(count):
        work[0, slot] = np.inf
    radius, start, stop = np.inf, center, center
    while True:
        left = start > 0 and keys[center] - keys[start - 1] <= radius
        right = stop < n and keys[stop] - keys[center] <= radius
        if right and (not left or stop - center <= center - start):
            first, last = stop, min(stop + _STRIDE, n)
            stop = last
        elif left:
            first, last = max(start - _STRIDE, 0), start
            start = first
        else:
            return radius, start, stop
        for step in range(last - first):
            other = np.uint64(first + step)
            square = penalty[other]
            for axis in range(points.shape[1]):
                square += (points[other, axis] - points[center, axis]) ** 2
            work[1, other] = np.sqrt(square)
        for step in range(last - first):
            distance = work[1, np.uint64(first + step)]
            if distance < radius:
                replace_largest(work, 0, count, distance)
                radius = work[0, 0]


def neighbor_distances(configuration: Configuration, count: int) -> Floats:
    """For each row, the distance to its `count`-th nearest point, itself included."""
    points, keys, rows = configuration.shared(sweep_order)
    n = configuration.n
    distances = np.empty(n)
    _fill_radii(points, keys, rows, count, np.zeros(n), np.empty((2, n)), distances)
    return distances


@kernel
def _fill_radii(
    points: Floats, keys: Floats, rows: Ints, count: int, zeros: Floats, work: Floats, radii: Floats
) -> None:
    for center in range(len(points)):
        radii[rows[center]] = search(points, keys, center, count, zeros, work)[0]
