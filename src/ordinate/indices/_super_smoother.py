"""The super smoother: running lines whose span is chosen at each point by cross-validation.

Friedman (1984), A variable span smoother. ACE smooths many responses against the same x, so all
that depends on x alone is prepared once.
"""

from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel

_SPANS = (0.05, 0.2, 0.5)


class Smoother(NamedTuple):
    """A sorted column and, for each span and point, the line as a rule on its window's sums.

    The fitted value is `intercepts · Σy + slopes · Σxy`.
    """

    order: Ints
    x: Floats
    halves: Ints  # A window reaches this far to each side, but shifts at the ends to keep its size.
    intercepts: Floats
    slopes: Floats
    inflations: Floats  # 1 / (1 − leverage), or 0 where the point alone decides the line.
    ties: Ints  # The first and last point of each run of equal x.


def prepare(column: Floats, order: Ints) -> Smoother:
    """Prepare to smooth against a column that is not constant, given the order that sorts it."""
    x, n = column[order], len(order)
    low, high = max(n // 4, 1) - 1, max(3 * (n // 4), 1) - 1
    while x[high] == x[low]:
        low, high = max(low - 1, 0), min(high + 1, n - 1)
    x = (x - x[n // 2]) / (x[high] - x[low])

    halves = np.array([max(2, int(span * n / 2 + 0.5)) for span in _SPANS])
    is_tied = np.zeros(n + 1, bool)
    is_tied[1:-1] = x[1:] == x[:-1]
    ties = np.flatnonzero(is_tied[1:] != is_tied[:-1]).reshape(-1, 2)
    smoother = Smoother(
        order, x, halves, np.empty((3, n)), np.empty((3, n)), np.empty((3, n)), ties
    )
    _fill(smoother)
    return smoother


@kernel
def _accumulate(x: Floats, y: Floats, sums: Floats) -> None:
    """Running sums of y and xy, taken from the middle outwards.

    The difference of two gives a window's sum, and a far outlier spoils no window but its own.
    """
    n = len(x)
    middle = n // 2
    up_y = up_xy = down_y = down_xy = sums[0, middle] = sums[1, middle] = 0.0
    for step in range(n - middle):
        j = middle + step
        up_y, up_xy = up_y + y[j], up_xy + x[j] * y[j]
        sums[0, j + 1], sums[1, j + 1] = up_y, up_xy
        j = middle - 1 - step
        if j >= 0:
            down_y, down_xy = down_y - y[j], down_xy - x[j] * y[j]
            sums[0, j], sums[1, j] = down_y, down_xy


@kernel
def _fill(smoother: Smoother) -> None:
    x, n = smoother.x, len(smoother.x)
    sums = np.empty((2, n + 1))
    _accumulate(x, x, sums)
    for span in range(3):
        half = smoother.halves[span]
        size = min(n, 2 * half + 1)
        for j in range(n):
            start = max(0, min(j - half, n - size))
            mean = (sums[0, start + size] - sums[0, start]) / size
            spread = sums[1, start + size] - sums[1, start] - size * mean**2
            # x is in units of its interquartile range, and the second term is rounding error.
            slope = (x[j] - mean) / spread if spread > max(1e-6, 1e-13 * size * mean**2) else 0.0
            smoother.intercepts[span, j], smoother.slopes[span, j] = 1 / size - slope * mean, slope
            slack = 1 - 1 / size - slope * (x[j] - mean)
            smoother.inflations[span, j] = 1 / slack if slack > 1e-10 else 0.0


@kernel
def _lines(intercepts: Floats, slopes: Floats, half: int, sums: Floats, fitted: Floats) -> None:
    """Evaluate the running lines: in the first window, the centred ones, and the last."""
    n, size = len(fitted), min(len(fitted), 2 * half + 1)
    for j in range(half):
        y, xy = sums[0, size] - sums[0, 0], sums[1, size] - sums[1, 0]
        fitted[j] = intercepts[j] * y + slopes[j] * xy
    for start in range(n - size):
        # Unsigned indices need no test for wrapping around, which lets the loop vectorise.
        center, stop = np.uint64(start + half), np.uint64(start + size)
        y, xy = sums[0, stop] - sums[0, start], sums[1, stop] - sums[1, start]
        fitted[center] = intercepts[center] * y + slopes[center] * xy
    y, xy = sums[0, n] - sums[0, n - size], sums[1, n] - sums[1, n - size]
    for j in range(max(0, n - size + half), n):
        fitted[j] = intercepts[j] * y + slopes[j] * xy


@kernel
def _average_ties(ties: Ints, fitted: Floats) -> None:
    for run in range(len(ties)):
        start, stop = ties[run, 0], ties[run, 1] + 1
        total = 0.0
        for j in range(start, stop):
            total += fitted[j]
        for j in range(start, stop):
            fitted[j] = total / (stop - start)


@kernel
def _running_lines(smoother: Smoother, span: int, sums: Floats, y: Floats) -> None:
    """Smooth y in place."""
    _accumulate(smoother.x, y, sums)
    _lines(smoother.intercepts[span], smoother.slopes[span], smoother.halves[span], sums, y)
    _average_ties(smoother.ties, y)


@kernel
def centered_smooth(smoother: Smoother, values: Floats) -> Floats:
    """The smooth of `values` with bass enhancement 5, less its mean. Both are in row order."""
    n = len(values)
    short, medium, long = _SPANS
    y, fits, errors, result = np.empty(n), np.empty((3, n)), np.empty((3, n)), np.empty(n)
    y_sums, sums = np.empty((2, n + 1)), np.empty((2, n + 1))
    for j in range(n):
        y[j] = values[smoother.order[j]]

    _accumulate(smoother.x, y, y_sums)
    for span in range(3):
        fit, error, inflation = fits[span], errors[span], smoother.inflations[span]
        _lines(smoother.intercepts[span], smoother.slopes[span], smoother.halves[span], y_sums, fit)
        for j in range(n):
            error[j] = abs(y[j] - fit[j]) * inflation[j]
        for j in range(1, n):
            if inflation[j] == 0:  # There is no leave-one-out fit, so borrow a neighbour's error.
                error[j] = error[j - 1]
        _average_ties(smoother.ties, fit)
        _running_lines(smoother, 1, sums, error)

    for j in range(n):
        best, least = (
            (medium, errors[1, j]) if errors[1, j] < errors[0, j] else (short, errors[0, j])
        )
        best = long if errors[2, j] < least else best
        bass = (max(least, 0.0) / errors[2, j]) ** 5 if max(least, 0.0) < errors[2, j] else 0.0
        y[j] = best + (long - best) * bass
    _running_lines(smoother, 1, sums, y)

    for j in range(n):
        chosen = min(max(y[j], short), long)
        down, up = max(medium - chosen, 0.0), max(chosen - medium, 0.0)
        y[j] = (
            fits[1, j]
            + down * (1 / (medium - short)) * (fits[0, j] - fits[1, j])
            + up * (1 / (long - medium)) * (fits[2, j] - fits[1, j])
        )
    _running_lines(smoother, 0, sums, y)

    total = 0.0
    for j in range(n):
        total += y[j]
    for j in range(n):
        result[smoother.order[j]] = y[j] - total / n
    return result
