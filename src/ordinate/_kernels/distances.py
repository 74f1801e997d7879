"""Distances between the points of a map, whose coordinates have the shape (axes, n)."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.jit import fast_kernel, kernel
from ordinate._core.triangle import row_start


def map_distances(points: Floats, p: float | None = None, rows: slice = slice(None)) -> Floats:
    """The condensed distances of some rows. `p` is Minkowski's exponent, or None for 2."""
    n = points.shape[1]
    first, stop, _ = rows.indices(n)
    distances = np.empty(row_start(stop, n) - row_start(first, n))
    fill_rows(np.ascontiguousarray(points, np.float64), p, first, stop, distances)
    return distances


@fast_kernel
def add_to_totals(block: Floats, row: int, totals: Floats) -> int:
    """Add whole rows of condensed values to both ends of their pairs. Returns the next row."""
    n, at = len(totals), 0
    while at < len(block):
        values, others = block[at : at + n - row - 1], totals[row + 1 :]
        total = 0.0
        for j in range(len(values)):
            total += values[j]
            others[j] += values[j]
        totals[row] += total
        at += len(values)
        row += 1
    return row


@kernel
def fill_rows(points: Floats, p: float | None, first: int, stop: int, distances: Floats) -> None:
    """Write the condensed distances of the rows from `first` to `stop`."""
    n, at = points.shape[1], 0
    for i in range(first, stop):
        sums = distances[at : at + n - i - 1]
        at += len(sums)
        for j in range(len(sums)):
            sums[j] = 0.0
        for axis in range(len(points)):
            x, others = points[axis, i], points[axis, i + 1 :]
            for j in range(len(sums)):
                difference = x - others[j]
                sums[j] += difference * difference if p is None else abs(difference) ** p
        for j in range(len(sums)):
            sums[j] = np.sqrt(sums[j]) if p is None else sums[j] ** (1 / p)
